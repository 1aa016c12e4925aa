"""What has passed in one visit: only what decisions committed, and what was really played."""

from collections import deque
from dataclasses import dataclass, field

from msgspec.structs import replace

from agents.nlp.briefing import ToolUse
from agents.nlp.matching.ladder import Topic
from bus.events import Decision, Line, Option, Playback, Reply

_MAX_LINES = 20
_MAX_TOPIC_CHARS = 300
_PRIVATE = "(private)"


@dataclass(frozen=True)
class Context:
    """What gives a turn's words their meaning."""

    topic: Topic | None = None
    last_reply: Reply | None = None
    options: tuple[Option, ...] = ()  # The cards and choices on offer.
    awaits_yes: bool = False
    speed: float = 1.0
    visit: int = 0
    pending: str = ""  # The skill call that is being filled.
    language: str = ""


@dataclass
class _Entry:
    line: Line
    utterance: int | None = None
    is_private: bool = False
    uses: dict[str, ToolUse] = field(default_factory=dict)  # What a model called after this line.


class Dialogue:
    def __init__(self) -> None:
        self.visit = 0
        self.language = ""
        self.speed = 1.0
        self.unreported: int | None = None  # An utterance of which it is not known what was heard.
        self._entries: deque[_Entry] = deque(maxlen=_MAX_LINES)
        self._topics: deque[Topic] = deque(maxlen=2)
        self._last_reply: Reply | None = None
        self._options: tuple[Option, ...] = ()
        self._pending = self._earlier_pending = ""
        self._is_private = False
        self._playing: int | None = None  # The latest utterance, until it has been heard out.

    @property
    def history(self) -> tuple[Line, ...]:
        return tuple(entry.line for entry in self._entries if entry.line.text)

    @property
    def past(self) -> tuple[Line | ToolUse, ...]:
        """The history, with the tools that a model called."""
        items: list[Line | ToolUse] = []
        for entry in self._entries:
            items += [entry.line, *entry.uses.values()]
        return tuple(item for item in items if isinstance(item, ToolUse) or item.text)

    def use(self, use: ToolUse) -> None:
        if asked := [entry for entry in self._entries if entry.line.who == "visitor"]:
            asked[-1].uses[use.id] = use

    def context(self, *, continues: bool) -> Context:
        """A turn that goes on is not a follow-up to its own first half."""
        topics = list(self._topics)[:-1] if continues else self._topics
        topic = topics[-1] if topics else None
        options = tuple(option for option in self._options if option.id not in ("yes", "no"))
        awaits_yes = self._playing is None and any(option.id == "yes" for option in self._options)
        pending = self._earlier_pending if continues else self._pending
        last = self._last_reply
        return Context(
            topic, last, options, awaits_yes, self.speed, self.visit, pending, self.language
        )

    def remind(self, decision: Decision) -> None:
        self.show(decision)
        self._pending = self._earlier_pending = decision.value
        self._is_private = bool(decision.value)  # For all that we know.

    def show(self, decision: Decision) -> None:
        """The arbitrator owns the options. Only their names are needed here."""
        choices = {option.id: replace(option, reply=Reply()) for option in decision.choices}
        several = decision.cards if len(decision.cards) > 1 else ()
        cards = {card.id: Option(id=card.id, label=card.title, reply=Reply()) for card in several}
        is_numbered = any(option.number for option in decision.choices)
        self._options = tuple((choices if is_numbered else cards | choices).values())

    def hear(self, text: str, reply: Reply | None, *, continues: bool) -> None:
        if continues:
            halves = [entry for entry in self._entries if entry.line.who == "visitor"]
            if halves and not halves[-1].uses:  # What was done must not be done again.
                self._entries.remove(halves[-1])
        else:
            self._earlier_pending = self._pending
        self._is_private |= bool(reply and reply.private)
        self._entries.append(
            _Entry(Line(who="visitor", text=_PRIVATE if self._is_private else text))
        )
        if reply and reply.answers and not self._is_private:
            answer = reply.answers[-1]
            if (
                (reply.deferred or reply.level == "table")
                and self._topics
                and self._topics[-1].answer == answer
            ):
                text = f"{self._topics[-1].question} {text}"  # Its arguments still hold.
            self._topics.append(Topic(text[-_MAX_TOPIC_CHARS:], answer))

    def say(self, decision: Decision, reply: Reply) -> None:
        is_private = self._is_private or reply.private
        self._pending = self._pending if reply.pending is None else reply.pending
        self._is_private = is_private and bool(self._pending)
        if decision.action == "say":
            self._entries.append(
                _Entry(Line(who="avatar", text=""), decision.utterance, is_private)
            )
            self._last_reply = reply
        elif self._last_reply:
            whole = f"{self._last_reply.text} {reply.text}".strip()
            pieces = self._last_reply.untranslated + reply.untranslated
            self._last_reply = replace(self._last_reply, text=whole, untranslated=pieces)
        if reply.speed != 1:  # The arbitrator's own phrases do not know that it was slowed.
            self.speed = reply.speed
        self._playing = self.unreported = decision.utterance

    def play(self, playback: Playback) -> None:
        for entry in self._entries:
            if entry.utterance == playback.utterance:
                entry.line = Line(
                    who="avatar", text=_PRIVATE if entry.is_private else playback.text
                )
        has_ended = playback.status in ("finished", "stopped", "failed")
        if has_ended and playback.utterance == self.unreported:
            self.unreported = None
        if playback.status == "finished" and playback.utterance == self._playing:
            self._playing = None

"""Finds the turns in a session's events, and where the time of each went."""

import hashlib
from collections import OrderedDict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from avatar.gateway.observer import Observer
from bus.events import (
    Answer,
    Decision,
    Event,
    JournalEntry,
    Marks,
    Media,
    Playback,
    Proposal,
    SessionEnd,
    Transcript,
    TypedText,
)

STAGES = ("hearing", "understanding", "waiting", "thinking", "synthesis", "delivery")
_REMEMBERED = 256  # Events that may yet be named as causes: far more than a turn has.


@dataclass
class TimedTurn:
    """From the visitor's last word or gesture to the avatar's first sound."""

    commit: Decision
    start_ms: int
    hops: list[Event]
    """The commit's causes, the commit, and what followed from it, in that order."""
    reached_ms: dict[str, int] = field(default_factory=dict)  # When each stage ended.
    level: str = ""  # The rung of the ladder that answered, if one did.
    answers: tuple[str, ...] = ()

    @property
    def trace_id(self) -> str:
        """Derived, so that a log line, a trace and a recording agree on it."""
        return hashlib.sha256(f"{self.commit.session} {self.commit.id}".encode()).hexdigest()[:32]

    @property
    def stages_ms(self) -> dict[str, int]:
        """The stages that it went through. They add up to the whole."""
        names = [name for name in STAGES if name in self.reached_ms]
        ends = [self.start_ms]
        for name in names:
            ends.append(max(ends[-1], self.reached_ms[name]))
        return {name: end - start for name, (start, end) in zip(names, pairwise(ends), strict=True)}

    @property
    def reply_ms(self) -> int | None:
        """None if the avatar made no sound."""
        return sum(self.stages_ms.values()) if "delivery" in self.reached_ms else None

    def reach(self, stage: str, event: Event) -> None:
        self.reached_ms.setdefault(stage, event.published_ms)
        if event not in self.hops:
            self.hops.append(event)

    def answered_by(self, event: Decision | Answer) -> None:
        if event.reply and not event.reply.deferred:
            self.level = event.reply.level or self.level
            self.answers = event.reply.answers or self.answers


class TurnFinder:
    """For one session. A turn is over at the first sound of its reply, or when none can come."""

    def __init__(self) -> None:
        self._recent: OrderedDict[str, Event] = OrderedDict()
        self._open: TimedTurn | None = None

    def follow(self, event: Event) -> list[TimedTurn]:
        """The turns that this event ends."""
        if isinstance(event, Media | JournalEntry):
            return []
        self._recent[event.id] = event
        if len(self._recent) > _REMEMBERED:
            self._recent.popitem(last=False)
        if isinstance(event, Decision) and self._begins_turn(event):
            ended = self.finish()
            self._open = self._begin(event)
            return ended if event.action in ("say", "think") else ended + self.finish()
        if self._open and self._ends(self._open, event):
            return self.finish()
        return []

    def finish(self) -> list[TimedTurn]:
        ended, self._open = self._open, None
        return [ended] if ended else []

    def _begins_turn(self, decision: Decision) -> bool:
        """Words do, and so does anything else that the avatar sets out to answer aloud."""
        if decision.turn:
            return True
        thinking = self._open is not None and self._open.commit.action == "think"
        return decision.action in ("say", "think") and not thinking

    def _begin(self, commit: Decision) -> TimedTurn:
        causes = list({cause.id: cause for cause in self._ancestors(commit)}.values())
        causes.sort(key=lambda cause: cause.published_ms)
        start_ms = max((cause.end_ms for cause in causes), default=commit.published_ms)
        turn = TimedTurn(commit, commit.turn.end_ms if commit.turn else start_ms, causes)
        for cause in reversed(causes):
            if isinstance(cause, Transcript | TypedText):
                turn.reach("hearing", cause)
            elif isinstance(cause, Proposal):
                turn.reach("understanding", cause)
        turn.reach("waiting", commit)
        turn.answered_by(commit)
        return turn

    def _ancestors(self, commit: Decision) -> Iterator[Event]:
        """Causes before effects, back to the percepts. An earlier decision is an earlier turn."""
        seen = {commit.id}

        def walk(event: Event) -> Iterator[Event]:
            for cause in filter(None, map(self._recent.get, event.causes)):
                if cause.id not in seen and not isinstance(cause, Decision | Playback):
                    seen.add(cause.id)
                    yield from walk(cause)
                    yield cause

        return walk(commit)

    @staticmethod
    def _ends(turn: TimedTurn, event: Event) -> bool:
        if isinstance(event, SessionEnd):
            return True
        if not isinstance(event, Answer | Decision | Marks | Playback):
            return False
        said = [hop for hop in turn.hops if isinstance(hop, Decision)][-1]
        match event:
            case Answer() if (
                event.utterance == said.utterance and "thinking" not in turn.reached_ms
            ):
                turn.reach("thinking", event)
                turn.answered_by(event)
            case Decision(action="say") if said.action == "think":
                turn.reach("thinking", event)
                turn.answered_by(event)
            case Decision(action="end_visit"):
                return True
            case Decision(action="stop"):
                return event.utterance == said.utterance
            case Marks() if (
                event.utterance == said.utterance and "synthesis" not in turn.reached_ms
            ):
                turn.reach("synthesis", event)
            case Playback() if event.utterance == said.utterance:
                if event.status == "started":
                    turn.reach("delivery", event)
                return True
        return False


def find_turns(events: Iterable[Event]) -> Iterator[TimedTurn]:
    """The turns of one session."""
    finder = TurnFinder()
    for event in events:
        yield from finder.follow(event)
    yield from finder.finish()


class TurnObserver(Observer):
    """Follows every session, and is told of each turn as it ends."""

    def __init__(self) -> None:
        self._finders: dict[str, TurnFinder] = {}

    def turn_ended(self, turn: TimedTurn) -> None:
        raise NotImplementedError

    def opened(self, session: str) -> None:
        self._finders[session] = TurnFinder()

    def saw(self, event: Event) -> None:
        if finder := self._finders.get(event.session):
            for turn in finder.follow(event):
                self.turn_ended(turn)

    def closed(self, session: str) -> None:
        if finder := self._finders.pop(session, None):
            for turn in finder.finish():
                self.turn_ended(turn)

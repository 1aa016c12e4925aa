"""Joins the stretches of speech that no decision has dealt with yet."""

from dataclasses import dataclass
from difflib import SequenceMatcher

from agents.nlp.language.lexicon import plain
from bus.events import Event, Transcript, Turn

_MAX_STRETCHES = 20
_MAX_GAP_MS = 10_000  # Speech left open for longer was never committed, and is not this turn's.


@dataclass(frozen=True)
class Draft:
    """One revision of a turn."""

    text: str
    causes: tuple[Event, ...]
    typed: bool = False
    added: str | None = None  # If it goes on from committed speech: the new words.


class Revisions:
    def __init__(self) -> None:
        self._stretches: dict[tuple[str, int], Transcript] = {}
        self._committed = Turn(proposal="", text="", end_ms=-1)
        self._text = ""  # Of the latest draft.

    def hear(self, transcript: Transcript) -> Draft | None:
        """The turn as it now stands, if the transcript changed it."""
        # Stretches are numbered afresh whenever the voice agent restarts.
        key = (transcript.id.rpartition("/")[0], transcript.stretch)
        known = self._stretches.get(key)
        is_repeat = known and (known.text, known.end_ms) == (transcript.text, transcript.end_ms)
        is_overtaken = known and transcript.end_ms < known.end_ms and not transcript.final
        if is_repeat or is_overtaken or transcript.end_ms <= self._committed.end_ms:
            return None
        if known is None:
            self._drop_finished(transcript.start_ms)
        self._stretches[key] = transcript
        return self._draft()

    def commit(self, turn: Turn) -> Draft | None:
        """What is left of the turn, if the visitor had already said more."""
        if turn.end_ms > self._committed.end_ms:
            self._committed = turn
        later = [each for each in self._stretches.values() if each.end_ms > turn.end_ms]
        if later:
            self._drop_finished(later[0].start_ms)
        return self._draft() if later else None

    def discard(self, until_ms: int) -> None:
        """Words that will get no reply must not become part of the next question."""
        self._stretches = {}
        self._committed = Turn(proposal="", text="", end_ms=max(until_ms, self._committed.end_ms))

    def extends(self, turn: Turn) -> bool:
        """Whether a turn about to be committed began with speech that was committed before."""
        is_only_its_end = self._text != turn.text and self._text.endswith(turn.text)
        return not turn.typed and self._goes_on and not is_only_its_end

    def forget_committed(self) -> Draft | None:
        """What is left of the turn."""
        end_ms = self._committed.end_ms
        self._stretches = {k: each for k, each in self._stretches.items() if each.end_ms > end_ms}
        self._committed = Turn(proposal="", text="", end_ms=end_ms)
        return self._draft()

    @property
    def _goes_on(self) -> bool:
        return any(each.start_ms < self._committed.end_ms for each in self._stretches.values())

    def _drop_finished(self, next_start_ms: int) -> None:
        last_ms = max((each.end_ms for each in self._stretches.values()), default=0)
        straddles = any(
            each.start_ms < self._committed.end_ms < each.end_ms
            for each in self._stretches.values()
        )
        self._stretches = {
            key: each
            for key, each in list(self._stretches.items())[1 - _MAX_STRETCHES :]
            if next_start_ms - last_ms <= _MAX_GAP_MS
            and (straddles or each.end_ms > self._committed.end_ms)
        }

    def _draft(self) -> Draft | None:
        heard = sorted(self._stretches.values(), key=lambda each: each.start_ms)
        text = " ".join(" ".join(each.text for each in heard).split())
        added = None
        if self._goes_on:
            text, added = _aligned(self._committed.text, text)
        self._text = text
        return Draft(text, tuple(heard), added=added) if text else None


def _aligned(committed: str, heard: str) -> tuple[str, str]:
    """What was heard from the committed words on, and what was heard after them.

    Decoded again, the earlier words may have changed too, so they are aligned, not counted.
    """
    words = heard.split()
    before, after = ([plain(word) for word in each] for each in (committed.split(), words))
    changes = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    if not changes:
        return heard, ""
    (first, _, _, _, lead), (last, _, _, start, _) = changes[0], changes[-1]
    if last == "replace":  # The last committed word was reread, and others may have followed.
        start = next(
            (at + 1 for at in range(start, len(words) - 1) if words[at][-1] in ".?!"), start
        )
    is_replaced = first == "insert" and len(changes) > 1 and words[lead - 1][-1] in ".?!"
    return " ".join(words[lead * is_replaced :]), "" if last == "equal" else " ".join(words[start:])

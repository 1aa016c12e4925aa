"""Recognises the avatar's own words in a transcript, should an echo get past the filter."""

import re
from collections import deque
from collections.abc import Sequence

from rapidfuzz import fuzz

from agents.voice.frame import FRAME_MS, Frame
from bus.events import Marks, Playback, Word

_KEPT_WORDS = 200  # More than are said in the longest stretch.
_ASSUMED_DELAY_MS = 250
_REACTION_MS = 150  # Nobody repeats a word sooner than this after hearing it.
_BEFORE_ONSET_MS = 500  # Whisper is also given the sound before a voice began.
_FINDING_MS = 400
_SHORTEST_WORD_MS = 100
_ALIKE = 80  # In per cent of letters, as Whisper misspells a word that it hears badly.
_LETTERS_WITHOUT_ECHO = 20  # With no echo in the sound, fewer may well be the visitor's own.
_LETTERS_AT_AN_EDGE = 8
_SENTENCE_END = re.compile(r"(?<=[.!?…])\s+")


class OwnWords:
    def __init__(self) -> None:
        self._utterance = 0
        self._to_come: deque[Word] = deque()  # Timed from the start of the utterance,
        self._origin_ms: int | None = None  # which is at this time while it plays.
        self._said: deque[Word] = deque(maxlen=_KEPT_WORDS)  # On the session's clock.

    def note(self, event: Marks | Playback, now_ms: int) -> None:
        self._advance(now_ms)
        if event.utterance < self._utterance:
            return
        if event.utterance > self._utterance:
            self._utterance, self._origin_ms = event.utterance, None
            self._to_come.clear()
        if isinstance(event, Marks):
            self._to_come.extend(event.words)
        elif event.status in ("started", "resumed"):
            self._origin_ms = now_ms - event.played_ms
        else:
            self._origin_ms = None

    def remove(self, text: str, frames: Sequence[Frame], start_ms: int, end_ms: int) -> str:
        """`text` without the sentences at its edges that the avatar was saying just then."""
        if _began_an_echo(frames, start_ms):
            return ""
        self._advance(end_ms)
        delays = [frame.echo_delay_ms for frame in frames if frame.echo_delay_ms is not None]
        delay_ms = delays[0] if delays else _ASSUMED_DELAY_MS
        start_ms, end_ms = start_ms - delay_ms, end_ms - delay_ms
        said = [w for w in self._said if w.end_ms > start_ms - _BEFORE_ONSET_MS]
        said = [w for w in said if w.start_ms < end_ms]
        if not said:
            return text
        spoken = _letters(" ".join(word.word for word in said))
        at_start = any(w.start_ms - _REACTION_MS < start_ms < w.end_ms + _REACTION_MS for w in said)
        at_end = end_ms < said[-1].end_ms + _BEFORE_ONSET_MS
        if at_start and at_end and _is_in(spoken, text, 1 if delays else _LETTERS_WITHOUT_ECHO):
            return ""
        shortest = _LETTERS_AT_AN_EDGE if delays else _LETTERS_WITHOUT_ECHO
        sentences = _SENTENCE_END.split(text)
        while at_start and len(sentences) > 1 and _is_in(spoken, sentences[0], shortest):
            del sentences[0]
        while at_end and len(sentences) > 1 and _is_in(spoken, sentences[-1], shortest):
            del sentences[-1]
        return " ".join(sentences)

    def _advance(self, now_ms: int) -> None:
        if (origin_ms := self._origin_ms) is None:
            return
        while self._to_come and origin_ms + self._to_come[0].start_ms < now_ms:
            word = self._to_come.popleft()
            start_ms, end_ms = origin_ms + word.start_ms, origin_ms + word.end_ms
            self._said.append(Word(word=word.word, start_ms=start_ms, end_ms=end_ms))


def _began_an_echo(frames: Sequence[Frame], start_ms: int) -> bool:
    """The sound was over as soon as an echo was found. Whisper makes words of such a scrap."""
    since = [frame for frame in frames if frame.start_ms >= start_ms]
    found_ms = next((f.start_ms for f in since if f.echo_delay_ms is not None), start_ms)
    if not start_ms < found_ms <= start_ms + _FINDING_MS:
        return False
    voiced = [f for f in since if f.start_ms >= found_ms and f.speech >= 0.5 and not f.is_echo]
    return len(voiced) * FRAME_MS < _SHORTEST_WORD_MS


def _letters(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))


def _is_in(spoken: str, text: str, shortest: int) -> bool:
    """Whole words are compared, so that "stop" is not found in "the top floor"."""
    heard, words = _letters(text), spoken.split()
    count = len(heard.split())
    if len(heard) < shortest:
        return False
    return any(
        fuzz.ratio(heard, " ".join(words[first : first + length]), score_cutoff=_ALIKE)
        and (len(heard) >= _LETTERS_AT_AN_EDGE or heard == " ".join(words[first : first + length]))
        for first in range(len(words))
        for length in range(max(count - 2, 1), count + 3)
    )

"""Cuts frames into stretches, and has each recognised at its pauses."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from agents.voice.confidence import Recognised
from agents.voice.frame import FRAME_MS, Frame
from agents.voice.gate import Gate
from agents.voice.own_words import OwnWords
from agents.voice.stretch import Stretch
from bus.core import Cancel, Job, Output

Transcribe = Callable[[Sequence[Frame], Sequence[Frame], bool], Iterator[object]]
"""Takes the sound, the part of it that is new, and whether the visitor is still speaking."""

_LEAD_IN_MS = 320  # Kept from before the onset: the detector misses a soft first sound.
_REJOIN_MS = 1400  # The longest pause inside a stretch.
_REJOIN_NOISE_MS = 500  # Shorter after mere noise, which may still have been a first syllable.
_LONG_MS = 8000  # A longer stretch is not taken up again, as each pause decodes all of it.
_LONGEST_MS = 24_000  # Whisper takes 30 s. Speech is cut here even if it has no pause,
_CUT_SEARCH_MS = 2000  # at the quietest moment of this last part.
_PARTIAL_EVERY_MS = 2500
_AWAITED_STRETCHES = 8  # With more than these waiting for Whisper, the oldest is given up.
_STEP_VIRTUAL_MS = 60  # Of encoding, and again of decoding.


class Segmenter:
    def __init__(self, gate: Gate, transcribe: Transcribe, own_words: OwnWords) -> None:
        self._own_words = own_words
        self._gate = gate
        self._transcribe = transcribe
        self._lead_in: deque[Frame] = deque(maxlen=_LEAD_IN_MS // FRAME_MS)
        self._open: Stretch | None = None
        self._count = 0
        self._awaited: dict[str, Stretch] = {}  # By the name of the job that reads all of it.
        self._partial_until_ms: int | None = None  # While a partial reading is under way.

    @property
    def is_open(self) -> bool:
        return self._open is not None

    def step(self, frame: Frame) -> Iterator[Output]:
        was_speaking = self._gate.speaking
        self._gate.step(frame)
        (self._open.frames if self._open else self._lead_in).append(frame)
        if self._gate.speaking and not was_speaking:
            yield from self._begin(frame)
        elif self._open is None:
            return
        elif self._gate.speaking:
            yield from self._go_on(self._open, frame)
        elif was_speaking:
            yield from self._pause(self._open)
        elif frame.end_ms - self._open.end_ms >= _rejoin_ms(self._open):
            yield from self._close(self._open)

    def finish(self) -> Iterator[Output]:
        """Ends the open stretch, as no more of it will come."""
        if self._open is None:
            return
        if self._gate.speaking:
            self._gate.speaking = False
            yield from self._pause(self._open)
        yield from self._close(self._open)

    def seal(self, until_ms: int) -> Iterator[Output]:
        """Keeps the words up to then from being read together with any that follow."""
        if self._open and not self._gate.speaking and self._open.words_end_ms <= until_ms:
            yield from self._close(self._open)

    def recognised(self, job: str, words: Recognised) -> Iterator[Output]:
        if stretch := self._awaited.pop(job, None):
            words = self._of_the_visitor(words, stretch)
            if stretch.reads_addition:
                words = stretch.with_addition(words)
            elif stretch.lacks_a_sentence(words):  # Whisper writes one that is said twice once.
                stretch.reads_addition, self._awaited[job] = True, stretch
                yield self._job(stretch, stretch.added_sound())
                return
            yield from stretch.settle(words)
        elif self._open and self._partial_until_ms and job == _job_name(self._open):
            words = self._of_the_visitor(words, self._open)
            yield from self._open.extend_partial(words, self._partial_until_ms)
            self._partial_until_ms = None

    def _of_the_visitor(self, words: Recognised, stretch: Stretch) -> Recognised:
        def without_echo(text: str) -> str:
            return self._own_words.remove(text, stretch.frames, stretch.start_ms, stretch.end_ms)

        text = without_echo(words.text)
        if not text or (words.as_echo and not without_echo(words.as_echo)):
            return Recognised()
        # What the sound told of the language may have come from the words that were removed.
        is_whole = text.split() == words.text.split()
        return words if is_whole else replace(words, text=text, language_chance=0.0)

    def _begin(self, frame: Frame) -> Iterator[Output]:
        if self._open and not self._open.undecoded and self._open.length_ms >= _LONG_MS:
            yield from self._close(self._open)
        if self._open is None:
            self._open = self._new_stretch(self._gate.start_ms, list(self._lead_in))
            self._lead_in.clear()
        elif self._awaited.pop(_job_name(self._open), None):
            yield Cancel(_job_name(self._open))
        self._open.undecoded = True
        self._open.end_ms = self._gate.end_ms
        yield self._open.activity(speaking=True, since_ms=self._gate.start_ms)

    def _go_on(self, stretch: Stretch, frame: Frame) -> Iterator[Output]:
        after_dip = stretch.end_ms < frame.start_ms < self._gate.end_ms
        stretch.end_ms = self._gate.end_ms
        if len(stretch.frames) * FRAME_MS >= _LONGEST_MS:
            yield from self._cut(stretch)
        elif after_dip and self._partial_is_due(stretch):
            # A word has just begun, so this is when the model is least likely to be needed.
            self._partial_until_ms = frame.start_ms
            yield self._job(stretch, stretch.sound(stretch.partial_end_ms)[:-1], is_partial=True)

    def _partial_is_due(self, stretch: Stretch) -> bool:
        unreported_ms = stretch.end_ms - max(stretch.start_ms, stretch.partial_end_ms)
        return self._partial_until_ms is None and unreported_ms >= _PARTIAL_EVERY_MS

    def _pause(self, stretch: Stretch) -> Iterator[Output]:
        yield stretch.activity(speaking=False, since_ms=stretch.start_ms)
        self._partial_until_ms, stretch.reads_addition = None, False
        self._awaited[_job_name(stretch)] = stretch
        yield self._job(stretch, stretch.sound(), stretch.added_sound())
        if len(self._awaited) > _AWAITED_STRETCHES:
            oldest = next(iter(self._awaited))
            yield Cancel(oldest)
            yield from self.recognised(oldest, Recognised())

    def _close(self, stretch: Stretch) -> Iterator[Output]:
        self._open = None
        self._lead_in.extend(frame for frame in stretch.frames if frame.start_ms >= stretch.end_ms)
        stretch.closed = True
        if not stretch.undecoded:
            yield from stretch.last_word()

    def _cut(self, stretch: Stretch) -> Iterator[Output]:
        frames = stretch.frames
        candidates = range(len(frames) - _CUT_SEARCH_MS // FRAME_MS, len(frames))
        cut = min(candidates, key=lambda index: frames[index].level_db)
        stretch.frames, stretch.end_ms = frames[:cut], frames[cut].start_ms
        yield from self._pause(stretch)
        yield from self._close(stretch)
        self._open = self._new_stretch(stretch.end_ms, frames[cut:])
        self._open.end_ms = max(self._gate.end_ms, stretch.end_ms)
        yield self._open.activity(speaking=True, since_ms=stretch.end_ms)

    def _new_stretch(self, start_ms: int, frames: list[Frame]) -> Stretch:
        self._count += 1
        return Stretch(self._count, start_ms, frames)

    def _job(
        self,
        stretch: Stretch,
        frames: Sequence[Frame],
        added: Sequence[Frame] = (),
        is_partial: bool = False,
    ) -> Job:
        work = partial(self._transcribe, frames, added, is_partial)
        job = Job(_job_name(stretch), work, virtual_ms=_STEP_VIRTUAL_MS, order="whole")
        return replace(job, order="spare") if is_partial else job  # The pause cancels a late one.


def _job_name(stretch: Stretch) -> str:
    """One for each stretch, so that a newer reading of it replaces a stale one."""
    return f"recognise/{stretch.number}"


def _rejoin_ms(stretch: Stretch) -> int:
    return _REJOIN_MS if stretch.undecoded or stretch.words.text else _REJOIN_NOISE_MS

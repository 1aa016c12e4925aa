"""One session's speech: decisions in, and marks and audio out, a sentence at a time."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from msgspec.structs import replace

from agents.speaker.rendering import Piece
from agents.speaker.sentences import Line
from bus.core import Cancel, Done, Failed, Input, Job, Output, Part
from bus.events import Decision, Introduction, Marks, Reply, Speech, SpeechDone, Viseme, Word

JOB = "sentence"
_SAMPLE_BYTES = 2
_RECENT_DECISIONS = 16  # Remembered, since the broker may deliver one twice.
_Mark = TypeVar("_Mark", Viseme, Word)


@dataclass
class _Utterance:
    cause: Decision
    speed: float
    voice: str
    more: bool = True
    waiting: deque[Line] = field(default_factory=deque)
    rendering: Line | None = None
    pause_ms: int = 0  # Owed before the next sound. After the last, it would only hold up the turn.
    samples: int = 0  # Sent so far.


class SpeakerCore:
    def __init__(
        self,
        rate: int,
        split: Callable[[Reply, str], Sequence[Line]],
        job_for: Callable[[Line, float, str], Job],
    ) -> None:
        """Both functions take the name of the voice last."""
        self._voice = ""
        self._rate = rate
        self._split = split
        self._job_for = job_for
        self._utterance: _Utterance | None = None
        self._recent: deque[Decision] = deque(maxlen=_RECENT_DECISIONS)

    def handle(self, item: Input, now_ms: int) -> Sequence[Output]:
        if isinstance(item, Introduction):
            self._voice = item.voice
            return []
        if isinstance(item, Decision) and item.action in ("say", "say_more"):
            if item in self._recent:
                return []
            self._recent.append(item)
        if isinstance(item, Decision) and item.action == "say":
            self._utterance = _Utterance(item, (item.reply or Reply()).speed, self._voice)
            return [Cancel(JOB), *self._add_text(self._utterance, item)]
        utterance = self._utterance
        if utterance is None:
            return []
        number = utterance.cause.utterance
        match item:
            case Decision(action="say_more") if item.utterance == number and utterance.more:
                return self._add_text(utterance, item)
            case Decision(action="stop") if item.utterance == number:
                self._utterance = None
                return [Cancel(JOB)]
            case Part(value=piece):
                return self._publish(utterance, piece)
            case Done() if utterance.rendering:
                pause_ms = utterance.rendering.sentence.pause_ms
                utterance.pause_ms = pause_ms if utterance.samples else 0
                utterance.rendering = None
                return self._go_on(utterance)
            case Failed():
                return self._finish(utterance, failed=True)
        return []

    def _add_text(self, utterance: _Utterance, decision: Decision) -> list[Output]:
        utterance.more = decision.more
        utterance.waiting.extend(self._split(decision.reply or Reply(), utterance.voice))
        return [] if utterance.rendering else self._go_on(utterance)

    def _go_on(self, utterance: _Utterance) -> list[Output]:
        if utterance.waiting:
            utterance.rendering = utterance.waiting.popleft()
            return [self._job_for(utterance.rendering, utterance.speed, utterance.voice)]
        return [] if utterance.more else self._finish(utterance, failed=False)

    def _finish(self, utterance: _Utterance, *, failed: bool) -> list[Output]:
        self._utterance = None
        cause = utterance.cause
        return [SpeechDone(utterance=cause.utterance, failed=failed).because(cause)]

    def _publish(self, utterance: _Utterance, piece: Piece) -> list[Output]:
        outputs: list[Output] = []
        number = utterance.cause.utterance
        pause_samples = utterance.pause_ms * self._rate // 1000 if piece.pcm else 0
        utterance.pause_ms = 0
        if piece.words:
            offset_ms = (utterance.samples + pause_samples) * 1000 // self._rate
            visemes, words = _later(piece.visemes, offset_ms), _later(piece.words, offset_ms)
            marks = Marks(utterance=number, visemes=visemes, words=words)
            outputs.append(marks.because(utterance.cause))
        if piece.pcm:
            pcm, first = bytes(pause_samples * _SAMPLE_BYTES) + piece.pcm, utterance.samples
            outputs.append(Speech(utterance=number, first_sample=first, rate=self._rate, pcm=pcm))
            utterance.samples += len(pcm) // _SAMPLE_BYTES
        return outputs


def _later(marks: Sequence[_Mark], by_ms: int) -> tuple[_Mark, ...]:
    return tuple(
        replace(mark, start_ms=mark.start_ms + by_ms, end_ms=mark.end_ms + by_ms) for mark in marks
    )

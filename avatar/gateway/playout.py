"""One utterance on its way to the visitor's ears: buffered, paced, paused and accounted for."""

from dataclasses import dataclass

from avatar.gateway.resampler import Resampler
from bus.events import Act, Marks, PlayedAudio, Reply, Speech, Word
from bus.events.session import SAMPLE_RATE

LEAD_MS = 240  # How far ahead of real time audio is sent. Clients are promised at most 300.
_STEP_MS = 40  # How often more is sent.
_LONGEST_LAG_MS = 5_000  # A client that reports no progress cannot hold the avatar for longer.
_READING_MS_PER_CHAR = 60  # For a caption with no sound.
_SHORTEST_CAPTION_MS = 1_500


@dataclass(frozen=True)
class SpeechChunk:
    """Mono s16le for the client."""

    utterance: int
    first_sample: int
    rate: int
    pcm: bytes


class Playout:
    def __init__(self, utterance: int, reply: Reply, more: bool, now_ms: int) -> None:
        self.utterance = utterance
        self.text = ""
        self._acts: list[tuple[int, Act]] = []  # Each with the number of its word.
        self.add_text(reply)
        self.answers = reply.answers
        self.asks = reply.asks
        self.language = reply.language
        self.more = more  # More text is to come.
        self.rate = 22_050  # Until the first audio says.
        self.complete = False  # No more audio is to come.
        self.caption_only = False
        self.failed = False
        self.started = False
        self.paused = False
        self.end_sent = False
        self.news_ms = now_ms  # When text or audio last came.
        self.unsent_marks: list[Marks] = []
        self._words: list[Word] = []
        self._pcm = bytearray()
        self._sent_samples = 0
        self._position_ms = 0  # Where a client that plays in real time is.
        self._paced_ms = 0  # The same, in steps: else every event would send a sliver of sound.
        self._lag_ms = 0  # How far behind that this client says it is.
        self._clock_ms = now_ms
        self._resampler = Resampler(SAMPLE_RATE)
        self._reference = bytearray()
        self._referenced_ms = 0

    def add_text(self, part: Reply) -> None:
        before = len(self.text.split())
        self._acts += [(before + act.word, act) for act in part.acts]
        self.text = f"{self.text} {part.text}".strip()

    def due_acts(self) -> list[Act]:
        """Those whose word has begun. One after the last word goes with that word's end."""
        words, at_ms = self._words, self.played_ms
        begun = sum(word.start_ms <= at_ms for word in words)
        if (
            self.caption_only
            or self.is_over
            or (self.complete and words and words[-1].end_ms <= at_ms)
        ):
            begun = len(self.text) + 1
        due = [act for word, act in self._acts if word < begun]
        del self._acts[: len(due)]
        return due

    def add_marks(self, marks: Marks) -> None:
        self.unsent_marks.append(marks)
        self._words += marks.words

    def add_audio(self, speech: Speech) -> None:
        """Audio that was lost on the way becomes silence, so that the marks stay true."""
        missing = speech.first_sample - len(self._pcm) // 2
        if self.complete or speech.rate <= 0 or not 0 <= missing <= 10 * speech.rate:
            return
        self.rate = speech.rate
        pcm = bytes(2 * missing) + speech.pcm
        self._pcm += pcm
        self._reference += self._resampler.convert(pcm, speech.rate)

    @property
    def has_audio(self) -> bool:
        return bool(self._pcm)

    @property
    def duration_ms(self) -> int:
        if self.caption_only:
            return max(_SHORTEST_CAPTION_MS, len(self.text) * _READING_MS_PER_CHAR)
        return len(self._pcm) * 500 // self.rate

    @property
    def played_ms(self) -> int:
        return max(0, min(self._position_ms - self._lag_ms, self.duration_ms))

    @property
    def played_text(self) -> str:
        if self.caption_only or (self.is_over and not self.failed):
            return self.text
        heard = (w for w in self._words if (w.start_ms + w.end_ms) // 2 < self.played_ms)
        return " ".join(word.word for word in heard)

    @property
    def is_starved(self) -> bool:
        return not self.complete and self._position_ms >= self.duration_ms

    @property
    def is_sent(self) -> bool:
        if self.caption_only:
            return self.is_over
        return self.complete and self._sent_samples == len(self._pcm) // 2

    @property
    def is_over(self) -> bool:
        if self.caption_only and self.more:
            return False
        return self.complete and self.played_ms >= self.duration_ms

    @property
    def until_step_ms(self) -> int:
        return self._paced_ms + _STEP_MS - self._position_ms

    def advance(self, now_ms: int) -> None:
        if self.started and not self.paused:
            self._position_ms += now_ms - self._clock_ms
            if not self.complete:  # A client that runs out of audio waits for more.
                self._position_ms = min(self._position_ms, self.duration_ms)
        if self.until_step_ms <= 0 or self.is_starved:
            self._paced_ms = self._position_ms
        self._clock_ms = now_ms

    def report(self, played_ms: float) -> None:
        """Takes the client's word for how much it has played."""
        self._lag_ms = min(max(0, self._position_ms - round(played_ms)), _LONGEST_LAG_MS)

    def due_audio(self) -> SpeechChunk | None:
        first = self._sent_samples
        end = min((self._paced_ms + LEAD_MS) * self.rate // 1000, len(self._pcm) // 2)
        if end <= first:
            return None
        self._sent_samples = end
        return SpeechChunk(self.utterance, first, self.rate, bytes(self._pcm[2 * first : 2 * end]))

    def due_reference(self, now_ms: int) -> PlayedAudio | None:
        """What is about to be played, so that it reaches the canceller before its echo does."""
        bytes_per_ms = 2 * SAMPLE_RATE // 1000
        first_ms = self._referenced_ms
        end_ms = min(self._paced_ms + 2 * _STEP_MS, len(self._reference) // bytes_per_ms)
        if end_ms <= first_ms:
            return None
        self._referenced_ms = end_ms
        origin_ms = now_ms - self._position_ms
        return PlayedAudio(
            pcm=bytes(self._reference[first_ms * bytes_per_ms : end_ms * bytes_per_ms]),
            start_ms=origin_ms + first_ms,
            end_ms=origin_ms + end_ms,
        )

    def resume(self) -> None:
        self.paused, self._paced_ms = False, self._position_ms
        self._referenced_ms = min(self._referenced_ms, self._position_ms)

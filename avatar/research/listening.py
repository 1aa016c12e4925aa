"""The voice agent's hearing when nobody awaits a reply: each stretch is read once, and timed."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from agents.voice.confidence import Recognised, is_clearly_speech
from agents.voice.frame import Frame
from agents.voice.frontend import Frontend
from agents.voice.gate import VoiceGate
from agents.voice.own_words import OwnWords
from agents.voice.segmenter import Segmenter
from agents.voice.transcriber import Transcriber
from avatar.kiosk.folder import Kiosk
from avatar.research.spurts import Span, Spurts, fitted
from bus.core import Job, Output
from bus.events import (
    Audio,
    Event,
    Marks,
    Noise,
    Playback,
    PlayedAudio,
    Transcript,
    VoiceActivity,
    Word,
)
from models.runtime import Runtime
from models.silero import SileroStream, load_silero
from models.whisper.listening import Whisper
from models.whisper.sources import whisper_model
from models.whisper.word_times import TimingRecogniser

_LONG_MS, _BREATH_MS = 8000, 300  # A stretch of this length ends at a pause of this length.
_HOLE_MS = 600  # A recorded microphone that sent nothing for so long had stopped.
_AROUND_MS = 200  # Read with a spurt, since its soft edges may not count as voice.


class Hearing:
    """The models, for all files and channels."""

    def __init__(self, kiosk: Kiosk, runtime: Runtime, *, expects_its_words: bool) -> None:
        settings = kiosk.settings
        folder = runtime.store.path(whisper_model(settings.voice.model))
        self.recogniser = TimingRecogniser(
            runtime, folder, settings.language, settings.voice.threads
        )
        self.transcriber = Transcriber(
            Whisper(self.recogniser, settings.language),
            (settings.language, *settings.languages[1:]),
        )
        self.silero = load_silero(runtime)
        if expects_its_words:
            self._expect(kiosk)

    def _expect(self, kiosk: Kiosk) -> None:
        from avatar.kiosk.content import read_content, with_skills
        from avatar.kiosk.expected import expectation, expectation_in
        from avatar.kiosk.skills import read_skills

        content = with_skills(read_content(kiosk), read_skills(kiosk.folder))
        self.transcriber.expect(expectation(kiosk, content))
        for language in content.languages[1:]:
            self.transcriber.expect(expectation_in(language, kiosk, content), language)


class Listener:
    """Hears one microphone. A `channel`'s chunks take the place of those of the mixed sound."""

    def __init__(
        self, hearing: Hearing, speaker: str = "", channel: Iterator[bytes] | None = None
    ) -> None:
        self._hearing = hearing
        self._speaker = speaker
        self._channel = channel
        self._ear = Frontend(SileroStream(hearing.silero), half_duplex=False)
        self._own_words = OwnWords()
        self._segmenter = Segmenter(VoiceGate(), self._transcribe, self._own_words)
        self._spurts = Spurts()
        self._activity = VoiceActivity(stretch=0, speaking=False)
        self._reading: Job | None = None
        self._frames: Sequence[Frame] = ()  # Of the stretch that is being read.
        self._heard_ms = 0

    def take(self, inputs: Sequence[Event]) -> list[Event]:
        return [
            replace(e, published_ms=one.published_ms) for one in inputs for e in self._take(one)
        ]

    def finish(self, at_ms: int) -> list[Event]:
        return [replace(e, published_ms=at_ms) for e in self._follow(self._segmenter.finish())]

    def _take(self, event: Event) -> Iterator[Event]:
        match event:
            case Marks() | Playback():
                self._own_words.note(event, event.published_ms)
            case PlayedAudio():
                self._ear.hear([event])
            case Audio():
                if event.start_ms - self._heard_ms > _HOLE_MS:
                    yield from self._follow(self._segmenter.finish())
                self._heard_ms = event.end_ms
                if self._channel:
                    event = replace(event, pcm=next(self._channel, bytes(len(event.pcm))))
                for frame in self._ear.hear([event]):
                    yield from self._follow(self._segmenter.step(frame))
                    if self._is_long_enough(frame.end_ms):
                        yield from self._follow(self._segmenter.finish())

    def _is_long_enough(self, now_ms: int) -> bool:
        last = self._activity
        is_long = not last.speaking and last.end_ms - last.start_ms >= _LONG_MS
        return is_long and now_ms - last.end_ms >= _BREATH_MS

    def _follow(self, outputs: Iterable[Output]) -> Iterator[Event]:
        """Of the readings that the segmenter asks for, only a stretch's last is made."""
        for output in list(outputs):
            if isinstance(output, Job):
                self._reading = output
            elif isinstance(output, VoiceActivity):
                if output.stretch != self._activity.stretch:
                    yield from self._read()
                    self._spurts = Spurts()
                self._activity = output
                self._spurts.follow(output)
                yield replace(output, speaker=self._speaker)
        if not self._segmenter.is_open:
            yield from self._read()

    def _read(self) -> Iterator[Event]:
        job, self._reading = self._reading, None
        if job is None:
            return
        steps = job.work()
        assert isinstance(steps, Iterator)
        *_, words = steps
        for event in self._segmenter.recognised(job.name, words):
            if isinstance(event, Transcript):
                yield self._completed(event)
            elif isinstance(event, Noise):
                yield replace(event, speaker=self._speaker)

    def _transcribe(
        self, frames: Sequence[Frame], added: Sequence[Frame], is_partial: bool
    ) -> Iterator[object]:
        self._frames = frames
        return self._hearing.transcriber.transcribe(frames, added, is_partial)

    def _completed(self, heard: Transcript) -> Transcript:
        """Whisper may stop where another voice takes over, so what it left out is read alone."""
        words = self._timed(heard.text, heard.language, self._frames, self._spurts)
        for spurt in self._spurts:
            start_ms, end_ms = spurt
            if any(word.start_ms < end_ms and start_ms < word.end_ms for word in words):
                continue
            from_ms, until_ms = start_ms - _AROUND_MS, end_ms + _AROUND_MS
            frames = [frame for frame in self._frames if from_ms <= frame.start_ms < until_ms]
            if not is_clearly_speech(frames):
                continue
            *_, more = self._hearing.transcriber.transcribe(frames)
            assert isinstance(more, Recognised)
            if text := self._own_words.remove(more.text, frames, start_ms, end_ms):
                words += self._timed(text, more.language, frames, [spurt])
                confidence = min(heard.confidence, more.confidence)
                heard = replace(heard, confidence=confidence, alternatives=())
        words.sort(key=lambda word: word.start_ms)
        return replace(
            heard,
            speaker=self._speaker,
            text=" ".join(word.word for word in words),
            words=tuple(words),
            start_ms=words[0].start_ms,
            end_ms=words[-1].end_ms,
        )

    def _timed(
        self, text: str, language: str, frames: Sequence[Frame], spurts: Iterable[Span]
    ) -> list[Word]:
        """Whisper knows where one word gives way to the next, and the detector where pauses are."""
        times_ms = self._hearing.recogniser.word_times_ms(text, language)
        spans = [(frames[0].start_ms + start, frames[0].start_ms + end) for start, end in times_ms]
        timed = zip(text.split(), fitted(spans, list(spurts)), strict=True)
        return [Word(word=word, start_ms=start, end_ms=end) for word, (start, end) in timed]

"""The voice agent: Silero and Whisper, loaded once for all sessions."""

from collections.abc import Sequence
from functools import partial

from agents.voice.core import VoiceCore
from agents.voice.expectation import Expectation, OpenQuestion
from agents.voice.frontend import Frontend
from agents.voice.outside import OutsideCore
from agents.voice.settings import VoiceSettings
from agents.voice.transcriber import Transcriber
from bus.core import Agent, Core
from bus.proxies import proxy_for
from models.cores import usable_cores
from models.runtime import Runtime
from models.silero import SileroStream, load_silero
from models.whisper.listening import Whisper
from models.whisper.recogniser import Recogniser
from models.whisper.sources import whisper_model

_MOST_PARALLEL = 8  # Beyond it the one Python thread that feeds them is the limit.


def _parallel(threads: int) -> int:
    return min(max(usable_cores() // threads, 1), _MOST_PARALLEL)


class VoiceAgent(Agent):
    listens = (
        "media/audio",
        "media/played",
        "input.talk",
        "decision",
        "speaker.marks",
        "gateway.playback",
        "session.status",
    )

    def __init__(
        self,
        runtime: Runtime,
        settings: VoiceSettings,
        language: str = "en",
        *,
        other_languages: Sequence[str] = (),
        push_to_talk: bool = False,
        half_duplex: bool = False,
    ) -> None:
        folder = runtime.store.path(whisper_model(settings.model))
        self.model_threads = settings.parallel or _parallel(settings.threads)
        recogniser = Recogniser(runtime, folder, language, settings.threads)
        self.warm_up = recogniser.warm_up
        local = Whisper(recogniser, language)
        languages = (language, *other_languages)
        self.transcriber = Transcriber(local, languages)
        self._outside: Transcriber | None = None
        if settings.url:
            from models.outside.recogniser import ENDPOINT, OutsideRecogniser
            from models.outside.server import Server

            server = Server(
                settings.url,
                ENDPOINT,
                key_env=settings.key_env,
                timeout_s=settings.timeout_s,
                proxy_for=proxy_for,
            )
            outside = OutsideRecogniser(
                server, local, model=settings.server_model, language=language
            )
            self._outside = Transcriber(outside, languages)
        self._silero = load_silero(runtime)
        self._push_to_talk = push_to_talk
        self._half_duplex = half_duplex

    def expect(self, expected: Expectation, language: str = "") -> None:
        self.transcriber.expect(expected, language)
        if self._outside:
            self._outside.expect(expected, language)

    def open(self) -> Core:
        frontend = Frontend(SileroStream(self._silero), self._half_duplex)
        question = OpenQuestion()
        transcribe = partial(self.transcriber.transcribe, question=question)
        core = VoiceCore(frontend.hear, transcribe, self._push_to_talk, question.follow)
        if self._outside is None:
            return core
        return OutsideCore(core, partial(self._outside.transcribe, question=question))

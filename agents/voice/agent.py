"""The voice agent: Silero and Whisper, loaded once for all sessions."""

from functools import partial

from agents.voice.core import VoiceCore
from agents.voice.ear import Ear
from agents.voice.expectation import OpenQuestion
from agents.voice.settings import VoiceSettings
from agents.voice.transcriber import Transcriber
from bus.core import Agent
from models.runtime import Runtime
from models.silero import SileroStream, load_silero
from models.whisper.listening import Whisper
from models.whisper.recogniser import Recogniser
from models.whisper.sources import whisper_model


class VoiceAgent(Agent):
    listens = (
        "media/audio",
        "media/played",
        "input.talk",
        "decision",
        "speaker.marks",
        "gateway.playback",
    )

    def __init__(
        self,
        runtime: Runtime,
        settings: VoiceSettings,
        language: str = "en",
        *,
        push_to_talk: bool = False,
        half_duplex: bool = False,
    ) -> None:
        folder = runtime.store.path(whisper_model(settings.model))
        recogniser = Recogniser(runtime, folder, language, settings.threads)
        recogniser.warm_up()
        self.transcriber = Transcriber(Whisper(recogniser, language))
        self._silero = load_silero(runtime)
        self._push_to_talk = push_to_talk
        self._half_duplex = half_duplex

    def open(self) -> VoiceCore:
        ear = Ear(SileroStream(self._silero), self._half_duplex)
        question = OpenQuestion()
        transcribe = partial(self.transcriber.transcribe, question=question)
        return VoiceCore(ear.hear, transcribe, self._push_to_talk, question.follow)

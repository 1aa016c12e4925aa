"""Makes the voice agent from a kiosk."""

from typing import TYPE_CHECKING

from avatar.kiosk.content import kiosk_names
from avatar.kiosk.folder import Kiosk
from models.runtime import Runtime
from models.store import Model
from models.whisper.sources import whisper_model

if TYPE_CHECKING:
    from agents.voice.agent import VoiceAgent


def models(kiosk: Kiosk) -> tuple[Model, ...]:
    return (whisper_model(kiosk.settings.voice.model),)


def load(kiosk: Kiosk, runtime: Runtime) -> "VoiceAgent":
    from agents.voice.agent import VoiceAgent

    settings = kiosk.settings
    agent = VoiceAgent(
        runtime,
        settings.voice,
        settings.language,
        push_to_talk=settings.turns.push_to_talk,
        half_duplex=settings.turns.half_duplex,
    )
    reload(agent, kiosk)
    return agent


def reload(agent: "VoiceAgent", kiosk: Kiosk) -> None:
    agent.transcriber.expect(kiosk_names(kiosk))

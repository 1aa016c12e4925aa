"""Makes the voice agent from a kiosk."""

from typing import TYPE_CHECKING

from agents.nlp.content import Content
from avatar.kiosk.content import kiosk_names, read_content
from avatar.kiosk.folder import Kiosk
from models.runtime import Runtime
from models.store import Model
from models.whisper.sources import whisper_model

if TYPE_CHECKING:
    from agents.voice.agent import VoiceAgent


def models(kiosk: Kiosk) -> tuple[Model, ...]:
    return (whisper_model(kiosk.settings.voice.model),)


def load(kiosk: Kiosk, runtime: Runtime, content: Content | None = None) -> "VoiceAgent":
    from agents.voice.agent import VoiceAgent

    settings = kiosk.settings
    agent = VoiceAgent(
        runtime,
        settings.voice,
        settings.language,
        push_to_talk=settings.turns.push_to_talk,
        half_duplex=settings.turns.half_duplex,
    )
    reload(agent, kiosk, content or read_content(kiosk))
    return agent


def reload(agent: "VoiceAgent", kiosk: Kiosk, content: Content) -> None:
    agent.transcriber.expect(kiosk_names(kiosk, content))

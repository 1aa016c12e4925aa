"""Makes the voice agent from a kiosk."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from agents.nlp.content import Content
from avatar.kiosk.content import read_content, with_skills
from avatar.kiosk.folder import Kiosk
from avatar.kiosk.skills import read_skills
from models.runtime import Runtime
from models.store import Model
from models.whisper.sources import whisper_model

if TYPE_CHECKING:
    from agents.voice.agent import VoiceAgent


def models(kiosk: Kiosk) -> tuple[Model, ...]:
    return (whisper_model(kiosk.settings.voice.model),)


def load(kiosk: Kiosk, runtime: Runtime, content: Content | None = None) -> "VoiceAgent":
    content = content or with_skills(read_content(kiosk), read_skills(kiosk.folder))
    agent, load_rest = load_first(kiosk, runtime, content)
    load_rest()
    return agent


def load_first(
    kiosk: Kiosk, runtime: Runtime, content: Content
) -> tuple["VoiceAgent", Callable[[], None]]:
    """The kiosk's words are not needed until someone has finished speaking."""
    from agents.voice.agent import VoiceAgent

    settings = kiosk.settings
    agent = VoiceAgent(
        runtime,
        settings.voice,
        settings.language,
        other_languages=settings.languages[1:],
        push_to_talk=settings.turns.push_to_talk,
        half_duplex=settings.turns.half_duplex,
    )

    def load_rest() -> None:
        agent.warm_up()
        reload(agent, kiosk, content)

    return agent, load_rest


def reload(agent: "VoiceAgent", kiosk: Kiosk, content: Content) -> None:
    from avatar.kiosk.expected import expectation, expectation_in

    agent.expect(expectation(kiosk, content))
    for language in content.languages[1:]:
        agent.expect(expectation_in(language, kiosk, content), language)

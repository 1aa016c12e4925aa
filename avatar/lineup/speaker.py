"""The speaker of a kiosk."""

from contextlib import suppress
from typing import TYPE_CHECKING

from agents.nlp.content import Content
from agents.speaker.settings import DEFAULT_VOICES
from avatar.errors import InputError
from avatar.kiosk.content import fixed_texts, read_content
from avatar.kiosk.folder import Kiosk
from models.piper.voices import voice_model
from models.runtime import Runtime
from models.store import Model

if TYPE_CHECKING:
    from agents.speaker.agent import Speaker


def models(kiosk: Kiosk) -> tuple[Model, ...]:
    settings = kiosk.settings
    return (voice_model(settings.speaker.voice or DEFAULT_VOICES[settings.language]),)


def load(kiosk: Kiosk, runtime: Runtime, content: Content | None = None) -> "Speaker":
    from agents.speaker.agent import Speaker
    from models.piper.synthesiser import Piper

    (model,) = models(kiosk)
    voice = Piper(runtime.store.path(model), runtime)
    settings = kiosk.settings
    speaker = Speaker(voice, settings.language, settings.speaker, runtime.cache / "speech")
    speaker.warm_up()
    with suppress(InputError):  # A broken sheet is nlp's to report, and must not cost the voice.
        reload(speaker, kiosk, content or read_content(kiosk))
    return speaker


def reload(speaker: "Speaker", kiosk: Kiosk, content: Content) -> None:
    speaker.set_fixed_texts(fixed_texts(content))

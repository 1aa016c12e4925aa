"""The speaker of a kiosk."""

from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from agents.nlp.content import Content
from agents.speaker.settings import is_local
from avatar.errors import InputError
from avatar.kiosk.content import fixed_texts, read_content
from avatar.kiosk.folder import Kiosk
from bus.proxies import proxy_for
from models.piper.voices import voice_model
from models.runtime import Runtime
from models.store import Model

if TYPE_CHECKING:
    from agents.speaker.agent import Choice, Speaker
    from models.speech import Synthesiser


def models(kiosk: Kiosk) -> tuple[Model, ...]:
    """The kiosk's own voice first."""
    settings = kiosk.settings.speaker
    names = [settings.local_voice(kiosk.settings.language), *filter(is_local, settings.voices)]
    return tuple(map(voice_model, dict.fromkeys(names)))


def load(kiosk: Kiosk, runtime: Runtime, content: Content | None = None) -> "Speaker":
    from agents.speaker.agent import Speaker
    from models.piper.synthesiser import Piper

    model, *_ = models(kiosk)
    voice = Piper(runtime.store.path(model), runtime)
    settings = kiosk.settings
    choices = _choices(kiosk, runtime, voice)
    speaker = Speaker(voice, settings.language, settings.speaker, runtime.cache / "speech", choices)
    speaker.warm_up()
    with suppress(InputError):  # A broken sheet is nlp's to report, and must not cost the voice.
        reload(speaker, kiosk, content or read_content(kiosk))
    return speaker


def _choices(kiosk: Kiosk, runtime: Runtime, local: "Synthesiser") -> dict[str, "Choice"]:
    from agents.speaker.agent import Choice
    from models.lazy_voice import LazyVoice
    from models.piper.synthesiser import Piper

    settings, language = kiosk.settings.speaker, kiosk.settings.language
    choices = {settings.local_voice(language): Choice(local)}
    for name in filter(is_local, settings.voices):
        piper = partial(Piper, runtime.store.path(voice_model(name)), runtime)
        # On a lane of its own, it holds up no other voice while it loads.
        choices.setdefault(name, Choice(LazyVoice(piper, local.rate, name), lane=name))
    if settings.url:
        from models.outside.server import Server
        from models.outside.voice import ENDPOINT, OutsideVoice

        server = Server(
            settings.url,
            ENDPOINT,
            key_env=settings.key_env,
            timeout_s=settings.timeout_s,
            proxy_for=proxy_for,
        )
        for name in {settings.server_voice, *(set(settings.voices) - set(choices))}:
            voice = OutsideVoice(
                server,
                local,
                model=settings.server_model,
                voice=name,
                response_format=settings.response_format,
            )
            choices[name] = Choice(voice, lane=None)
    return {"": choices[settings.names(language)[0]], **choices}


def reload(speaker: "Speaker", kiosk: Kiosk, content: Content) -> None:
    speaker.set_fixed_texts(fixed_texts(content))

"""The speaker of a kiosk."""

import logging
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from agents.nlp.content import Content
from agents.speaker.settings import is_local
from avatar.drivers.memory import trim_heap
from avatar.errors import InputError
from avatar.kiosk.content import fixed_texts, read_content
from avatar.kiosk.folder import Kiosk
from bus.proxies import proxy_for
from models.piper.voices import voice_model
from models.runtime import Runtime
from models.store import Model

if TYPE_CHECKING:
    from agents.speaker.agent import Choice, Speaker
    from models.lazy_voice import Shelf
    from models.outside.server import Server
    from models.speech import Synthesiser

_log = logging.getLogger(__name__)


def models(kiosk: Kiosk) -> tuple[Model, ...]:
    """The kiosk's own voice first."""
    settings = kiosk.settings.speaker
    names = [settings.local_voice(kiosk.settings.language), *filter(is_local, settings.voices)]
    return tuple(map(voice_model, dict.fromkeys(names)))


def further_models(kiosk: Kiosk) -> dict[str, Model]:
    """By language, the voices that the kiosk can start without."""
    settings = kiosk.settings
    names = {code: settings.speaker.further_voice(code) for code in settings.languages[1:]}
    return {code: voice_model(name) for code, name in names.items() if name}


def load(kiosk: Kiosk, runtime: Runtime, content: Content | None = None) -> "Speaker":
    from models.piper.synthesiser import Piper

    model, *_ = models(kiosk)
    speaker = _speaker(kiosk, runtime, content, Piper(runtime.store.path(model), runtime))
    speaker.warm_up()
    return speaker


def load_first(
    kiosk: Kiosk, runtime: Runtime, content: Content
) -> tuple["Speaker", Callable[[], None]]:
    """What was rendered ahead needs no voice."""
    from models.piper.synthesiser import rate_of

    model, *_ = models(kiosk)
    name = kiosk.settings.speaker.local_voice(kiosk.settings.language)
    voice = _lazy(name, runtime, rate_of(runtime.store.path(model))).voice
    speaker = _speaker(kiosk, runtime, content, voice)
    return speaker, speaker.warm_up


def _speaker(
    kiosk: Kiosk, runtime: Runtime, content: Content | None, voice: "Synthesiser"
) -> "Speaker":
    from agents.speaker.agent import Speaker

    settings = kiosk.settings
    server = _server(kiosk) if settings.speaker.url else None
    choices = _choices(kiosk, runtime, voice, server)
    further = _further(kiosk, runtime, voice, choices, server)
    if silent := [code for code in settings.languages[1:] if code not in further]:
        _log.warning(
            'event="with no voice, replies are captions" languages=%s cure="avatar check says why"',
            ",".join(silent),
        )
    cache = runtime.cache / "speech"
    speaker = Speaker(voice, settings.language, settings.speaker, cache, choices, further)
    with suppress(InputError):  # A broken sheet is nlp's to report, and must not cost the voice.
        reload(speaker, kiosk, content or read_content(kiosk))
    return speaker


def _choices(
    kiosk: Kiosk, runtime: Runtime, local: "Synthesiser", server: "Server | None"
) -> dict[str, "Choice"]:
    from agents.speaker.agent import Choice

    settings, language = kiosk.settings.speaker, kiosk.settings.language
    choices = {settings.local_voice(language): Choice(local)}
    for name in filter(is_local, settings.voices):
        choices.setdefault(name, _lazy(name, runtime, local.rate))
    if server:
        for name in {settings.server_voice, *(set(settings.voices) - set(choices))}:
            choices[name] = Choice(_outside(kiosk, server, local, name), lane=None)
    return {"": choices[settings.names(language)[0]], **choices}


def _further(
    kiosk: Kiosk,
    runtime: Runtime,
    local: "Synthesiser",
    choices: dict[str, "Choice"],
    server: "Server | None",
) -> dict[str, "Choice"]:
    """By language, for those that have a voice."""
    from agents.speaker.agent import Choice
    from agents.speaker.captions import CaptionsOnFailure
    from models.lazy_voice import Shelf

    settings = kiosk.settings.speaker
    shelf, named = Shelf(settings.loaded_voices), dict(choices)
    further = {}
    for code, model in further_models(kiosk).items():
        if runtime.store.has(model):
            name = settings.further_voice(code)
            further[code] = named.setdefault(name, _lazy(name, runtime, local.rate, shelf))
    for code, name in settings.server_voice_in.items():
        assert server
        if code in further:
            voice = _outside(kiosk, server, further[code].voice, name)
        else:  # The default voice can still give the marks, roughly.
            voice = CaptionsOnFailure(_outside(kiosk, server, local, name))
        further[code] = Choice(voice, lane=None)
    return further


def _lazy(name: str, runtime: Runtime, rate: int, shelf: "Shelf | None" = None) -> "Choice":
    from agents.speaker.agent import Choice
    from models.lazy_voice import LazyVoice
    from models.piper.synthesiser import Piper, fingerprint

    folder = runtime.store.path(voice_model(name))

    def load_voice() -> Piper:
        trim_heap()  # Of the voice that has made way, and then of what only loading needs.
        piper = Piper(folder, runtime)
        trim_heap()
        return piper

    voice = LazyVoice(load_voice, rate, fingerprint(folder), shelf)
    return Choice(voice, lane=name)  # On a lane of its own, nobody queues behind its loading.


def _server(kiosk: Kiosk) -> "Server":
    from models.outside.server import Server
    from models.outside.voice import ENDPOINT

    settings = kiosk.settings.speaker
    return Server(
        settings.url,
        ENDPOINT,
        key_env=settings.key_env,
        timeout_s=settings.timeout_s,
        proxy_for=proxy_for,
    )


def _outside(kiosk: Kiosk, server: "Server", local: "Synthesiser", name: str) -> "Synthesiser":
    from models.outside.voice import OutsideVoice

    settings = kiosk.settings.speaker
    return OutsideVoice(
        server,
        local,
        model=settings.server_model,
        voice=name,
        response_format=settings.response_format,
    )


def reload(speaker: "Speaker", kiosk: Kiosk, content: Content) -> None:
    further = {code: fixed_texts(content, code) for code in content.other_phrases}
    speaker.set_fixed_texts(fixed_texts(content), further)

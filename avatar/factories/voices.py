"""The voices of a kiosk's further languages, which it can start without."""

import sys
from collections.abc import Iterator

from avatar.factories.fetching import fetch_models
from avatar.factories.speaker import further_models
from avatar.kiosk.folder import Kiosk
from models.store import HubFile, Model, ModelError, Store

_HUB_WAIT_S = 2.0  # The most that a start loses to a network that does not answer.


def fetch_voices(kiosk: Kiosk, store: Store) -> None:
    """Tries all that are missing, and warns of those that stay so."""
    _fetch(kiosk, store, further_models(kiosk))


def fetch_new_voices(kiosk: Kiosk, store: Store) -> None:
    """For a start. One that has failed before is left to `avatar fetch`."""
    new = {
        language: model
        for language, model in further_models(kiosk).items()
        if not (store.has(model) or store.failure(model))
    }
    if not new or _hub_answers(next(iter(new.values()))):
        _fetch(kiosk, store, new)
        return
    for language, model in new.items():
        store.note_failure(model, "the hub could not be reached")
        print(f"Warning: {_missing(kiosk, store, language, model)}", file=sys.stderr)


def voice_warnings(kiosk: Kiosk, store: Store) -> Iterator[str]:
    """Downloads nothing."""
    speaker, models = kiosk.settings.speaker, further_models(kiosk)
    for language in kiosk.settings.languages[1:]:
        name = speaker.further_voice(language)
        if not name and language not in {*speaker.voice_in, *speaker.server_voice_in}:
            yield (
                f'"{language}" has no voice, so its replies are shown as captions. '
                f'Name a Piper voice in kiosk.toml, as [speaker] voice_{language} = "…".'
            )
        if name and not store.has(models[language]):
            yield _missing(kiosk, store, language, models[language])
        if name and not name.startswith(f"{language}_"):
            yield (
                f'The voice of "{language}" is {name}, which is of another language and will '
                f"mispronounce it. Name another in kiosk.toml, as [speaker] voice_{language}."
            )


def _fetch(kiosk: Kiosk, store: Store, models: dict[str, Model]) -> None:
    for language, model in models.items():
        try:
            fetch_models([model], store)
        except ModelError as error:
            store.note_failure(model, str(error.__cause__ or error))
            print(f"Warning: {_missing(kiosk, store, language, model)}", file=sys.stderr)


def _missing(kiosk: Kiosk, store: Store, language: str, model: Model) -> str:
    speaker, failure = kiosk.settings.speaker, store.failure(model)
    state = f"could not be downloaded ({failure})" if failure else f"is not in {store.folder}"
    when = " whenever the server fails" if language in speaker.server_voice_in else ""
    return (
        f'The voice {speaker.further_voice(language)} {state}, so replies in "{language}" are '
        f"shown as captions{when}. Run `avatar fetch`, or name another as [speaker] "
        f"voice_{language}."
    )


def _hub_answers(model: Model) -> bool:
    source = model.sources[0]
    assert isinstance(source, HubFile)
    return source.hub_answers(_HUB_WAIT_S)

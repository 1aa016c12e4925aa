"""The stock phrases of a kiosk's languages, with the operator's overrides."""

import re

from babel import Locale

from avatar.errors import InputError
from avatar.kiosk.folder import Kiosk, nearest_hint
from languages.faults import wrong_blanks

BLANK = re.compile(r"\{\w+\}")


def kiosk_phrases(kiosk: Kiosk, language: str | None = None) -> dict[str, str]:
    """By default, those of the default language. A faulty override in any raises `InputError`."""
    default = kiosk.settings.language
    pack = kiosk.pack(language or default)
    phrases = pack.phrases | _overrides(kiosk).get(pack.code, {})
    name = Locale.parse(default).get_language_name(pack.code) or kiosk.pack(default).about.name
    return phrases | {"untranslated": phrases["untranslated"].replace("{language}", name)}


def all_phrases(kiosk: Kiosk) -> dict[str, str]:
    """For the arbitrator: the default language's by name, and another's as in "de.greeting"."""
    return kiosk_phrases(kiosk) | {
        f"{language}.{name}": text
        for language in kiosk.settings.languages[1:]
        for name, text in kiosk_phrases(kiosk, language).items()
    }


def _overrides(kiosk: Kiosk) -> dict[str, dict[str, str]]:
    settings = kiosk.settings
    stock = kiosk.pack(settings.language).phrases
    found: dict[str, dict[str, str]] = {language: {} for language in settings.languages}
    for key, text in settings.phrases.items():
        place = f'{kiosk.folder / "kiosk.toml"}, [phrases]: "{key}"'
        # The whole key comes first: "name_it" is not Italian.
        name, _, ending = (key, "", settings.language) if key in stock else key.rpartition("_")
        language = ending.lower()
        if name not in stock or len(language) > 3:
            raise InputError(f"{place} is not a stock phrase. {nearest_hint(key, stock)}")
        if language not in found:
            raise InputError(
                f'{place} is for "{language}", which is not among the kiosk\'s languages. '
                'Add that to "languages", or delete the line.'
            )
        if wanted := wrong_blanks(name, text, stock[name]):
            raise InputError(f"{place} must hold {wanted}. Reword it or delete the line.")
        if name in found[language]:
            raise InputError(f'{place} sets "{name}" a second time. Delete one of the two.')
        found[language][name] = text.strip()
    return found

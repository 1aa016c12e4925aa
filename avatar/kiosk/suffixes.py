"""The settings of kiosk.toml that take a language's code as an ending, as `welcome_de` does."""

import re
from typing import Any

from avatar.kiosk.settings import Settings

_TRANSLATABLE = (("page", "welcome"), ("speaker", "voice"), ("speaker", "server_voice"))


def gather_suffixes(tables: dict[str, Any]) -> None:
    """Moves `welcome_de` to `welcome_in.de`, where `Settings` has it. Raises `ValueError`."""
    for name, key in _TRANSLATABLE:
        table = tables.get(name)
        if not isinstance(table, dict):
            continue
        found = {}
        for written in list(table):
            if ending := re.fullmatch(rf"{key}_([A-Za-z]{{2,3}})", written):
                if not isinstance(table[written], str):
                    raise ValueError(f'"{written}" of [{name}] must be a text in quotes.')
                found[ending[1].lower()] = table.pop(written)
        if found:
            table[f"{key}_in"] = found


def check_suffixes(settings: Settings) -> None:
    """Raises `ValueError` for an ending that is not one of the kiosk's further languages."""
    for name, key in _TRANSLATABLE:
        for code in getattr(getattr(settings, name), f"{key}_in"):
            place = f'"{key}_{code}" of [{name}] is for'
            if code == settings.language:
                raise ValueError(f'{place} the default language. Write it as "{key}".')
            if code not in settings.languages:
                raise ValueError(
                    f'{place} "{code}", which is not among the kiosk\'s languages. '
                    'Add that to "languages", or delete the line.'
                )

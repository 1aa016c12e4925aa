"""The stock phrases of the kiosk's language, with the operator's overrides."""

import re

from avatar.errors import InputError
from avatar.kiosk.folder import CONFIGS, Kiosk, nearest_hint, read_toml

BLANK = re.compile(r"\{\w+\}")
_OPTIONAL_BLANK = {"quote": "{source}"}


def kiosk_phrases(kiosk: Kiosk) -> dict[str, str]:
    stock: dict[str, str] = read_toml(CONFIGS / "phrases.toml")[kiosk.settings.language]
    for name, text in kiosk.settings.phrases.items():
        place = f'{kiosk.folder / "kiosk.toml"}, [phrases]: "{name}"'
        if name not in stock:
            raise InputError(f"{place} is not a stock phrase. {nearest_hint(name, stock)}")
        blanks = set(BLANK.findall(stock[name]))
        if not text.strip() or set(BLANK.findall(text)) - {_OPTIONAL_BLANK.get(name)} != blanks:
            wanted = " and ".join(sorted(blanks)) or "some words and nothing in braces"
            raise InputError(f"{place} must hold {wanted}. Reword it or delete the line.")
    return stock | {name: text.strip() for name, text in kiosk.settings.phrases.items()}

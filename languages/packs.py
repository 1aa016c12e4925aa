"""Finds the pack of a language: the built-in one, under whatever a kiosk says of it."""

import re
import tomllib
from functools import cache, cached_property
from pathlib import Path

import msgspec
from babel import Locale

from languages.entries import NEVER, OPEN_TABLES, About, Entries, Reading

Files = tuple[tuple[str, bytes], ...]  # By the name of the part.

PARTS = ("pack", "phrases", "page", "lexicon", "quantities", "tables", "reading")
_HOME = Path(__file__).parent
BUILT_IN = tuple(sorted(file.parent.name for file in _HOME.glob("*/pack.toml")))

_in_use: dict[str, "Pack"] = {}


class Pack:
    """Its files are read when first needed. `own` must have passed `languages.faults`."""

    def __init__(self, code: str, own: Files) -> None:
        self.code = code
        self._own = dict(own)

    def written(self, part: str) -> Entries:
        """Only what its files say."""
        return _merged(built_in(self.code, part), parsed(self._own.get(part, b"")))

    def entries(self, part: str) -> Entries:
        """With every key. A text that it lacks is English, and a pattern matches nothing."""
        english = built_in("en", part)
        if part in ("phrases", "page"):
            return english | self.written(part)
        blank = {key: _blank(key, entry) for key, entry in english.items()}
        return _merged(blank, self.written(part))

    @cached_property
    def about(self) -> About:
        name = Locale.parse(self.code).language_name or self.code
        usual = {"name": name[:1].upper() + name[1:], "locale": self.code, "espeak": self.code}
        return msgspec.convert(usual | self.written("pack"), About)

    @cached_property
    def reading(self) -> Reading:
        return msgspec.convert(self.written("reading"), Reading)

    @cached_property
    def phrases(self) -> dict[str, str]:
        return self.entries("phrases")

    @cached_property
    def page(self) -> dict[str, str]:
        return self.entries("page")


def pack(code: str) -> Pack:
    """As the kiosk that this process opened last has it."""
    return _in_use.get(code) or with_files(code, ())


def use(chosen: Pack) -> None:
    _in_use[chosen.code] = chosen


@cache
def with_files(code: str, own: Files) -> Pack:
    """The same files give the same object, so what is made of a pack can be cached by it."""
    if code not in BUILT_IN and not own:
        raise LookupError(f'There is no pack for the language "{code}".')
    return Pack(code, own)


def language_code(written: str) -> str:
    """The "en" of "EN", "en-GB" or "en_GB". Anything else stays as it is."""
    found = re.fullmatch(r"([a-z]{2,3})(?:[-_][a-z0-9]{2,8})*", written.strip().lower())
    return found[1] if found else written


@cache
def built_in(code: str, part: str) -> Entries:
    return parsed((_HOME / code / f"{part}.toml").read_bytes()) if code in BUILT_IN else {}


def parsed(data: bytes) -> Entries:
    return tomllib.loads(data.decode("utf-8-sig"))


def _merged(under: Entries, over: Entries) -> Entries:
    return under | {
        key: under.get(key, {}) | entry if isinstance(entry, dict) else entry
        for key, entry in over.items()
    }


def _blank(key: str, english: object) -> object:
    match english:
        case dict() if key == "said":
            return english
        case dict():
            return {} if key in OPEN_TABLES else dict.fromkeys(english, NEVER)
        case list():
            return []
        case bool():
            return False
    return NEVER

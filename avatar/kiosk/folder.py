"""Opens a kiosk folder. Its content is read by whichever process needs it."""

import difflib
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
from msgspec import inspect

from avatar.errors import InputError
from avatar.kiosk.names import CONFIGS as CONFIGS
from avatar.kiosk.names import Names, claim_names, find_names
from avatar.kiosk.packs import files_of, read_packs
from avatar.kiosk.settings import Settings
from avatar.kiosk.suffixes import check_suffixes, gather_suffixes
from languages.packs import Pack, use, with_files


@dataclass(frozen=True)
class Kiosk:
    folder: Path
    settings: Settings
    names: Names  # They stay the same when `folder` is replaced by a copy.
    pack_files: dict[str, bytes] = field(default_factory=dict)  # Its own, by path in the folder.

    @classmethod
    def at(cls, folder: Path, settings: Settings) -> "Kiosk":
        return cls(folder, settings, find_names(folder, settings.id))

    @property
    def name(self) -> str:
        return self.settings.name or self.names.folder

    @property
    def id(self) -> str:
        """Its level in MQTT topics, which no folder name can turn into a wildcard."""
        return self.names.topic

    def pack(self, language: str) -> Pack:
        return with_files(language, files_of(language, self.pack_files))

    def use_packs(self) -> None:
        """From now on, whatever asks for one of its languages in this process gets its pack."""
        for language in self.settings.languages:
            use(self.pack(language))


def open_kiosk(folder: Path | None = None, *, claim: bool = False) -> Kiosk:
    """Without a folder, the bundled museum. A gateway claims its names before workers start."""
    kiosk = read_kiosk(folder, claim=claim)
    kiosk.use_packs()
    return kiosk


def read_kiosk(folder: Path | None, *, claim: bool = False) -> Kiosk:
    """Leaves the language packs that this process uses as they are."""
    folder = (folder or CONFIGS / "museum").resolve()
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Name a kiosk, or make one with `avatar init`.")
    file = folder / "kiosk.toml"
    tables = read_toml(file) if file.exists() else {}
    try:
        gather_suffixes(tables)
        settings = msgspec.convert(tables, Settings)
        check_suffixes(settings)
    except msgspec.ValidationError as error:
        wrong_value = f"{str(error).replace('$.', '')}. Correct that setting or delete it."
        cause = next(_unknown_keys(tables, inspect.type_info(Settings)), wrong_value)
        raise InputError(f"{file}: {cause}") from error
    except ValueError as error:
        raise InputError(f"{file}: {error}") from error
    packs, code = read_packs(folder, settings), settings.language
    if not (settings.speaker.voice or with_files(code, files_of(code, packs)).about.voice):
        raise InputError(
            f'{folder / "languages" / code / "pack.toml"}: "voice" is missing, and the default '
            'language needs one. Name a Piper voice, such as "en_GB-cori-high".'
        )
    names = (claim_names if claim else find_names)(folder, settings.id)
    return Kiosk(folder, settings, names, packs)


def read_toml(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(file.read_text("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise InputError(f"{file} is not UTF-8. Save it again with that encoding.") from error
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise InputError(f"{file}: {error}") from error


def nearest_hint(wrong: str, right: Iterable[str]) -> str:
    """The cure for a misspelt name."""
    names = list(right)
    if nearest := difflib.get_close_matches(wrong.lower(), names, n=1):
        return f'Did you mean "{nearest[0]}"?'
    return f"Use one of: {', '.join(names[:20])}."


def _unknown_keys(value: object, expected: inspect.Type, table: str = "") -> Iterator[str]:
    match value, expected:
        case dict() as keys, inspect.StructType(fields=fields):
            types = {each.encode_name: each.type for each in fields}
            for key, item in keys.items():
                if key in types:
                    yield from _unknown_keys(item, types[key], f"{table}.{key}".lstrip("."))
                else:
                    place = f" of [{table}]" if table else ""
                    yield f'"{key}" is not a setting{place}. {nearest_hint(key, types)}'
        case list() as items, inspect.CollectionType(item_type=item_type):
            for item in items:
                yield from _unknown_keys(item, item_type, table)
        case _, inspect.UnionType(types=members):
            for member in members:
                yield from _unknown_keys(value, member, table)

"""Reads the kiosk's tables/: each CSV file or worksheet, and the TOML file that words it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from agents.nlp.language.lexicon import plain
from agents.nlp.matching.tables import Table, Wording
from agents.nlp.matching.tables.columns import header_title
from agents.nlp.matching.tables.schedule import read_schedule
from agents.nlp.matching.tables.table import BLANK, Translation
from agents.nlp.matching.tables.vocabulary import vocabulary
from avatar.errors import InputError
from avatar.kiosk.folder import Kiosk, nearest_hint, read_toml
from avatar.kiosk.table import Tab, read_table
from languages.packs import BUILT_IN

_SUFFIXES = (".csv", ".tsv", ".xlsx")


class _Column(msgspec.Struct, forbid_unknown_fields=True):
    say: str = ""
    questions: tuple[str, ...] = ()
    unit: str = ""
    title: str = ""


class _Wording(msgspec.Struct, forbid_unknown_fields=True):
    say: str = ""
    about: tuple[str, ...] = ()
    columns: dict[str, _Column] = {}


def read_tables(kiosk: Kiosk) -> tuple[Table, ...]:
    """Raises `InputError` for the first fault."""
    return tuple(table for file in table_files(kiosk) for table in read_table_file(file, kiosk))


def table_files(kiosk: Kiosk) -> list[Path]:
    return [file for file in _files(kiosk) if file.suffix.lower() in _SUFFIXES]


def read_table_file(file: Path, kiosk: Kiosk) -> list[Table]:
    language, toml = kiosk.settings.language, file.with_suffix(".toml")
    tabs = read_table(file, (), language).tabs
    tables = [_of_tab(tab, f"{file.stem} {tab.name}" if tabs[1:] else file.stem) for tab in tabs]
    for tab, table in zip(tabs, tables, strict=True):
        for at, title in enumerate(table.columns):
            if vocabulary(language).heads["say"].search(plain(_split(title, kiosk)[0])):
                for line, row in zip(tab.lines, table.rows, strict=True):
                    _check_blanks(row[at], table.columns, f"{tab.place}, row {line.number}")
    if toml.exists():
        titles = [title for table in tables for title in table.columns]
        own, *others = (
            Translation(code, (), each.say, _wordings(each), each.about)
            for code, each in _read_wordings(toml, titles, kiosk).items()
        )
        tables = [
            replace(
                table, say=own.say, wordings=own.wordings, about=own.about, translations=(*others,)
            )
            for table in tables
        ]
    return [of_kiosk(table, kiosk) for table in tables]


def of_kiosk(table: Table, kiosk: Kiosk) -> Table:
    """So that "Is the Harbour Museum open?" is known to be about it."""
    return replace(_translated(table, kiosk), about=(*table.about, kiosk.name))


def _translated(table: Table, kiosk: Kiosk) -> Table:
    """With columns such as "name_de" made into translations of theirs."""
    names = [_split(title, kiosk) for title in table.columns]
    originals = {
        plain(text): at
        for at, title in enumerate(table.columns)
        for text in (header_title(title), title)
        if not names[at][1]
    }
    moved = {
        (code, originals[plain(title)]): at
        for at, (title, code) in enumerate(names)
        if code and plain(title) in originals
    }
    if not moved:
        return table
    table = table.evened()
    kept = [at for at in range(len(names)) if at not in moved.values()]
    translations = {each.language: each for each in table.translations}
    for code in sorted({code for code, _ in moved}):
        places = [moved.get((code, at)) for at in kept]
        rows = tuple(tuple("" if at is None else row[at] for at in places) for row in table.rows)
        translations[code] = replace(table.translation(code), rows=rows)
    return replace(
        table,
        columns=tuple(table.columns[at] for at in kept),
        rows=tuple(tuple(row[at] for at in kept) for row in table.rows),
        translations=tuple(translations.values()),
    )


def _split(name: str, kiosk: Kiosk) -> tuple[str, str]:
    """The "name" and "de" of "name_de", or of "Name (DE)" in a kiosk that has German too."""
    found = re.fullmatch(r"(.+?)(_| ?[(\[]|[ .-])([A-Za-z]{2,3})[)\]]?", name)
    default, *others = kiosk.settings.languages
    if not found or (code := found[3].lower()) == default:
        return name, ""
    # The columns of a language that was switched off must not turn into facts.
    is_translation = code in others or (found[2] == "_" and found[3] in BUILT_IN)
    return (found[1], code) if is_translation else (name, "")


def table_warnings(kiosk: Kiosk, tables: Sequence[Table]) -> list[str]:
    stems = {file.stem for file in table_files(kiosk)}
    warnings = [
        f"{file} is not read. Save it as .csv or .xlsx, or name a .toml file after its table."
        for file in _files(kiosk)
        if file.suffix.lower() not in _SUFFIXES
        and not (file.suffix == ".toml" and file.stem in stems)
    ]
    for table in tables:
        schedule = read_schedule(table.evened(), vocabulary(kiosk.settings.language))
        for warning in schedule.warnings if schedule else ():
            warnings.append(f'{kiosk.folder}, table "{table.name}": {warning}')
    return warnings


def _files(kiosk: Kiosk) -> list[Path]:
    """But for the hidden files and lock files that editors leave."""
    files = sorted((kiosk.folder / "tables").rglob("*"))
    return [file for file in files if file.is_file() and not file.name.startswith((".", "~"))]


def _of_tab(tab: Tab, name: str) -> Table:
    places = sorted(tab.header.cells)
    if places[0] and any(places[0] - 1 in line.cells for line in tab.lines):
        places.insert(0, places[0] - 1)  # The corner above the names is often left empty.
    if len(places) < 2:
        raise InputError(
            f"{tab.place} has one column. Put names in the first, and facts in the others."
        )
    rows = []
    for line in tab.lines:
        for cell in tab.named(line).values():
            if cell.fault:
                raise InputError(f"{tab.place}: {cell.fault}")
        if tab.separator and max(line.cells) > places[-1]:
            raise InputError(
                f"{tab.place}, row {line.number} has more cells than the header. "
                f'Name the last column, or put quotes around a cell that holds "{tab.separator}".'
            )
        rows.append(tuple(line.cells[at].text if at in line.cells else "" for at in places))
    titles = (tab.header.cells[at].text if at in tab.header.cells else "" for at in places)
    return Table(name, tuple(titles), tuple(rows))


def _read_wordings(file: Path, titles: Sequence[str], kiosk: Kiosk) -> dict[str, _Wording]:
    """By language, with the default first. Its entries are those with no ending such as "_de"."""
    entries: dict[str, dict[str, Any]] = {"": {}}
    for key, value in read_toml(file).items():
        if key == "columns" and isinstance(value, dict) and all(map(_is_table, value.values())):
            for title, column in value.items():
                entries[""].setdefault(key, {}).setdefault(title, {})
                for inner, text in column.items():
                    name, code = _split_key(inner, kiosk)
                    columns = entries.setdefault(code, {}).setdefault(key, {})
                    columns.setdefault(title, {})[name] = text
        else:
            name, code = _split_key(key, kiosk)
            entries.setdefault(code, {})[name] = value
    entries.pop(kiosk.settings.language, None)
    try:
        wordings = {code: msgspec.convert(each, _Wording) for code, each in entries.items()}
    except msgspec.ValidationError as error:
        raise InputError(f"{file}: {error}. docs/tables.md lists what it may hold.") from error
    if any(column.title for column in wordings[""].columns.values()):
        raise InputError(f'{file}: "title" is for a translated header. Name it as in "title_de".')
    for wording in wordings.values():
        _check_blanks(wording.say, titles, str(file))
        for title, column in wording.columns.items():
            _check_blanks(f"{{{title}}} {column.say}", titles, str(file))
    return wordings


def _split_key(key: str, kiosk: Kiosk) -> tuple[str, str]:
    """A translation is still one when its language has become the default."""
    name, _, code = key.rpartition("_")
    return (name, code) if code == kiosk.settings.language else _split(key, kiosk)


def _is_table(entry: object) -> bool:
    return isinstance(entry, dict)


def _wordings(wording: _Wording) -> tuple[Wording, ...]:
    return tuple(
        Wording(column, each.say, each.questions, each.unit, each.title)
        for column, each in wording.columns.items()
    )


def _check_blanks(template: str, titles: Sequence[str], place: str) -> None:
    for blank in BLANK.findall(template):
        if plain(blank) not in {"name", *map(plain, (*titles, *map(header_title, titles)))}:
            raise InputError(f'{place}: "{blank}" is no column. {nearest_hint(blank, titles)}')

"""Reads tests.csv into visits, each of one or more questions."""

from dataclasses import dataclass
from pathlib import Path

from avatar.errors import InputError
from avatar.kiosk.cells import Line
from avatar.kiosk.folder import Kiosk
from avatar.kiosk.table import Tab, read_table
from avatar.testing.wanted import Wanted, parse_wanted
from languages.packs import language_code

_FILES = ("tests.csv", "tests.tsv", "tests.xlsx")
_COLUMNS = ("question", "wanted")
_GOES_ON = ">"  # A spreadsheet would take a cell that begins with + or - for a formula.


@dataclass(frozen=True)
class Case:
    place: str
    question: str
    written: str  # The `wanted` cell.
    wanted: tuple[Wanted, ...]  # Any one will do. With none, it only leads up to the next.
    language: str = ""  # To speak it in. Empty if its words are to tell.


Visit = list[Case]


def tests_file(folder: Path) -> Path:
    files = [file for name in _FILES if (file := folder / name).is_file()]
    if not files:
        raise InputError(f"{folder} has no tests.csv. Make one with the columns question, wanted.")
    if files[1:]:
        raise InputError(f"{folder} has both {files[0].name} and {files[1].name}. Keep only one.")
    return files[0]


def read_visits(file: Path, kiosk: Kiosk) -> list[Visit]:
    visits: list[Visit] = []
    for tab in read_table(file, _COLUMNS, kiosk.settings.language, _singular).tabs:
        for name in _COLUMNS:
            if list(tab.columns.values()).count(name) > 1:
                raise InputError(f'{tab.place} has two "{name}" columns. Rename or delete one.')
        for line in tab.lines:
            place = f"{tab.place}, row {line.number}"
            typed, written = _texts(tab, line, place)
            question = typed.removeprefix(_GOES_ON).strip()
            if not (typed or written):  # A note in a column of the operator's own.
                continue
            if not question:
                raise InputError(f"{place} has no question. Fill one in, or delete the row.")
            if len(question) > (limit := kiosk.settings.limits.text_chars):
                raise InputError(f"{place}: the question is over {limit} characters. Shorten it.")
            if not typed.startswith(_GOES_ON):
                visits.append([])
            elif not visits:
                raise InputError(f'{place} has no question above it to follow. Delete its ">".')
            language = _language(tab, line, place, kiosk.settings.languages)
            wanted = parse_wanted(written, place)
            visits[-1].append(Case(place, question, written, wanted, language))
    if not visits:
        raise InputError(f"{file} has no questions. Add a row under the header.")
    for *_, last in visits:
        if not last.wanted:
            raise InputError(f'{last.place}: "wanted" is empty. Write an id, or none.')
    return visits


def _singular(columns: dict[int, str]) -> dict[int, str]:
    return {at: "question" if name == "questions" else name for at, name in columns.items()}


def _language(tab: Tab, line: Line, place: str, languages: tuple[str, ...]) -> str:
    """In a kiosk of one language, a column of that name is the operator's own."""
    cell = tab.named(line).get("language") if languages[1:] else None
    code = language_code(cell.text.strip()) if cell else ""
    if code and code not in languages:
        cure = f"Write one of {', '.join(languages)}, or leave it empty."
        raise InputError(f'{place}: the kiosk has no language "{code}". {cure}')
    return code


def _texts(tab: Tab, line: Line, place: str) -> list[str]:
    if tab.separator and max(line.cells) > max(tab.columns):
        cure = f'Put quotes around a cell that holds "{tab.separator}".'
        raise InputError(f"{place} has more cells than the header. {cure}")
    cells = [tab.named(line).get(name) for name in _COLUMNS]
    for cell in cells:
        if cell and cell.fault:
            raise InputError(f"{place}: {cell.fault}")
    return [" ".join(cell.text.split()) if cell else "" for cell in cells]

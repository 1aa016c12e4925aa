"""Reads answers.csv or answers.xlsx into rows, and says what is wrong with any of them."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from difflib import get_close_matches
from pathlib import Path

from agents.nlp.content import Row
from avatar.errors import InputError
from avatar.kiosk.cells import Cell
from avatar.kiosk.folder import nearest_hint
from avatar.kiosk.spills import find_spill
from avatar.kiosk.table import Tab, read_table
from bus.events import Card

REQUIRED = ("id", "questions", "answer")
OPTIONAL = (
    "title", "keywords", "card_text", "picture", "qr", "cards", "choices", "yes", "no",
    "expression", "urgent", "valid_from", "valid_until",
)  # fmt: skip
_DATES = ("valid_from", "valid_until")
_MARKED = ("yes", "y", "true", "x", "1", "oui", "ja", "sí", "si", "vrai", "wahr", "verdadero")
_UNMARKED = ("", "-", "no", "n", "false", "0", "non", "nein", "faux", "falsch", "falso")
_MAX_ANSWER_CHARS = 5000  # Five minutes of speech.
_MAX_QR_BYTES = 1000  # A denser code cannot be scanned from a screen.
_DATE_FORMATS = (
    "%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y",
    "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y", "%d %b %y",
)  # fmt: skip


@dataclass(frozen=True)
class Sheet:
    rows: dict[int, Row]  # The sound ones, by their number, which runs on through the worksheets.
    places: dict[str, str]  # Of rows, by id.
    faults: tuple[str, ...]
    warnings: tuple[str, ...]


class _RowFault(Exception):
    pass


def read_sheet(folder: Path, language: str = "en") -> Sheet:
    """Raises `InputError` only if there is no table to read. Faults in rows are collected."""
    file, *others = sheet_files(folder)
    if others:
        raise InputError(f"{folder} has both answers.csv and answers.xlsx. Keep only one.")
    table = read_table(file, REQUIRED, language)
    if not any(tab.lines for tab in table.tabs):
        raise InputError(f"{file} has no answers. Add a row under the header.")
    rows: dict[int, Row] = {}
    places: dict[str, str] = {}
    faults, warnings = [], [*table.warnings]
    for tab in table.tabs:
        warnings += _review_header(tab)
        earlier_rows = max(rows, default=0)
        for line in tab.lines:
            place = f"{tab.place}, row {line.number}"
            try:
                if spill := find_spill(tab, line):
                    if spill.is_certain:
                        raise _RowFault(spill.message)
                    warnings.append(f"{place}: {spill.message}")
                row = _row(_texts(tab.named(line)), folder)
                if row.id in places:
                    first = places[row.id].removeprefix(f"{file}, ")
                    raise _RowFault(f'the id "{row.id}" is a duplicate of {first}. Rename one.')
                rows[earlier_rows + line.number], places[row.id] = row, place
            except _RowFault as fault:
                faults.append(f"{place}: {fault}")
    return Sheet(rows, places, (*faults, *_unreachable(rows.values(), places)), tuple(warnings))


def link_faults(sheet: Sheet, skills: Collection[str]) -> Iterator[str]:
    """What can be found wrong only once the ids of the skills are known."""
    known = {*(row.id for row in sheet.rows.values()), *skills}
    for row in sheet.rows.values():
        if row.id in skills:
            yield f'{sheet.places[row.id]}: "{row.id}" is also the name of a skill. Rename one.'
        for link in row.links:
            if link not in known:
                hint = nearest_hint(link, sorted(known))
                yield f'{sheet.places[row.id]}: "{link}" is no row or skill. {hint}'


def sheet_files(folder: Path) -> list[Path]:
    files = [file for name in ("answers.csv", "answers.xlsx") if (file := folder / name).is_file()]
    if not files:
        raise InputError(f"{folder} has no answers.csv. Make a kiosk with `avatar init`.")
    return files


def _texts(cells: dict[str, Cell]) -> dict[str, str]:
    texts = dict.fromkeys((*REQUIRED, *OPTIONAL), "")
    for name, cell in cells.items():
        if name in texts:
            if cell.fault:
                raise _RowFault(cell.fault)
            # As it is shown, a date may lack its year, or leave day and month in doubt.
            texts[name] = cell.day.isoformat() if cell.day and name in _DATES else cell.text
    return texts


def _row(cells: dict[str, str], folder: Path) -> Row:
    name, answer = cells["id"], " ".join(cells["answer"].split())
    if not name:
        raise _RowFault('it has no id. Fill in the "id" column or delete the row.')
    if not answer:
        raise _RowFault(f'"{name}" has no answer. Fill in the "answer" column or delete the row.')
    if len(answer) > _MAX_ANSWER_CHARS:
        raise _RowFault(f'"{name}" is over {_MAX_ANSWER_CHARS} characters. Shorten its answer.')
    row = Row(
        name,
        _items(cells["questions"]),
        answer,
        title=cells["title"],
        keywords=_items(cells["keywords"], ",;"),
        card=_card(cells, folder),
        cards=_items(cells["cards"], ",;"),
        choices=_items(cells["choices"], ",;"),
        yes=cells["yes"],
        no=cells["no"],
        expression=cells["expression"].lower(),
        urgent=_is_marked(cells["urgent"]),
        valid_from=_date(cells["valid_from"]) or date.min,
        valid_until=_date(cells["valid_until"]) or date.max,
    )
    if row.valid_from > row.valid_until:
        raise _RowFault(f'"{name}" ends before it begins. Correct "valid_from" or "valid_until".')
    if row.choices and (row.yes or row.no):
        raise _RowFault(f'"{name}" asks two questions. Fill in "choices", or "yes" and "no".')
    return row


def _items(cell: str, more_separators: str = "") -> tuple[str, ...]:
    items = (" ".join(item.split()) for item in re.split(f"[|\r\n{more_separators}]", cell))
    return tuple(dict.fromkeys(filter(None, items)))


def _is_marked(cell: str) -> bool:
    if cell.lower() not in (*_MARKED, *_UNMARKED):
        raise _RowFault(f'"urgent" is "{cell}". Write yes, or leave it empty.')
    return cell.lower() in _MARKED


def _card(cells: dict[str, str], folder: Path) -> Card | None:
    text, picture, qr = cells["card_text"], cells["picture"].replace("\\", "/"), cells["qr"]
    picture = picture.removeprefix("pictures/")
    if picture:
        pictures = (folder / "pictures").resolve()
        file = (pictures / picture).resolve()
        if not (file.is_relative_to(pictures) and file.is_file()):
            raise _RowFault(f'the picture "{picture}" is not in {pictures}. Put it there.')
    if len(qr.encode()) > _MAX_QR_BYTES:
        raise _RowFault(f'"qr" is over {_MAX_QR_BYTES} bytes. Use a shorter address.')
    if not (text or picture or qr):
        return None
    return Card(id=cells["id"], title=cells["title"], text=text, picture=picture, qr=qr)


def _date(cell: str) -> date | None:
    if not cell:
        return None
    words = re.sub(r"[ T]\d\d?:\d\d.*$|(?<=\d)(st|nd|rd|th)\b", "", cell)
    words = " ".join(re.findall(r"\w+", words))
    readings = set()
    for form in _DATE_FORMATS:
        with suppress(ValueError):
            readings.add(datetime.strptime(words, form).date())
    if len(readings) != 1:
        cause = "could be day first or month first" if readings else "is not a date"
        raise _RowFault(f'"{cell}" {cause}. Write it as year-month-day, like 2027-03-31.')
    return readings.pop()


def _unreachable(rows: Collection[Row], places: dict[str, str]) -> Iterator[str]:
    linked = {link for row in rows for link in row.links}
    for row in rows:
        if not (row.questions or row.keywords or row.id in linked):
            yield (
                f'{places[row.id]}: "{row.id}" has no questions. '
                'Fill in the "questions" column or delete the row.'
            )


def _review_header(tab: Tab) -> Iterator[str]:
    """Other columns are the operator's own notes, unless they look like one of ours."""
    names = list(tab.columns.values())
    for name in (*REQUIRED, *OPTIONAL):
        if names.count(name) > 1:
            raise InputError(f'{tab.place} has two "{name}" columns. Rename or delete one.')
    unused = [name for name in OPTIONAL if name not in names]
    for name in names:
        if name not in (*REQUIRED, *OPTIONAL) and (near := get_close_matches(name, unused, 1, 0.7)):
            yield f'{tab.place}: the column "{name}" is not read. Did you mean "{near[0]}"?'

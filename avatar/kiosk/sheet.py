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
from avatar.kiosk.folder import nearest_hint
from avatar.kiosk.table import Table, read_table
from bus.events import Card

REQUIRED = ("id", "questions", "answer")
OPTIONAL = (
    "title", "keywords", "card_text", "picture", "qr", "cards", "choices", "yes", "no",
    "expression", "urgent", "valid_from", "valid_until",
)  # fmt: skip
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
    file: Path
    rows: dict[int, Row]  # The sound ones, by their number in the file.
    faults: tuple[str, ...]
    warnings: tuple[str, ...]

    def place(self, number: int) -> str:
        return f"{self.file}, row {number}"


class _RowFault(Exception):
    pass


def read_sheet(folder: Path) -> Sheet:
    """Raises `InputError` only if there is no table to read. Faults in rows are collected."""
    file, *others = sheet_files(folder)
    if others:
        raise InputError(f"{folder} has both answers.csv and answers.xlsx. Keep only one.")
    table = read_table(file, REQUIRED)
    for name in (*REQUIRED, *OPTIONAL):
        if table.columns.count(name) > 1:
            raise InputError(f'{file} has two "{name}" columns. Rename or delete one.')
    if not table.rows:
        raise InputError(f"{file} has no answers. Add a row under the header.")
    rows, faults = {}, []
    numbers: dict[str, int] = {}
    for number, cells in table.rows.items():
        try:
            row = _row(_named(cells, table), folder)
            if (first := numbers.setdefault(row.id, number)) != number:
                raise _RowFault(f'the id "{row.id}" is a duplicate of row {first}. Rename one.')
            rows[number] = row
        except _RowFault as fault:
            faults.append(f"{file}, row {number}: {fault}")
    return Sheet(file, rows, (*faults, *_unreachable(file, rows)), (*_misspelt(file, table),))


def link_faults(sheet: Sheet, skills: Collection[str]) -> Iterator[str]:
    """What can be found wrong only once the ids of the skills are known."""
    known = {*(row.id for row in sheet.rows.values()), *skills}
    for number, row in sheet.rows.items():
        if row.id in skills:
            yield f'{sheet.place(number)}: "{row.id}" is also the name of a skill. Rename one.'
        for link in row.links:
            if link not in known:
                hint = nearest_hint(link, sorted(known))
                yield f'{sheet.place(number)}: "{link}" is no row or skill. {hint}'


def sheet_files(folder: Path) -> list[Path]:
    files = [file for name in ("answers.csv", "answers.xlsx") if (file := folder / name).is_file()]
    if not files:
        raise InputError(f"{folder} has no answers.csv. Make a kiosk with `avatar init`.")
    return files


def _named(cells: list[str], table: Table) -> dict[str, str]:
    if any(cells[len(table.columns) :]):
        raise _RowFault("it has more cells than the header. Put quotes round text with a comma.")
    return dict.fromkeys((*REQUIRED, *OPTIONAL), "") | dict(zip(table.columns, cells, strict=False))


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
    pictures = (folder / "pictures").resolve()
    file = (pictures / picture).resolve()
    if picture and not (file.is_relative_to(pictures) and file.is_file()):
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


def _unreachable(file: Path, rows: dict[int, Row]) -> Iterator[str]:
    linked = {link for row in rows.values() for link in row.links}
    for number, row in rows.items():
        if not (row.questions or row.keywords or row.id in linked):
            yield (
                f'{file}, row {number}: "{row.id}" has no questions. '
                'Fill in the "questions" column or delete the row.'
            )


def _misspelt(file: Path, table: Table) -> Iterator[str]:
    """Other columns are the operator's own notes, unless they look like one of ours."""
    unused = [name for name in OPTIONAL if name not in table.columns]
    for name in table.columns:
        if name not in (*REQUIRED, *OPTIONAL) and (near := get_close_matches(name, unused, 1, 0.7)):
            yield f'{file}: the column "{name}" is not read. Did you mean "{near[0]}"?'

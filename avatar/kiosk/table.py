"""Reads a CSV, TSV or Excel file, as spreadsheets and people save it, into rows of named cells."""

import csv
import io
import re
from collections import deque
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path

from avatar.errors import InputError
from avatar.kiosk.cells import Cell, Line, cell_name, text_cell

MAX_FILE_BYTES = 20 * 2**20
_MAX_ROWS = 50_000
_TITLE_ROWS = 30  # How many filled rows down the header is looked for.
_SEPARATORS = ",;\t|"

Rename = Callable[[dict[int, str]], dict[int, str]]


class NoHeader(InputError):
    pass


@dataclass(frozen=True)
class Tab:
    """One worksheet, or the whole of a CSV file."""

    file: Path
    name: str  # A worksheet's.
    separator: str  # A CSV file's.
    header: Line
    columns: dict[int, str]  # In lower case, with underscores for spaces and hyphens.
    lines: list[Line]  # Those under the header. None is empty.

    @property
    def place(self) -> str:
        return f'{self.file}, sheet "{self.name}"' if self.name else str(self.file)

    def named(self, line: Line) -> dict[str, Cell]:
        """The row's filled cells, by column. A cell's fault begins with its name."""
        return {
            self.columns[at]: cell._replace(fault=f"cell {cell_name(at, line.number)} {cell.fault}")
            if cell.fault
            else cell
            for at, cell in line.cells.items()
            if at in self.columns
        }


@dataclass(frozen=True)
class Table:
    tabs: tuple[Tab, ...]
    warnings: tuple[str, ...]


def read_table(
    file: Path, required: Collection[str], language: str = "en", rename: Rename = dict
) -> Table:
    """The header is the first row that has the `required` columns, once `rename` has named them.

    With none required, it is the first with several cells. A workbook's numbers and dates are
    written as in `language`.
    """
    try:
        if file.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{file} is over {MAX_FILE_BYTES >> 20} MB. Remove some rows.")
        if file.suffix.lower() == ".xlsx":
            return _of_workbook(file, required, language, rename)
        return _of_csv(file, required, rename)
    except OSError as error:
        raise InputError(f"{file} cannot be read ({error.strerror}). Save it again.") from error


def read_text(file: Path) -> str:
    try:
        text = file.read_text("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:  # UTF-16 with no byte-order mark decodes, with these between the letters.
        cure = 'as "CSV UTF-8"' if file.suffix == ".csv" else "with the encoding UTF-8"
        raise InputError(f"{file} is not UTF-8. Save it again {cure}.")
    return text


def _of_workbook(file: Path, required: Collection[str], language: str, rename: Rename) -> Table:
    from avatar.kiosk.workbook import worksheets

    tabs: list[Tab] = []
    warnings, nearest = [], list(required)
    for name, lines in worksheets(file, language):
        header, missing, lines = _header(lines, required, rename)
        if header and not missing:
            room = _MAX_ROWS - sum(len(tab.lines) for tab in tabs)
            tabs.append(
                Tab(file, name, "", header, rename(header_names(header)), _rest(file, lines, room))
            )
        elif header:
            nearest = min(nearest, missing, key=len)
            place = f'{file}, sheet "{name}" is not read, as it'
            warnings.append(f"{_headless(place, missing, required)} Or hide that sheet.")
    if not tabs:
        raise NoHeader(f"{_headless(file, nearest, required)} Hidden sheets are not read.")
    return Table(tuple(tabs), tuple(warnings))


def _of_csv(file: Path, required: Collection[str], rename: Rename) -> Table:
    """The file is read with each separator in turn: the right one shows the header."""
    text, nearest = io.StringIO(read_text(file)).readlines(), list(required)
    separators = "\t,;|" if file.suffix.lower() == ".tsv" else _SEPARATORS
    if not required:
        separators = max(separators, key=lambda each: _regularity(file, text, each))
    for separator in separators:
        lines = _csv_lines(file, text, separator)
        with suppress(_StrayQuote):  # Read with the wrong separator, sound quotes look stray.
            header, missing, lines = _header(lines, required, rename)
            if header and not missing:
                break
            nearest = min(nearest, missing, key=len)
    else:
        raise NoHeader(_headless(file, nearest, required))
    tab = Tab(
        file, "", separator, header, rename(header_names(header)), _rest(file, lines, _MAX_ROWS)
    )
    return Table((tab,), ())


def _regularity(file: Path, text: list[str], separator: str) -> tuple[int, int]:
    """How many of the first rows fit under the header, and how wide it is."""
    with suppress(_StrayQuote):
        header, _, lines = _header(_csv_lines(file, text, separator), (), dict)
        if header and len(header.cells) > 1:
            width = max(header.cells)
            return sum(0 < max(line.cells) <= width for line in islice(lines, _TITLE_ROWS)), width
    return 0, 0


def _header(
    lines: Iterator[Line], required: Collection[str], rename: Rename
) -> tuple[Line | None, list[str], Iterator[Line]]:
    """The header, or else some other row and the fewest columns that any lacks. Then the rest."""
    passed, missing = [], list(required)
    for line in islice(lines, _TITLE_ROWS):
        names = rename(header_names(line)).values()
        missing = min(missing, [name for name in required if name not in names], key=len)
        if not missing and (required or len(line.cells) > 1):
            return line, missing, lines
        passed.append(line)
    return next(iter(passed), None), missing, chain(passed[1:], lines)


def header_names(header: Line) -> dict[int, str]:
    return {at: re.sub(r"[\s-]+", "_", cell.text.lower()) for at, cell in header.cells.items()}


def _headless(place: object, missing: list[str], required: Collection[str]) -> str:
    if not missing:
        return f"{place} is empty. Give it a header row."
    return f'{place} has no "{missing[0]}" column. Give it a header row with {", ".join(required)}.'


def _rest(file: Path, lines: Iterator[Line], room: int) -> list[Line]:
    rest = list(islice(lines, room + 1))
    if len(rest) > room:
        raise InputError(f"{file} has over {_MAX_ROWS} rows. Remove some.")
    return rest


class _StrayQuote(InputError):
    pass


def _csv_lines(file: Path, text: list[str], separator: str) -> Iterator[Line]:
    read = partial(csv.reader, delimiter=separator, skipinitialspace=True)
    if file.suffix.lower() == ".tsv" and separator == "\t":
        try:
            deque(read(text, strict=True), maxlen=0)
        except csv.Error:  # Many programs write TSV with no quoting, so its quotes are text.
            read = partial(read, quoting=csv.QUOTE_NONE)
    reader, number, first = read(text), 1, 0
    try:
        for record in reader:
            typed = text[first : reader.line_num]
            if any("\n" in cell for cell in record):  # An open quote swallows the rows after it.
                next(read(typed, strict=True))
            filled = ((at, word) for at, cell in enumerate(record) if (word := cell.strip()))
            if cells := {at: text_cell(word) for at, word in filled}:
                yield Line(number, cells, "".join(typed).rstrip("\n"))
            number, first = number + 1, reader.line_num
    except csv.Error as error:
        raise _StrayQuote(f"{file}, row {number}: {error}. Look for a stray quote.") from error

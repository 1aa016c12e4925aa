"""Reads a CSV or Excel file, as spreadsheets and people save it, into rows of named cells."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, time
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from avatar.errors import InputError

MAX_FILE_BYTES = 20 * 2**20
_MAX_ROWS = 50_000
_TITLE_ROWS = 30  # How far down the header is looked for.
_SEPARATORS = ",;\t|"


@dataclass(frozen=True)
class Table:
    columns: tuple[str, ...]
    rows: dict[int, list[str]]  # By the number that a spreadsheet shows. No row is empty.


def read_table(file: Path, required: Collection[str]) -> Table:
    """Column names come back in lower case, with underscores for spaces and hyphens."""
    try:
        if file.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{file} is over {MAX_FILE_BYTES >> 20} MB. Remove some rows.")
        missing = list(required)
        for reading in _worksheets(file) if file.suffix == ".xlsx" else _separations(file):
            rows = enumerate(reading, 1)
            for _, cells in _first_rows(rows):
                columns = tuple(re.sub(r"[\s-]+", "_", cell.strip().lower()) for cell in cells)
                missing = min(missing, [name for name in required if name not in columns], key=len)
                if not missing:
                    return Table(columns, _filled(file, rows))
    except OSError as error:
        raise InputError(f"{file} cannot be read ({error.strerror}). Save it again.") from error
    raise InputError(
        f'{file} has no "{missing[0]}" column. Give it a header row with {", ".join(required)}.'
    )


def _first_rows(rows: Iterator[tuple[int, list[str]]]) -> Iterator[tuple[int, list[str]]]:
    with suppress(InputError):  # Read with the wrong separator, sound quotes look stray.
        for _ in range(_TITLE_ROWS):
            if row := next(rows, None):
                yield row


def read_text(file: Path) -> str:
    try:
        text = file.read_text("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:  # UTF-16 with no byte-order mark decodes, with these between the letters.
        cure = 'as "CSV UTF-8"' if file.suffix == ".csv" else "with the encoding UTF-8"
        raise InputError(f"{file} is not UTF-8. Save it again {cure}.")
    return text


def _filled(file: Path, rows: Iterable[tuple[int, Sequence[str]]]) -> dict[int, list[str]]:
    filled = {}
    for number, cells in rows:
        if any(stripped := [cell.strip() for cell in cells]):
            filled[number] = stripped
        if len(filled) > _MAX_ROWS:
            raise InputError(f"{file} has over {_MAX_ROWS} rows. Remove some.")
    return filled


def _separations(file: Path) -> Iterator[Iterator[list[str]]]:
    """The file read with each separator in turn: the right one shows the header."""
    text = read_text(file)
    return (_records(file, text, separator) for separator in _SEPARATORS)


def _records(file: Path, text: str, separator: str) -> Iterator[list[str]]:
    lines = io.StringIO(text).readlines()
    read = partial(csv.reader, delimiter=separator, skipinitialspace=True)
    reader, number, first_line = read(lines), 1, 0
    try:
        for record in reader:
            if any("\n" in cell for cell in record):  # An open quote swallows the rows after it.
                next(read(lines[first_line : reader.line_num], strict=True))
            yield record
            number, first_line = number + 1, reader.line_num
    except csv.Error as error:
        raise InputError(f"{file}, row {number}: {error}. Look for a stray quote.") from error


def _worksheets(file: Path) -> list[list[list[str]]]:
    import openpyxl

    try:
        # From memory, because a workbook read lazily keeps its file open, and Excel could not save.
        book = openpyxl.load_workbook(io.BytesIO(file.read_bytes()), read_only=True, data_only=True)
        sheets = [islice(sheet.values, _TITLE_ROWS + _MAX_ROWS + 1) for sheet in book.worksheets]
        return [[[_shown(cell) for cell in row] for row in rows] for rows in sheets]
    except Exception as error:  # From zipfile, the XML parser or openpyxl itself.
        raise InputError(f"{file} is not an Excel workbook ({error}). Save it again.") from error


def _shown(cell: Any) -> str:
    if isinstance(cell, datetime):
        return cell.date().isoformat()
    if isinstance(cell, time):
        return cell.isoformat("minutes")
    return "" if cell is None else str(cell)

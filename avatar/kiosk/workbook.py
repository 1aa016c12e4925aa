"""Reads the visible worksheets of an Excel workbook, with each cell as it is shown.

openpyxl's public rows trust the size that a worksheet claims, fill it with empty cells, and give
either a formula or its result. So its parser is used directly, which visits only what is stored.
"""

import io
import warnings
import zipfile
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime, timedelta
from functools import cache
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import openpyxl
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.utils.datetime import from_excel, to_excel
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from avatar.errors import InputError
from avatar.kiosk.cells import Cell, Line, error_cell, text_cell
from avatar.kiosk.number_formats import is_moment, shown_moment, shown_number, shown_text

_MAX_UNPACKED_BYTES = 200 * 2**20
_SMALL_BYTES = 5 * 2**20  # Up to this, a workbook may unpack to any multiple of its size.
_MAX_PACKING = 100  # Real worksheets unpack to between 5 and 30 times their size.
_NO_RESULT = Cell(
    "=", "holds a formula with no stored result. Open the file in a spreadsheet and save it."
)


class _Parser(WorkSheetParser):  # type: ignore[misc]
    def parse_cell(self, element: Element) -> dict[str, Any]:
        cell: dict[str, Any] = super().parse_cell(element)
        is_empty_text = element.get("t") == "str"
        if cell["value"] is None and not is_empty_text and element.find(FORMULA_TAG) is not None:
            cell["value"] = _NO_RESULT
        return cell


def worksheets(file: Path, language: str) -> Iterator[tuple[str, Iterator[Line]]]:
    """By name. Merged cells are filled in once a worksheet's last line has been taken."""
    data = file.read_bytes()  # A workbook read lazily keeps its file open, and Excel cannot save.
    with _reading(file), warnings.catch_warnings(action="ignore"):  # Of styles and extensions.
        unpacked = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist())
        if unpacked > min(_MAX_UNPACKED_BYTES, max(_SMALL_BYTES, _MAX_PACKING * len(data))):
            raise InputError(
                f"{file} unpacks to {unpacked >> 20} MB, which is too much. "
                "Copy the filled cells into a new workbook."
            )
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, keep_links=False)
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible":
            yield sheet.title, _lines(file, sheet, language)


@contextmanager
def _reading(file: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # From zipfile, the XML parser or openpyxl itself.
        raise InputError(f"{file} is not an Excel workbook ({error}). Save it again.") from error


def _lines(file: Path, sheet: Any, language: str) -> Iterator[Line]:
    @cache
    def code(style: int) -> str:
        return str(ReadOnlyCell(sheet, 1, 1, None, style_id=style or 0).number_format)

    lines = []
    with _reading(file), sheet._get_source() as source:
        parser = _Parser(source, sheet._shared_strings, data_only=True)
        parser.parse_extensions = lambda element: None  # It only warns that they cannot be saved.
        for number, stored in parser.parse():
            parser.row_dimensions.clear()
            cells = {
                each["column"] - 1: cell
                for each in stored
                if each["value"] is not None
                and (cell := _cell(each, code(each["style_id"]), sheet.parent.epoch, language)).text
            }
            if cells:
                lines.append(Line(number, cells))
                yield lines[-1]
        _fill_merged(lines, parser.merged_cells.mergeCell if parser.merged_cells else ())


def _cell(stored: dict[str, Any], code: str, epoch: datetime, language: str) -> Cell:
    value = stored["value"]
    if isinstance(value, Cell):
        return value
    if stored["data_type"] == "e":
        return error_cell(value)
    if isinstance(value, str):
        return text_cell(shown_text(value, code).strip())
    if isinstance(value, bool):
        return Cell(str(value).upper())
    if stored["data_type"] == "d":
        value, code = to_excel(value, epoch), code if is_moment(code) else "yyyy-mm-dd"
    if not is_moment(code):
        return Cell(shown_number(value, code, language).strip())
    if not 0 <= value < to_excel(date.max, epoch) + 1:
        return Cell("#####", "is formatted as a date, but is none. Correct it or its format.")
    moment = from_excel(value, epoch)
    if not isinstance(moment, datetime):  # A time of day alone.
        return Cell(shown_moment(epoch + timedelta(value), value, code, language).strip())
    return Cell(shown_moment(moment, value, code, language).strip(), day=moment.date())


def _fill_merged(lines: list[Line], ranges: Sequence[Any]) -> None:
    """A cell that spans several rows is seen in each of them."""
    numbers = [line.number for line in lines]
    for span in ranges:
        first, column = bisect_left(numbers, span.min_row), span.min_col - 1
        if numbers[first : first + 1] == [span.min_row] and column in lines[first].cells:
            for line in lines[first + 1 : bisect_right(numbers, span.max_row)]:
                line.cells[column] = lines[first].cells[column]

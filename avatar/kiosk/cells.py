"""A file's rows before their header is known, whether it is a workbook or a CSV file."""

import re
from datetime import date
from typing import NamedTuple

# As Excel writes them in the four languages, and LibreOffice.
_ERROR = re.compile(
    r"#(N/A|NV|N/D|GETTING_DATA|#{2,})|Err:\d{3}|#[¡¿]?(DIV/0|REF|NULL?|NULO|NUM|NAME|NOM|NOMBRE|"
    r"VALUE|VALEUR|VALOR|WERT|BEZUG|ZAHL|SPILL|CALC|ERROR|FIELD|BLOCKED|UNKNOWN)[!?]"
)
_FORMULA = re.compile(r"=(\$?[A-Z]{1,3}\$?\d|[\w.]+[(!]|['\"(\d])")


class Cell(NamedTuple):
    text: str
    fault: str = ""  # The cause and the cure, to follow the cell's name.
    day: date | None = None  # If a workbook stores it as a date.


class Line(NamedTuple):
    number: int  # As a spreadsheet shows it.
    cells: dict[int, Cell]  # By column, from 0. None is empty.
    typed: str = ""  # The row as a CSV file has it.


def text_cell(text: str) -> Cell:
    if _ERROR.fullmatch(text):
        return error_cell(text)
    if _FORMULA.match(text):
        return Cell(text, f"holds the formula {text[:40]}, not its result. Type the text itself.")
    return Cell(text)


def error_cell(text: str) -> Cell:
    return Cell(text, f"shows the error {text}. Correct its formula, or type the text itself.")


def cell_name(column: int, row: int) -> str:
    letters = ""
    while column >= 0:
        column, letter = divmod(column, 26)
        letters, column = chr(ord("A") + letter) + letters, column - 1
    return f"{letters}{row}"

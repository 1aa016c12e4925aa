"""Finds text that an unquoted comma has cut, so that its rest spills into the next columns.

Such a row is valid CSV. It is known by how people type: a comma in a sentence has a space after
it, where the row's separators have none, and the sentence ends in a later cell.
"""

import re
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from avatar.kiosk.cells import Line
from avatar.kiosk.table import Tab

_NAMES = {",": "comma", ";": "semicolon", "|": "bar"}
_STOP = re.compile(r"[.!?…][\"'”»)]*$")
_ABBREVIATION = re.compile(r"(\.\w|\betc)\.$")
_REST_OF_FIGURE = re.compile(r"\d{2,3}\b(?![-/:]\d|\.\d\d?\.)")  # Of 1,200 or 12,50. Not a date.
_LABELS = ("title", "keywords")  # Columns that hold no sentence.


class Spill(NamedTuple):
    message: str
    is_certain: bool = True


class _Field(NamedTuple):
    text: str
    is_spaced: bool
    is_quoted: bool


def find_spill(tab: Tab, line: Line, *, is_import: bool) -> Spill | None:
    if not tab.separator:
        return None
    header, fields = _header(tab.header.typed, tab.separator), _fields(line.typed, tab.separator)
    name = _NAMES.get(tab.separator, "tab")
    cure = f'Put straight quotes (") round text with a {name}.'
    if max(line.cells) >= len(header):
        return Spill(f"it has more cells than the header. {cure}")
    answer = next(at for at, column in tab.columns.items() if column == "answer")
    if is_import and (name == "tab" or answer + 1 == len(fields) == len(header)):
        return None  # Nothing has spilt, and exports do leave spaces before a cell.
    doubt = None
    for at, field in enumerate(fields[:-1]):
        column = tab.columns.get(at, "")
        if field.is_quoted or not (field.text and fields[at + 1].text):
            continue
        if column == "id" or (is_import and not column) or (at > answer and column != "card_text"):
            continue
        is_padded = all(each.is_spaced for each in fields[1 : at + 1] or header[1:])
        rest = [each.text for each in takewhile(lambda each: each.text, fields[at + 1 :])]
        cut = f'the "{column}" cell at "{field.text[-30:]}", before "{rest[0][:30]}". {cure}'
        is_stray = fields[at + 1].is_spaced and not is_padded
        if is_stray and not _is_whole(field.text, rest[0], is_answer=at == answer):
            return Spill(f"a {name} ends {cut}")
        if fields[at + 1].is_quoted or _STOP.search(field.text) or tab.separator == "\t":
            continue
        if at != answer:
            if is_padded and column == "questions" and rest[0].endswith("?"):
                doubt = doubt or Spill(f"a {name} may have ended {cut}", rest[0][0].islower())
            continue
        is_figure = field.text[-1].isdigit() and _REST_OF_FIGURE.match(rest[0])
        if (is_figure and name == "comma") or _goes_on(rest, tab.columns.get(at + 1, "")):
            return Spill(f"a {name} ends {cut} If it is whole, end it with a full stop.")
        if is_padded or len(fields) > len(header):
            doubt = doubt or Spill(f"a {name} may have ended {cut}", is_certain=False)
    return doubt


def _is_whole(text: str, following: str, *, is_answer: bool) -> bool:
    """Whether the space after it is only a slip."""
    if not _STOP.search(text) or _ABBREVIATION.search(text) or following[0].islower():
        return False
    return not (is_answer and _STOP.search(following))


def _goes_on(rest: list[str], column: str) -> bool:
    """Whether the cells after an unfinished answer read as the end of its sentence."""
    if column in _LABELS and rest[0].endswith((".", "!")):
        return True
    is_wordy = rest[0][0].islower() and " " in rest[0]
    if column == "keywords" or not rest[0][0].islower():
        return False
    return (is_wordy and column == "title") or any(map(_STOP.search, rest[: 4 if is_wordy else 1]))


def _fields(typed: str, separator: str) -> list[_Field]:
    return [
        _Field((quoted + bare).strip(), bool(space), bool(quoted))
        for space, quoted, bare in _pattern(separator).findall(separator + typed)
    ]


_header = cache(_fields)


@cache
def _pattern(separator: str) -> re.Pattern[str]:
    return re.compile(rf'[{separator}]( *)((?:"[^"]*")*)([^{separator}]*)')

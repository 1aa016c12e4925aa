"""Changes one cell of a CSV or TSV file, or adds a row, and leaves every other byte as it is."""

import codecs
import re
from collections.abc import Mapping

from avatar.kiosk.cells import Line
from avatar.kiosk.table import Tab

_LINE_END = re.compile(r"\r\n|\r|\n")


def extend_cell(data: bytes, tab: Tab, line: Line, column: int, more: str) -> bytes:
    mark, text = _decoded(data)
    start, end = _span(text, tab, line)
    fields = _fields(text[start:end], tab)
    fields += [""] * (column + 1 - len(fields))
    more = more.replace("\n", _line_end(text[start:end], "\n"))
    space, body, trail = _parts(fields[column])
    if _is_quoted(body):
        body = body[:-1] + more.replace('"', '""') + '"'
    else:
        body = _field(body + more, tab, quoted=False)
    fields[column] = space + body + trail
    return mark + (text[:start] + tab.separator.join(fields) + text[end:]).encode()


def add_row(data: bytes, tab: Tab, cells: Mapping[int, str]) -> bytes:
    """Under the last filled row, and quoted as that one is."""
    mark, text = _decoded(data)
    last = tab.lines[-1] if tab.lines else tab.header
    start, end = _span(text, tab, last)
    above = [_is_quoted(field.strip()) for field in _fields(text[start:end], tab)]
    width = len(_fields(tab.header.typed, tab))
    fields = (_field(cells.get(at, ""), tab, quoted=all(above)) for at in range(width))
    row = _line_end(text[_span(text, tab, tab.header)[1] :], "\r\n") + tab.separator.join(fields)
    return mark + (text[:end] + row + text[end:]).encode()


def _decoded(data: bytes) -> tuple[bytes, str]:
    return codecs.BOM_UTF8 * data.startswith(codecs.BOM_UTF8), data.decode("utf-8-sig")


def _line_end(text: str, otherwise: str) -> str:
    return found[0] if (found := _LINE_END.search(text)) else otherwise


def _span(text: str, tab: Tab, line: Line) -> tuple[int, int]:
    """Where the row stands. The reader has made all line ends alike, so lines are compared."""
    ends = list(_LINE_END.finditer(text))
    starts = [0, *(end.end() for end in ends)]
    stops = [*(end.start() for end in ends), len(text)]
    typed = [text[start:stop] for start, stop in zip(starts, stops, strict=True)]
    at = 0
    # In a file with no header, the first row stands for it.
    for each in {each.number: each for each in (tab.header, *tab.lines)}.values():
        wanted = each.typed.split("\n")
        while typed[at : at + len(wanted)] != wanted:
            at = typed.index(wanted[0], at + 1)
        at += len(wanted)
        if each.number == line.number:
            return starts[at - len(wanted)], stops[at - 1]
    raise LookupError(line.number)


def _fields(row: str, tab: Tab) -> list[str]:
    """As they are typed, with their quotes and spaces."""
    return re.findall(rf'[{tab.separator}]( *(?:"[^"]*")*[^{tab.separator}]*)', tab.separator + row)


def _parts(field: str) -> tuple[str, str, str]:
    body = field.strip()
    space = field[: len(field) - len(field.lstrip())]
    return space, body, field[len(space) + len(body) :]


def _is_quoted(body: str) -> bool:
    return len(body) > 1 and body[0] == body[-1] == '"'


def _field(text: str, tab: Tab, *, quoted: bool) -> str:
    # Many programs read TSV with no quoting, and a quote inside a cell needs none.
    special = '^"|[\t\r\n]' if tab.separator == "\t" else f'["\r\n{tab.separator}]'
    return '"' + text.replace('"', '""') + '"' if quoted or re.search(special, text) else text

"""Changes one cell of a workbook, or adds a row.

Saving with openpyxl would drop charts, pictures and the results of formulas. So the one worksheet's
XML is edited, and every other part of the file is copied as it is.
"""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator, Mapping
from copy import deepcopy

from lxml import etree
from lxml.etree import _Element as Element

from avatar.errors import InputError
from avatar.kiosk.cells import Line, cell_name
from avatar.kiosk.table import Tab

_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_LAST_ROW = re.compile(r"(?<=[A-Z])\d+$")
_BY_HAND = "Make this change in your spreadsheet."


def extend_cell(data: bytes, tab: Tab, line: Line, column: int, more: str) -> bytes:
    book = _Book(data, tab)
    cell = book.cell(line.number, column)
    text = book.text_of(cell, line.cells[column].text if column in line.cells else "")
    last = [*text.iterfind("{*}t"), *text.iterfind("{*}r/{*}t")][-1]
    last.text = (last.text or "").rstrip() + _escaped(more)
    last.set(_SPACE, "preserve")
    _fill(cell, text)
    return book.saved()


def add_row(data: bytes, tab: Tab, cells: Mapping[int, str]) -> bytes:
    """Under the last filled row, and formatted as that one is."""
    book = _Book(data, tab)
    above = (tab.lines[-1] if tab.lines else tab.header).number
    styles = {cell.get("r"): cell.get("s") for cell in book.row(above)} if tab.lines else {}
    for column in sorted({*tab.columns, *cells}):
        style = styles.get(cell_name(column, above))
        if style or column in cells:
            cell = book.cell(above + 1, column)
            if style and not cell.get("s"):
                cell.set("s", style)
            if column in cells:
                _fill(cell, book.text_of(cell, _escaped(cells[column]), keep=False))
    book.grow(above)
    return book.saved()


class _Book:
    def __init__(self, data: bytes, tab: Tab) -> None:
        self._zip = zipfile.ZipFile(io.BytesIO(data))
        self._place = tab.place
        self._changed: dict[str, Element] = {}
        if any(name.startswith("_xmlsignatures/") for name in self._zip.namelist()):
            raise InputError(f"{tab.file} is signed, and an edit would void that. {_BY_HAND}")
        self._main = next(iter(self._linked("", "officeDocument").values()))
        sheets = self._read(self._main).iterfind("{*}sheets/{*}sheet")
        sheet = next(sheet for sheet in sheets if sheet.get("name") == tab.name)
        link = next(value for key, value in sheet.items() if key.endswith("}id"))
        self._name = self._linked(self._main, "worksheet")[link]
        self._sheet = self._changed[self._name] = self._read(self._name)
        self._rows = next(self._sheet.iterfind("{*}sheetData"))
        if any(not each.get("r") for each in self._rows.iter("{*}row", "{*}c")):
            raise InputError(f"{self._place} does not number its cells. Save it again in Excel.")
        for protection in self._sheet.iterfind("{*}sheetProtection"):
            if protection.get("sheet") in ("1", "true"):
                raise InputError(f"{tab.place} is protected. Unprotect it, and try again.")

    def row(self, number: int) -> Element:
        at = sum(int(row.attrib["r"]) < number for row in self._rows)
        return self._child(self._rows, at, "row", str(number))

    def cell(self, number: int, column: int) -> Element:
        row, name = self.row(number), cell_name(column, number)
        row.attrib.pop("spans", "")  # An optional hint, which a new cell would make wrong.
        names = [cell.attrib["r"] for cell in row.iterfind("{*}c")]
        at = sum((len(each), each) < (len(name), name) for each in names)
        return self._child(row, at, "c", name)

    def text_of(self, cell: Element, shown: str, *, keep: bool = True) -> Element:
        """A copy of the cell's text with its fonts, since other cells may share the original."""
        if cell.find("{*}f") is not None:
            raise InputError(f"{self._place}: cell {cell.get('r')} holds a formula. {_BY_HAND}")
        text, stored = self._new("is"), cell.find("{*}is")
        if cell.get("t") == "s":
            strings = self._read(next(iter(self._linked(self._main, "sharedStrings").values())))
            stored = strings.findall("{*}si")[int(cell.findtext("{*}v", "0"))]
        if keep and shown and stored is not None:
            text.extend(map(deepcopy, stored))
        else:
            text.append(self._new("t"))
            text[0].text = shown
        return text

    def grow(self, last: int) -> None:
        """Tables and filters that ended at row `last` take in the next."""
        for name in self._linked(self._name, "table").values():
            self._changed[name] = self._read(name)
        for part in self._changed.values():
            for each in part.iter("{*}dimension", "{*}autoFilter", "{*}table"):
                end = _LAST_ROW.search(ref := each.get("ref", ""))
                if end and int(end[0]) == last and ":" in ref:
                    if each.get("totalsRowCount", "0") != "0":
                        raise InputError(f"{self._place} ends in a row of totals. {_BY_HAND}")
                    each.set("ref", f"{ref[: end.start()]}{last + 1}")

    def saved(self) -> bytes:
        data = io.BytesIO()
        with zipfile.ZipFile(data, "w") as saved:
            for part in self._zip.infolist():
                if (root := self._changed.get(part.filename)) is None:
                    content = self._zip.read(part)
                else:
                    content = etree.tostring(root, encoding="UTF-8", standalone=True)
                saved.writestr(deepcopy(part), content)
        return data.getvalue()

    def _child(self, parent: Element, at: int, tag: str, name: str) -> Element:
        if at == len(parent) or parent[at].get("r") != name:
            parent.insert(at, self._new(tag))
            parent[at].set("r", name)
        return parent[at]

    def _new(self, tag: str) -> Element:
        return self._sheet.makeelement(etree.QName(etree.QName(self._sheet).namespace, tag))

    def _read(self, name: str) -> Element:
        return etree.fromstring(self._zip.read(name), etree.XMLParser(resolve_entities=False))

    def _linked(self, part: str, kind: str) -> dict[str, str]:
        """The parts of that kind to which `part` refers, by the id of the reference."""
        folder, name = posixpath.split(part)
        links = posixpath.join(folder, "_rels", f"{name}.rels")
        found: Iterator[Element] = iter(self._read(links) if links in self._zip.namelist() else ())
        return {
            link.attrib["Id"]: posixpath.normpath(
                posixpath.join(folder, link.attrib["Target"])
            ).lstrip("/")
            for link in found
            if link.get("Type", "").endswith(f"/{kind}")
        }


def _fill(cell: Element, text: Element) -> None:
    cell[:] = [text]
    cell.set("t", "inlineStr")


def _escaped(text: str) -> str:
    """Excel would read _x000A_ as a line break."""
    return re.sub(r"_(?=x[0-9A-Fa-f]{4}_)", " ", text)

"""Reads HTML, and Markdown and DOCX by way of it."""

import io
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

import lxml.etree
import lxml.html
from lxml.html import HtmlElement

from avatar.errors import InputError
from avatar.kiosk.documents.blocks import Block, Kind
from avatar.kiosk.table import MAX_FILE_BYTES, read_text

_MAX_COLUMNS = 100
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6", "dt", "summary"}
_BREAKS = _HEADINGS | {
    *("p", "div", "li", "ul", "ol", "dd", "dl", "pre", "blockquote", "address", "hr", "body"),
    *("section", "article", "main", "header", "footer", "aside", "details", "figcaption"),
    *("table", "caption", "tr", "td", "th"),
}
# One test of each element: libxml2 takes quadratic time over a union of paths.
_NOT_CONTENT = """descendant::*[
    contains(' head script style noscript template svg iframe nav select dialog del s strike ',
        concat(' ', name(), ' '))
    or self::sup[a] or self::button[not(@aria-expanded)]
    or (self::header or self::footer) and not(ancestor::main or ancestor::article or .//h1)
    or @role='navigation' or @role='banner' or @role='contentinfo' or @role='dialog'
    or self::li[a and not(text()[normalize-space()]) and not(*[not(self::a)])]
]"""
_FRONT_MATTER = re.compile(r"\A---\n\w+:.*\n(?:.*\n){0,50}?---\n")


def of_markdown(file: Path) -> list[Block]:
    from markdown_it import MarkdownIt

    # Indented text is prose here, not code.
    parser = MarkdownIt().enable(["table", "strikethrough"]).disable("code")
    text = re.sub(r"(?m)^([ \t]*)• ?", r"\1- ", _FRONT_MATTER.sub("", read_text(file)))
    return _blocks(file, parser.render(text).encode())


def of_html(file: Path) -> list[Block]:
    return _blocks(file, file.read_bytes())


def of_docx(file: Path) -> list[Block]:
    import mammoth  # type: ignore[import-untyped]

    try:
        result = mammoth.convert_to_html(
            _without_pictures(file), style_map="p.Title => h1:fresh", convert_image=lambda _: []
        )
    except InputError:
        raise
    except Exception as error:  # A damaged file raises all kinds from inside mammoth.
        raise InputError(
            f"{file} cannot be read as a Word document ({error}). "
            "Save it again as .docx, with no password."
        ) from error
    return _blocks(file, result.value.encode())


def _without_pictures(file: Path) -> io.BytesIO:
    """Each part is unpacked only as far as its stated size, whatever it really holds."""
    copy = io.BytesIO()
    with zipfile.ZipFile(file) as packed, zipfile.ZipFile(copy, "w") as unpacked:
        parts = [part for part in packed.infolist() if part.filename.endswith((".xml", ".rels"))]
        if sum(part.file_size for part in parts) > MAX_FILE_BYTES:
            raise InputError(f"{file} unpacks to over {MAX_FILE_BYTES >> 20} MB. Split it up.")
        for part in parts:
            with packed.open(part) as stream:
                unpacked.writestr(part.filename, stream.read(part.file_size))
    return copy


def _blocks(file: Path, html: bytes) -> list[Block]:
    # Left to itself, lxml takes a page that names no encoding for Latin-1.
    is_utf8 = html.decode(errors="ignore").encode() == html
    parser = lxml.html.HTMLParser(
        encoding="utf-8" if is_utf8 else None, remove_comments=True, remove_pis=True
    )
    root = lxml.etree.fromstring(html or b" ", parser)
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
        raise InputError(f"{file} is too long or too deeply nested to read. Keep only its text.")
    if root is None:
        return []
    for element in root.xpath(_NOT_CONTENT):
        element.clear(keep_tail=True)
    for element in root.iter("br", *_BREAKS):
        element.tail = f" {element.tail or ''}"
    mains = root.xpath("descendant::*[self::main or @role='main']")
    return [block for block in _walk(mains[0] if mains else root) if block.text or block.rows]


def _walk(root: HtmlElement) -> Iterator[Block]:
    texts: list[str] = []
    kinds: list[Kind] = ["paragraph"]
    walk = lxml.etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        if element.tag in _BREAKS or element is root:
            yield Block(kinds[-1], _tidy("".join(texts)))
            texts.clear()
            if event == "start":
                kinds.append(_kind(element, kinds[-1]))
            else:
                kinds.pop()
        if event == "end":
            texts.append(element.tail or "")
        elif element.tag == "table" and (table := _table(element)):
            yield table
            walk.skip_subtree()
        else:
            texts.append(element.text or "")


def _kind(element: HtmlElement, outer: Kind) -> Kind:
    if element.tag in _HEADINGS:
        return "heading"
    return "item" if element.tag == "li" else outer


def _table(table: HtmlElement) -> Block | None:
    """None for one that only lays the page out. A merged cell is repeated where it reaches."""
    if table.xpath("boolean(.//table or .//h1 or .//h2 or .//h3)"):
        return None
    caption = _tidy(table.xpath("string(caption)"))
    rows: list[list[str]] = []
    hanging: dict[int, tuple[str, int]] = {}  # By column: a text, and the row that it ends before.
    for number, line in enumerate(table.iter("tr")):
        row = {column: text for column, (text, end) in hanging.items() if number < end}
        column = 0
        for cell in line.iterchildren("td", "th"):
            text = _tidy(cell.text_content())
            while column in row:
                column += 1
            for at in range(column, min(column + _span(cell, "colspan"), _MAX_COLUMNS)):
                row[at], hanging[at] = text, (text, number + _span(cell, "rowspan"))
        if any(row.values()):
            rows.append([row.get(column, "") for column in range(max(row) + 1)])
    if len(rows) > 2 and len(set(rows[0])) == 1:  # A title above the header.
        caption = rows.pop(0)[0]
    width = max(map(len, rows), default=0)
    if len(rows) < 2 or width < 2:
        return None
    return Block("table", caption, rows=tuple((*row, *[""] * (width - len(row))) for row in rows))


def _span(cell: HtmlElement, name: str) -> int:
    value = cell.get(name, "").strip()[:5]
    return max(int(value), 1) if value.isdecimal() else 1


def _tidy(text: str) -> str:
    return " ".join(text.replace("\N{SOFT HYPHEN}", "").split())

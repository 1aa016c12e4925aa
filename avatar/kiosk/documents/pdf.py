"""Rebuilds a PDF's paragraphs from its lines, without running headers or line-end hyphens."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from avatar.errors import InputError
from avatar.kiosk.documents.blocks import Block, is_ended

if TYPE_CHECKING:
    import pypdf

_MAX_PAGES = 2000
_EDGE_LINES = 2  # At the top and at the bottom of a page, where running headers are.
_PARAGRAPH_GAP = 1.2  # Times the usual step from one line to the next.
_MAX_STEP = 2.1  # In heights of the type: double spacing.
_SHORT_LINE = 0.6  # Of the length of the line below.
_STUB = 0.25  # Of a full line. So short a line was ended on purpose, as in a list.
_PAGE_NUMBER = re.compile(
    r"^\W*\d{1,4}(?: ?/ ?\d+)?\W*$|(?:^|[-\u2013—|·] )(?:page|seite|página) \d+(?: \w+ \d+)?$",
    re.IGNORECASE,
)
_BULLET = re.compile(r"[•◦▪●\uf0b7] ?|[-*] ")
_BROKEN_WORD = re.compile(r"\b(\w+)[-\u2010\u00ad]\n(\w+)")
_LIGATURE = re.compile("[\ufb00-\ufb06]")


@dataclass(frozen=True)
class _Line:
    text: str
    page: int
    y: float  # Points from the bottom.
    size: float


def of_pdf(file: Path) -> list[Block]:
    import pypdf

    try:
        pages = pypdf.PdfReader(file).pages
        if len(pages) > _MAX_PAGES:
            raise InputError(f"{file} has over {_MAX_PAGES} pages. Keep what visitors ask about.")
        read = [_lines(page, number) for number, page in enumerate(pages, 1)]
    except InputError:
        raise
    except Exception as error:  # A damaged file raises all kinds from inside pypdf.
        raise InputError(f"{file} cannot be read as a PDF ({error}). Save it again.") from error
    if not any(read):
        raise InputError(
            f"{file} holds no text, only pictures. Save it with its text, or remove it."
        )
    lines = _without_running(read)
    words = set(re.findall(r"[\w-]+", " ".join(line.text for line in lines).lower()))
    return [_block(paragraph, words) for paragraph in _paragraphs(lines)]


def _lines(page: "pypdf.PageObject", number: int) -> list[_Line]:
    """In the order that they were written, which keeps columns apart as layout mode does not."""
    texts, places = [""], dict[int, tuple[float, float]]()

    def visit(text: str, cm: list[float], tm: list[float], _font: object, size: float) -> None:
        y = tm[4] * cm[1] + tm[5] * cm[3] + cm[5]
        height = size * math.hypot(tm[2], tm[3]) * math.hypot(cm[2], cm[3])
        for index, piece in enumerate(text.split("\n")):
            if index:
                texts.append("")
            texts[-1] += piece
            if piece.strip():
                places.setdefault(len(texts) - 1, (y, abs(height) or 1))

    page.extract_text(visitor_text=visit)
    return [_Line(_tidy(texts[at]), number, y, size) for at, (y, size) in places.items()]


def _tidy(text: str) -> str:
    text = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return " ".join(text.encode(errors="replace").decode().split())


def _without_running(pages: Sequence[list[_Line]]) -> list[_Line]:
    """A running header has the same words at the same height on many pages."""

    def pattern(line: _Line) -> tuple[str, int]:
        return line.text if is_ended(line.text) else re.sub(r"\d+", "0", line.text), round(line.y)

    edges: set[_Line] = set()
    for page in pages:
        upwards = sorted(page, key=lambda line: line.y)
        edges.update(upwards[:_EDGE_LINES], upwards[-_EDGE_LINES:])
    counts = Counter(map(pattern, edges))
    often = max(2, len(pages) / 3)
    running = {e for e in edges if counts[pattern(e)] >= often or _PAGE_NUMBER.search(e.text)}
    return [line for page in pages for line in page if line not in running]


def _paragraphs(lines: Sequence[_Line]) -> list[list[_Line]]:
    steps = sorted(step for pair in pairwise(lines) if 0.5 < (step := _step(*pair)) < _MAX_STEP)
    widest_step = _PARAGRAPH_GAP * (steps[len(steps) // 4] if steps else 1)
    lengths = sorted(len(line.text) for line in lines)
    stub = _STUB * lengths[len(lengths) * 3 // 4] if lines else 0
    paragraphs: list[list[_Line]] = []
    for line in lines:
        if paragraphs and _goes_on(paragraphs[-1], line, widest_step, stub):
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
    return paragraphs


def _step(above: _Line, below: _Line) -> float:
    return (above.y - below.y) / below.size if above.page == below.page else -1


def _goes_on(paragraph: Sequence[_Line], line: _Line, widest_step: float, stub: float) -> bool:
    above = paragraph[-1]
    if _BULLET.match(line.text) or (len(above.text) < stub and not above.text.endswith("-")):
        return False
    if above.text.endswith(":"):  # What follows is said after it anyway, as a list of one.
        return False
    step = _step(above, line)
    if line.text[0].islower() and not above.text.endswith((*".!?:",)) and step < _MAX_STEP:
        return True
    if not math.isclose(above.size, line.size, rel_tol=0.1) or step > widest_step:
        return False
    if step < 0 and is_ended(above.text):  # A new column or page.
        return False
    return len(above.text) > _SHORT_LINE * len(line.text)


def _block(lines: Sequence[_Line], words: set[str]) -> Block:
    def mended(found: re.Match[str]) -> str:
        compound = f"{found[1]}-{found[2]}"
        is_own = compound.lower() in words or not (found[1].isalpha() and found[2].islower())
        return compound if is_own else found[1] + found[2]

    text = _BROKEN_WORD.sub(mended, "\n".join(line.text for line in lines)).replace("\n", " ")
    if bullet := _BULLET.match(text):
        return Block("item", text[bullet.end() :], lines[0].page)
    return Block("paragraph", text, lines[0].page)

"""What every kind of document is read into, and the passages and tables made from that."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, zip_longest
from typing import Literal

from agents.nlp.matching.passages import Passage
from agents.nlp.matching.tables import Table
from languages.prose import sentences

Kind = Literal["heading", "paragraph", "item", "table"]

_PASSAGE_CHARS = 2000
_SENTENCE_CHARS = 600  # About 40 s of speech.
_LIST_CHARS = 250  # Of the items that are said as one sentence.
_HEADING_CHARS = 200
_HEADING_WORDS = 8
_ENDED = re.compile(r"[.!?][\"”\u2019»)]?$")
_FAQ_LABEL = re.compile(r"^[QA] ?:\s+")


@dataclass(frozen=True)
class Block:
    kind: Kind
    text: str = ""  # Of a table, its caption.
    page: int = 0  # From 1, if the document has pages.
    rows: tuple[tuple[str, ...], ...] = ()


def is_ended(text: str) -> bool:
    return _ENDED.search(text[-2:]) is not None


def passages_and_tables(title: str, blocks: Sequence[Block]) -> Iterator[Passage | Table]:
    heading = ""
    for block in _with_lists_joined(_with_headings_found(_with_items_found(blocks))):
        if block.kind == "heading":
            heading = block.text[:_HEADING_CHARS]
        elif block.kind == "table":
            yield Table(block.text or heading or title, block.rows[0], block.rows[1:], title)
        else:
            source = f"{title}, p. {block.page}" if block.page else title
            said = [_FAQ_LABEL.sub("", sentence) for sentence in sentences(block.text)]
            for asks, run in groupby(said, _is_question):
                if asks:  # It heads its answer, and must never be given as one.
                    heading = " ".join(run)[-_HEADING_CHARS:]
                    continue
                parts = (part for each in run for part in textwrap.wrap(each, _SENTENCE_CHARS))
                for text in _packed(parts, " ", _PASSAGE_CHARS):
                    yield Passage(source, heading, text)


def _is_question(sentence: str) -> bool:
    return sentence.endswith("?")


def _with_items_found(blocks: Sequence[Block]) -> list[Block]:
    """What follows a colon is a list, with bullets or not, up to the next whole sentence."""
    found: list[Block] = []
    is_open = False
    for block, below in zip_longest(blocks, blocks[1:]):
        is_prose = block.kind == "paragraph"
        leads = is_prose and block.text.endswith(":")
        follows_lead = is_open and found[-1].kind == "paragraph"
        # A capital above a sentence is likelier the next heading.
        heads = block.text[:1].isupper() and below is not None and is_ended(below.text)
        is_item = is_open and is_prose and not leads
        is_item = is_item and (follows_lead or not (heads or is_ended(block.text)))
        found.append(replace(block, kind="item") if is_item else block)
        is_open = leads or (is_item and not is_ended(block.text))
    return found


def _with_headings_found(blocks: Sequence[Block]) -> Iterator[Block]:
    """Where none is marked, a heading is a few words above a sentence, a list or a table."""
    are_marked = any(block.kind == "heading" for block in blocks)
    for block, below in zip_longest(blocks, blocks[1:]):
        is_label = len(block.text.split()) <= _HEADING_WORDS and not (
            re.search(r"\w.*\d|[:,;]$", block.text[:_HEADING_CHARS]) or is_ended(block.text)
        )
        leads = below and (below.kind != "paragraph" or below.text.endswith((*".!?:",)))
        is_heading = not are_marked and block.kind == "paragraph" and is_label and leads
        yield replace(block, kind="heading") if is_heading else block


def _with_lists_joined(blocks: Iterable[Block]) -> list[Block]:
    """An item is said after its lead-in: "dogs" means nothing without "You may not bring:"."""
    joined: list[Block] = []
    for are_items, run in groupby(blocks, lambda block: block.kind == "item"):
        if not are_items:
            joined += run
            continue
        items, lead = list(run), ""
        above = joined[-1] if joined else Block("paragraph")
        if above.kind == "paragraph" and above.text.endswith(":"):
            *before, lead = sentences(above.text)
            joined[-1] = replace(above, text=" ".join(before))
        if sum(is_ended(item.text) for item in items) * 2 > len(items):
            joined += [replace(item, text=f"{lead[-_LIST_CHARS:]} {item.text}") for item in items]
            continue
        if above.kind == "heading" and not _is_question(above.text):
            lead = f"{above.text.rstrip(':')}:"
        for text in _packed((item.text.rstrip(".,;") for item in items), "; ", _LIST_CHARS):
            joined.append(replace(items[0], text=f"{lead[-_LIST_CHARS:]} {text}."))
    return joined


def _packed(parts: Iterable[str], separator: str, chars: int) -> list[str]:
    packs: list[str] = []
    for part in parts:
        if packs and len(packs[-1]) + len(part) < chars:
            packs[-1] += separator + part
        else:
            packs.append(part)
    return packs

"""Written text, made fit to say: without its markup, and cut into sentences and clauses."""

import re
from collections.abc import Iterator
from itertools import pairwise

_STOP = re.compile(
    r"[.!?…](?:[\"'”\u2019)]| ?»)?(?:\[[^\]\n]{1,20}\]){0,5}\s+"
    r"(?=(?:[\"'“\u2018(¿¡]|« ?)?(\w))|\n\s*"
)
# Initials, and titles and the like in our languages. A sentence seldom ends on one.
_ABBREVIATION = re.compile(
    r"(?<![\w'\u2019°])(?:[^\W\d]|Mrs?|Ms|Dra?|Prof|St|Mt|Rev|Gen|Col|Lt|Capt|Sra?|Jr|Mme|Hr|Fr|vs|ca"
    r"|bzw)\.\s+$"
)
_BEFORE_NUMBER = re.compile(r"\b[^\W\d]{1,3}\.\s+$|\b(?:approx|Sept)\.\s+$")
_CLOCK = re.compile(r"\b[ap]\.m\.\s+$")
# A short clause sounds clipped alone, and the stop of "Dr." or "5 p.m." ends nothing.
_CLAUSE = re.compile(r"(?:.*?(?:[^\W\d]{3}\.|[!?])|.{25,}?[,;:]|.{200,}?|.*?\S(?=\n))\s")
MARKUP = (
    r"!\[[^\[\]\n]{0,500}\]\([^()\n]{0,2000}\)",  # A picture.
    r"\[(?=[^\[\]\n]{0,500}\]\()|\]\([^()\n]{0,2000}\)",  # A link, but for its words.
    r"</?[A-Za-z][A-Za-z0-9]{0,12}(?: [^<>]{0,500})?/?>",
    r"(?m)^```\w*|^[ \t]{0,20}(?:#{1,6}|[-*+>|])(?=[ \t])|^[-=_|: \t]{3,}$",  # A line's own.
    r"[*`]+|(?<!\w)_+|_{1,3}(?!\w)",  # Emphasis.
)
"""What is removed, in this order."""


def without_markup(text: str) -> str:
    for pattern in MARKUP:
        text = re.sub(pattern, "", text)
    return " ".join(text.split())


def sentence_ends(text: str, *, has_abbreviations: bool = True) -> Iterator[int]:
    """Where each sentence but the last ends."""
    for stop in _STOP.finditer(text):
        before = text[max(stop.start() - 8, 0) : stop.end()]
        if stop[1] is None or _ends_sentence(before, stop[1], has_abbreviations):
            yield stop.start() + len(stop[0].rstrip())


def sentences(text: str) -> list[str]:
    edges = pairwise((0, *sentence_ends(text), len(text)))
    return list(filter(None, (text[start:end].strip() for start, end in edges)))


def _ends_sentence(before: str, next_letter: str, has_abbreviations: bool) -> bool:
    if "\n" in before[len(before.rstrip()) :]:
        return True
    if next_letter.islower() or not has_abbreviations:
        return not next_letter.islower()
    if next_letter.isdigit() and _BEFORE_NUMBER.search(before):
        return False
    return bool(_CLOCK.search(before)) or not _ABBREVIATION.search(before)


def whole_clauses(streamed: str) -> tuple[list[str], str]:
    """The clauses that are complete so far, and the rest."""
    clauses = []
    while found := _CLAUSE.match(streamed := streamed.lstrip()):
        clauses.append(found[0])
        streamed = streamed[found.end() :]
    return list(filter(None, map(without_markup, clauses))), streamed

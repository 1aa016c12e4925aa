"""Written text, made fit to say."""

import re

from agents.nlp.language.lexicon import lexicon, starts

_STOP = re.compile(
    r"[.!?][\"”\u2019»)]?(?:\[[^\]\n]{1,20}\]){0,5}\s+(?=[\"“\u2018«(¿¡]?(\w))|\n\s*"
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
_MARKUP = (
    (re.compile(r"!\[[^\]\n]{0,500}\]\([^)\n]{0,2000}\)|</?[a-zA-Z][^>\n]{0,500}>"), ""),
    (re.compile(r"\[([^\]\n]{0,500})\]\([^)\n]{0,2000}\)"), r"\1"),
    (re.compile(r"^[ \t]*(?:[-*+>]|#+)[ \t]+|^[ \t|:=-]+$|[*`]+|\b_+|_+\b", re.MULTILINE), ""),
)


def without_markup(text: str) -> str:
    for pattern, replacement in _MARKUP:
        text = pattern.sub(replacement, text)
    return " ".join(text.split())


def sentences(text: str) -> list[str]:
    found, start = [], 0
    for stop in _STOP.finditer(text):
        before = text[max(stop.start() - 8, 0) : stop.end()]
        if stop[1] is None or _ends_sentence(before, stop[1]):
            found.append(text[start : stop.end()].strip())
            start = stop.end()
    return list(filter(None, [*found, text[start:].strip()]))


def _ends_sentence(before: str, next_letter: str) -> bool:
    if "\n" in before[len(before.rstrip()) :]:
        return True
    if next_letter.islower() or (next_letter.isdigit() and _BEFORE_NUMBER.search(before)):
        return False
    return bool(_CLOCK.search(before)) or not _ABBREVIATION.search(before)


def leans_back(sentence: str, language: str) -> bool:
    """Whether its first word points to the sentence before."""
    return starts(lexicon(language).pointing_back, sentence.lower())


def whole_clauses(streamed: str) -> tuple[list[str], str]:
    """The clauses that are complete so far, and the rest."""
    clauses = []
    while found := _CLAUSE.match(streamed := streamed.lstrip()):
        clauses.append(found[0])
        streamed = streamed[found.end() :]
    return list(filter(None, map(without_markup, clauses))), streamed

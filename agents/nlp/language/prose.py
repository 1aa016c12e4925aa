"""Written text, made fit to say."""

import re

_SENTENCE_END = re.compile(r"(?:(?<=\w{3}[.!?])|(?<=\d[!?])|(?<=\w[.!?][\"”)]))\s+|\n+")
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
    return [sentence for sentence in _SENTENCE_END.split(text) if sentence]


def whole_clauses(streamed: str) -> tuple[list[str], str]:
    """The clauses that are complete so far, and the rest."""
    clauses = []
    while found := _CLAUSE.match(streamed := streamed.lstrip()):
        clauses.append(found[0])
        streamed = streamed[found.end() :]
    return list(filter(None, map(without_markup, clauses))), streamed

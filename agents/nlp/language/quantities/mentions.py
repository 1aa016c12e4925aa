"""Decides which of the values in a sentence stands, after its denials and corrections."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

from agents.nlp.language.lexicon import Lexicon, holds, says
from agents.nlp.language.quantities.numbers import NUMBER
from agents.nlp.language.quantities.vocabulary import vocabulary

T = TypeVar("T")

_REACH_CHARS = 60  # How far back a denial is looked for.


class NotUnderstood(Exception):
    """A day, time or count was said, but could not be read with certainty."""

    def __init__(self, phrase: str) -> None:
        self.phrase = phrase  # The name of the stock phrase that asks for it.


@dataclass(frozen=True)
class Mention(Generic[T]):
    start: int
    end: int
    value: T | None  # None if it could not be read.


def masked(words: str, mentions: Iterable[Mention[T]]) -> str:
    """With the mentions blanked out, so that nothing else takes them. Places stay the same."""
    letters = list(words)
    for mention in mentions:
        letters[mention.start : mention.end] = "_" * (mention.end - mention.start)
    return "".join(letters)


def is_after(pattern: str, words: str, start: int, lexicon: Lexicon) -> bool:
    """Whether only fillers stand between the pattern and this place."""
    filler = vocabulary(lexicon.language).filler
    before = re.compile(rf"\b{pattern}(?: {filler}){{0,4}} $")
    return before.search(words, max(0, start - _REACH_CHARS), start) is not None


def corrects(gap: str, lexicon: Lexicon) -> bool:
    """Whether the words between two values replace the first with the second."""
    known = vocabulary(lexicon.language)
    refused = rf"\b{known.no}(?: ,|(?: {known.filler})* *$)"
    return holds(lexicon.correction, gap) or re.search(refused, gap) is not None


def only_corrects(gap: str, lexicon: Lexicon) -> bool:
    known = vocabulary(lexicon.language)
    rest = re.sub(rf"\b(?:{lexicon.correction}|{known.no}|{lexicon.murmur})\b|,", " ", gap)
    fillers = all(says(f"(?:{known.filler}|{lexicon.courtesy})", word) for word in rest.split())
    return fillers and corrects(gap, lexicon)


def ends_phrase(words: str, end: int, lexicon: Lexicon) -> bool:
    """Whether no noun follows this place."""
    known = vocabulary(lexicon.language)
    small = (lexicon.function_words, lexicon.correction, lexicon.courtesy, known.no, known.denial)
    return bool(re.compile(rf"$| [,_]| (?:{'|'.join(small)}|{known.plus})\b").match(words, end))


def afterthought(words: str, end: int, lexicon: Lexicon) -> Mention[str] | None:
    """The bare number in "at six, no wait, seven" or "at six or seven", after this place."""
    found = re.compile(rf"([^\d_]{{1,{_REACH_CHARS}}})({NUMBER}|\d+th\b)").match(words, end)
    if not found or not ends_phrase(words, found.end(), lexicon):
        return None
    known = vocabulary(lexicon.language)
    is_rival = says(rf"(?: ,)? {known.either}(?: {known.filler})* ", found[1])
    if is_rival or only_corrects(found[1], lexicon):
        return Mention(*found.span(2), found[2])
    return None


def settled(words: str, mentions: list[Mention[T]], phrase: str, lexicon: Lexicon) -> T | None:
    """The one value that is left. If none or several are, the visitor is to be asked."""
    if not mentions:
        return None
    known = vocabulary(lexicon.language)
    standing: set[T | None] = set()
    end = 0
    for mention in sorted(mentions, key=lambda each: each.start):
        if is_after(known.denial, words, mention.start, lexicon):
            standing.discard(mention.value)
            if is_after(known.no, words, mention.start, lexicon) and standing:
                standing.add(None)  # Spanish has one word for "no," and "not".
        elif corrects(words[end : mention.start], lexicon):
            standing = {mention.value}
        else:
            standing.add(mention.value)
        end = mention.end
    if len(standing) != 1 or None in standing:
        raise NotUnderstood(phrase)
    return standing.pop()

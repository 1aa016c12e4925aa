"""Turns spoken numbers into digits."""

import re
import unicodedata

from text_to_num import Token, find_numbers  # type: ignore[import-untyped]

from agents.nlp.language.lexicon import Lexicon
from agents.nlp.language.quantities.vocabulary import vocabulary
from languages.numbers import reads_number_words

NUMBER = r"(?<!\S)-?\d+(?:[.,]\d+)*(?!\S)"
_PIECE = r"(?:(?<!\S)-)?\d+(?:[:.,/-]\d+)*|[^\W\d_]+|[,;:.?!\u2014]+"


class _Word(Token):  # type: ignore[misc]
    def __init__(self, word: str) -> None:
        self._word = word

    def text(self) -> str:
        return self._word


def with_digits(words: str, lexicon: Lexicon) -> str:
    """`plain` words, with each cardinal number in digits."""
    return _converted(words, lexicon.language, ordinals=False)


def spoken(text: str, lexicon: Lexicon) -> str:
    """Like `plain`, but with numbers as "21" and "8th", and with " , " for any pause."""
    known = vocabulary(lexicon.language)
    text = re.sub(r"(?<=\d)\u2013(?=\d)", "-", text)
    text = re.sub(r"(?i)(?<![^\W\d])([ap])\. ?m\b\.?", r"\1m", text)
    pieces = re.findall(_PIECE, _unaccented(text))
    words = " ".join(piece if piece[-1].isalnum() else "," for piece in pieces).strip(", ")
    words = re.sub(rf"(?<=\d) (?:th|{known.ordinal})\b", "th", words)
    return _converted(words, lexicon.language, ordinals=True)


def _unaccented(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))


def _converted(words: str, language: str, *, ordinals: bool) -> str:
    known = vocabulary(language)
    for pattern, spelling in known.spellings.items():
        words = re.sub(pattern, spelling, words)
    pieces = words.split()
    tokens = [_Word(piece) for piece in pieces]
    for found in reversed(
        find_numbers(tokens, language, 0) if reads_number_words(language) else []
    ):
        if not found.is_ordinal:
            pieces[found.start : found.end] = [found.text.replace(",", ".")]
        elif ordinals:
            pieces[found.start : found.end] = [f"{found.value:.0f}th"]
    words = _unaccented(" ".join(piece for piece in pieces if piece != "|"))
    for pattern, meaning in known.idioms.items():
        words = re.sub(rf"\b(?:{pattern})\b", meaning, words)
    dozens = rf"(?<!\S)(\d{{1,3}}) {known.dozen}\b"
    return re.sub(dozens, lambda found: str(12 * int(found[1])), words)


def number(digits: str) -> float | None:
    """A mark before exactly three digits groups thousands, in every language that we speak."""
    if not re.match(r"-?0", digits):
        digits = re.sub(r"[.,](?=\d{3}(?!\d))", "", digits)
    is_number = re.fullmatch(r"-?\d{1,12}(?:[.,]\d+)?", digits)
    return float(digits.replace(",", ".")) if is_number else None

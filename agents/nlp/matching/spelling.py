"""Mends a slip of the finger, by the words that the kiosk knows."""

import re
from collections.abc import Callable, Sequence

from rapidfuzz import process
from rapidfuzz.distance import OSA

from agents.nlp.language.lexicon import plain
from agents.nlp.language.sounds import similarity

_WORD = re.compile(r"[^\W\d_]{4,30}")
_MOST_MENDED = 8  # Text with more unknown words is in another language, or in none.
_LONG_LETTERS = 8  # Such a word is still recognisable with two slips in it.
_SAME_SOUND = 0.95
_SHORTEST_HALF = 3


class Speller:
    def __init__(self, known: Sequence[str], is_word: Callable[[str], bool], language: str) -> None:
        """A word that `is_word` in its own right is never changed: "prayer" is no "player"."""
        self._known = known
        self._is_known = frozenset(known).__contains__
        self._is_word = is_word
        self._language = language

    def mended(self, text: str) -> str:
        unknown = (word for word in _WORD.findall(text) if self._is_unknown(word))
        mends = {word: self._nearest(plain(word)) for word in list(unknown)[:_MOST_MENDED]}
        return _WORD.sub(lambda found: mends.get(found[0]) or found[0], text)

    def _is_unknown(self, word: str) -> bool:
        forms = (word.lower(), word.lower().removesuffix("s"))
        return not (self._is_known(plain(word)) or any(map(self._is_word, forms)))

    def _nearest(self, word: str) -> str:
        for cut in range(_SHORTEST_HALF, len(word) - _SHORTEST_HALF + 1):
            if self._is_known(word[:cut]) and self._is_known(word[cut:]):
                return f"{word[:cut]} {word[cut:]}"
        slips = 2 if len(word) >= _LONG_LETTERS else 1
        for known, distance, _ in process.extract(
            word, self._known, scorer=OSA.distance, score_cutoff=2
        ):
            if distance <= slips and known[0] == word[0]:
                return known
            if similarity(word, known, self._language) >= _SAME_SOUND:
                return known
        return ""

"""Scores texts by the words that they share with a question, rare words counting for more."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from models.embedding import Vectors

_STEM_LETTERS = 5  # A crude stem, but one that suits all our languages.
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|e|s)\b")


def stems(words: str) -> list[str]:
    """Each once, from `plain` words."""
    return list(dict.fromkeys(word[:_STEM_LETTERS] for word in _ENDING.sub("", words).split()))


class Overlap:
    """TF-IDF over groups of texts in plain words."""

    def __init__(self, groups: Sequence[Iterable[str]]) -> None:
        self._size = len(groups)
        self._counts: dict[str, dict[int, int]] = defaultdict(dict)
        for index, texts in enumerate(groups):
            for stem, count in Counter(stem for text in texts for stem in stems(text)).items():
                self._counts[stem][index] = count
        squares = [0.0] * self._size
        for stem, counts in self._counts.items():
            square = self._rarity(stem) ** 2
            for index, count in counts.items():
                squares[index] += count * square
        self._lengths = np.sqrt(np.maximum(squares, 1e-9), dtype=np.float32)

    def cosines(self, words: str) -> Vectors:
        scores = np.zeros(self._size, np.float32)
        asked = {stem: self._rarity(stem) ** 2 for stem in stems(words)}
        for stem, square in asked.items():
            if counts := self._counts.get(stem):
                scores[list(counts)] += square * np.sqrt(list(counts.values()))
        scores /= self._lengths * math.sqrt(sum(asked.values()) or 1)
        return scores

    def coverage(self, words: str) -> Vectors:
        """The share of the question that each group holds."""
        scores = np.zeros(self._size, np.float32)
        asked = {stem: self._rarity(stem) for stem in stems(words)}
        for stem, rarity in asked.items():
            scores[list(self._counts.get(stem, ()))] += rarity
        return scores / (sum(asked.values()) or 1)

    def is_tie(self, words: str, one: int, other: int) -> bool:
        """Whether both groups hold every word equally often, so that none tells them apart."""
        counts = [self._counts.get(stem, {}) for stem in stems(words)]
        return bool(counts) and all(one in each and each[one] == each.get(other) for each in counts)

    def _rarity(self, stem: str) -> float:
        return math.log((self._size + 1) / (len(self._counts.get(stem, ())) + 0.5))

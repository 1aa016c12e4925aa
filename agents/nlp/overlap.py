"""Scores texts by the words that they share with a question, rare words counting for more."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from models.embedding import Vectors

_STEM_LETTERS = 5  # A crude stem, but one that suits all our languages.


def stems(words: str) -> list[str]:
    """Each once, from `plain` words."""
    return list(dict.fromkeys(word.removesuffix("s")[:_STEM_LETTERS] for word in words.split()))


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

    def _rarity(self, stem: str) -> float:
        return math.log((self._size + 1) / (len(self._counts.get(stem, ())) + 0.5))

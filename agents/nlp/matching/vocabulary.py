"""The words that each row holds, and how rare they are among the rows."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from agents.nlp.matching.overlap import stems

_GRAM_LETTERS = (3, 4, 5)
_MOST_HOLDERS = 200  # A word that more rows hold singles out none.
_TOPIC_ROWS, _TOPIC_SHARE = 4, 0.25


def stem(word: str) -> str:
    return word if word[0].isdigit() else stems(word)[0]


def _grams(word: str) -> set[str]:
    """A number also has those of its shape, so that one postcode is like another."""
    forms = {f" {word} ", f" {re.sub('[0-9]', '0', word)} "}
    return {f[at : at + n] for f in forms for n in _GRAM_LETTERS for at in range(len(f) - n + 1)}


class Vocabulary:
    def __init__(self, texts: Mapping[str, str]) -> None:
        """`texts` has all the plain words of each row."""
        self._texts = texts
        holders: dict[str, list[str]] = defaultdict(list)
        for row, text in texts.items():
            for word in set(text.split()):
                holders[word].append(row)
        self.words = sorted(holders)
        self._holders: dict[str, set[str]] = defaultdict(set)
        self._gram_counts: Counter[str] = Counter()  # A row may count twice, by two of its words.
        for word, rows in holders.items():
            self._holders[stem(word)].update(rows)
            self._gram_counts.update(dict.fromkeys(_grams(word), len(rows)))

    def holders(self, word: str) -> set[str]:
        return self._holders.get(stem(word), set())

    def is_topic(self, word: str) -> bool:
        """Whether it is what the kiosk as a whole is about, and so goes with any row."""
        return len(self.holders(word)) >= max(_TOPIC_ROWS, _TOPIC_SHARE * len(self._texts))

    def rarity(self, word: str) -> float:
        return self._rarity(len(self.holders(word)))

    def lacking(self, row: str, words: Iterable[str]) -> list[str]:
        return [word for word in words if row not in self.holders(word)]

    def best_holders(self, words: Iterable[str], most: int) -> list[str]:
        """The rows that hold the most of these words, rare ones counting for more."""
        scores: dict[str, float] = defaultdict(float)
        for word in dict.fromkeys(words):
            if len(rows := self.holders(word)) <= _MOST_HOLDERS:
                for row in rows:
                    scores[row] += self._rarity(len(rows))
        return sorted(scores, key=lambda row: (-scores[row], row))[:most]

    def coverages(self, words: str, rows: Iterable[str]) -> list[float]:
        """The share of the letter sequences in `words` that each row holds, by their rarity."""
        grams = sorted({gram for word in words.split() for gram in _grams(word)})
        weights = [self._rarity(self._gram_counts[gram]) for gram in grams]
        texts = (f" {self._texts[row]} " for row in rows)
        shaped = (text + re.sub("[0-9]", "0", text) for text in texts)
        return [
            sum(weight for gram, weight in zip(grams, weights, strict=True) if gram in text)
            / (sum(weights) or 1)
            for text in shaped
        ]

    def _rarity(self, holders: int) -> float:
        return math.log((len(self._texts) + 2) / (min(holders, len(self._texts)) + 0.5))

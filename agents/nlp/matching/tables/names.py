"""Finds the rows that a question names: exactly, in part, by a typing slip or by sound."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from rapidfuzz import process
from rapidfuzz.distance import OSA

from agents.nlp.language.lexicon import plain
from agents.nlp.language.sounds import SoundIndex
from agents.nlp.matching.tables.vocabulary import Vocabulary, singular

EXACT, SLIP, ALIKE = 1.0, 0.9, 0.6  # How well a word stands for one of a name.
_LEAST_SOUND = 0.8  # Of similarity. Short words are this alike by chance.
_LEAST_LETTERS = 4


@dataclass(frozen=True)
class Hit:
    row: int
    name: tuple[str, ...]  # The words of the name or alias that was hit.
    fits: dict[int, float]  # By place in the question.
    found: frozenset[str]  # Those of the name's words that were said.

    @property
    def is_whole(self) -> bool:
        return self.found.issuperset(self.name)


class Names:
    def __init__(self, rows: Sequence[Sequence[str]], words: Vocabulary, are_people: bool) -> None:
        """Each row has its name and its aliases."""
        self._words, self._are_people = words, are_people
        self._names: list[tuple[int, tuple[str, ...]]] = []
        self._holders: dict[str, list[int]] = defaultdict(list)
        self._spelt: dict[str, str] = {}
        for row, names in enumerate(rows):
            for name in names:
                said = plain(name).split()
                kept = [word for word in said if not self._is_slight(word)] or said
                self._spelt |= {word: self._key(word) for word in kept}
                for key in {self._key(word) for word in kept}:
                    self._holders[key].append(len(self._names))
                self._names.append((row, tuple(map(self._key, kept))))
        self._spellings = [word for word in self._spelt if word.isalpha() and len(word) > 1]
        self._sounds = SoundIndex(self._spellings, words.language)

    def _is_slight(self, word: str) -> bool:
        if self._are_people:
            return self._words.means("title", word)
        return len(word) > 1 and self._words.is_function(word)

    def _key(self, word: str) -> str:
        return word if self._are_people else singular(word)  # Roberts is not Robert.

    def knows(self, word: str) -> bool:
        return self._key(word) in self._holders

    def hits(
        self, said: Sequence[str], unknown: Collection[int], weak: Collection[int]
    ) -> list[Hit]:
        """`unknown` words may be misspelt. `weak` ones name a row only with others, or wholly."""
        readings: dict[str, dict[int, float]] = defaultdict(dict)
        for at, word in enumerate(said):
            if self.knows(word):
                readings[self._key(word)][at] = EXACT
            elif at in unknown and word.isalpha():
                for key, fit in self._like(word).items():
                    readings[key][at] = fit
            joined = "".join(said[at : at + 2])
            if joined != word and (at in unknown or at + 1 in unknown) and self.knows(joined):
                readings[self._key(joined)] |= {at: SLIP, at + 1: SLIP}
        strong = [key for key, places in readings.items() if places.keys() - weak]
        lone = [key for key in readings if not self._are_people and len(key) > 2]
        held = [set(self._holders[key]) for key in strong or lone]
        hits = []
        for index in sorted(set.intersection(*held) or set.union(*held)) if held else ():
            row, name = self._names[index]
            found = frozenset(key for key in name if key in readings)
            fits = {at: fit for key in found for at, fit in readings[key].items()}
            if fits.keys() - weak or found.issuperset(name):
                hits.append(Hit(row, name, fits, found))
        return hits

    def _like(self, word: str) -> dict[str, float]:
        fits: dict[str, float] = {}
        if len(word) >= _LEAST_LETTERS:
            edits = 1 if len(word) < 8 else 2
            near = process.extract(word, self._spellings, scorer=OSA.distance, score_cutoff=edits)
            for other, distance, _ in near:
                if distance == 1 and self._is_slip(word, other):
                    fits[self._spelt[other]] = SLIP
                elif word[0] == other[0] and (self._are_people or len(word) > _LEAST_LETTERS):
                    fits.setdefault(self._spelt[other], ALIKE)
        for other, likeness in self._sounds.like(word, _LEAST_SOUND):
            if likeness == 1:
                fits[self._spelt[other]] = SLIP
            elif self._are_people or len(word) > _LEAST_LETTERS + 1:
                fits.setdefault(self._spelt[other], ALIKE)
        return fits

    def _is_slip(self, typed: str, name: str) -> bool:
        """Whether one edit is of a kind that seldom makes another name, as Mario does of Maria."""
        if not self._are_people and len(name) > 6:
            return True
        if sorted(typed) == sorted(name) or _undoubled(typed) == _undoubled(name):
            return True
        inner = range(1, len(name) - 1)
        dropped = (name[at] for at in inner if name[:at] + name[at + 1 :] == typed)
        return len(name) > 5 and any(letter in "aeiou" for letter in dropped)


def _undoubled(word: str) -> str:
    return re.sub(r"(.)\1", r"\1", word)

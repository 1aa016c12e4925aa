"""Finds answers by their words alone, so it works with no model."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

import numpy as np

from agents.nlp.language.lexicon import Lexicon, content_words, plain
from agents.nlp.matching.overlap import Overlap

_MIN_COVERAGE = 0.6  # Of the question's own words, which an answer's examples must hold.


class Keywords:
    def __init__(
        self,
        keywords: Mapping[str, Sequence[str]],
        examples: Mapping[str, Sequence[str]],
        lexicon: Lexicon,
    ) -> None:
        self._examples = examples
        self._lexicon = lexicon
        self._owners: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for answer, phrases in keywords.items():
            for phrase in filter(None, map(_singulars, phrases)):
                self._owners[phrase].append(answer)
        self._longest = max(map(len, self._owners), default=0)

    def named(self, text: str, closed: Collection[str]) -> list[str]:
        """The answers with the most words in keywords that the text holds."""
        words = _singulars(text)
        scores: Counter[str] = Counter()
        for size in range(1, self._longest + 1):
            for start in range(len(words) - size + 1):
                for answer in self._owners.get(words[start : start + size], ()):
                    if answer not in closed:
                        scores[answer] += size
        best = max(scores.values(), default=0)
        return [answer for answer, score in scores.items() if score == best]

    def resembled(self, text: str, closed: Collection[str]) -> list[str]:
        """The answer whose examples share the text's words, if one does."""
        words, answers = plain(text), list(self._examples)
        covered = self._overlap.coverage(content_words(words, self._lexicon)) >= _MIN_COVERAGE
        order = np.argsort(-self._overlap.cosines(words), kind="stable")
        return [answers[at] for at in order if covered[at] and answers[at] not in closed][:1]

    @cached_property
    def _overlap(self) -> Overlap:
        return Overlap([map(plain, texts) for texts in self._examples.values()])


def _singulars(text: str) -> tuple[str, ...]:
    return tuple(word.removesuffix("s") for word in plain(text).split())

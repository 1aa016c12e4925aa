"""Finds the example question that heard words miss by one word, though all are the kiosk's own."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from agents.nlp.language.sounds import similarity

_WORDS = range(3, 9)  # Fewer give no context, and in more one wrong word seldom changes the answer.
_MOST_EXAMPLES = 20_000
_MOST_COMPARED = 20
_ALIKE, _ALIKE_FROM_ITS_START = 0.7, 0.45  # A word's beginning is its clearest part.


class Slips:
    def __init__(self, examples: Collection[tuple[str, ...]], language: str) -> None:
        self._examples = examples
        self._language = language
        self._fillers: dict[str, list[str]] = defaultdict(list)
        for words in sorted(each for each in examples if len(each) in _WORDS)[:_MOST_EXAMPLES]:
            for gapped, word in _gaps(words):
                self._fillers[gapped].append(word)

    def __call__(self, words: Sequence[str]) -> list[str]:
        if len(words) not in _WORDS or tuple(words) in self._examples:
            return []
        return [
            meant
            for gapped, heard in _gaps(words)
            for meant in self._fillers.get(gapped, [])[:_MOST_COMPARED]
            if self._is_slip(heard, meant)
        ]

    def _is_slip(self, heard: str, meant: str) -> bool:
        if heard.removesuffix("s") == meant.removesuffix("s") or not (heard + meant).isalpha():
            return False
        least = _ALIKE_FROM_ITS_START if heard[:2] == meant[:2] else _ALIKE
        return similarity(heard, meant, self._language) >= least


def _gaps(words: Sequence[str]) -> Iterator[tuple[str, str]]:
    for at, word in enumerate(words):
        yield " ".join((*words[:at], "_", *words[at + 1 :])), word

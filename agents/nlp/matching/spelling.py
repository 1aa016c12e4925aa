"""Mends a slip of the finger or of the ear, by the words that the kiosk knows."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise

from rapidfuzz import process
from rapidfuzz.distance import OSA, Indel, JaroWinkler

from agents.nlp.language.lexicon import Lexicon, content_words, plain
from agents.nlp.language.sounds import similarity

_WORD = re.compile(r"[^\W\d_]{4,30}")
_MOST_MENDED = 8  # Text with more unknown words is in another language, or in none.
_LONG_LETTERS = 8  # Such a word is still recognisable with two slips in it.
_SAME_SOUND = 0.95
_SHORTEST_HALF = 3
_MOST_CANDIDATES = 5
_MISHEARD = 0.45  # "Toys" and "toilets". It only ever leads to a question back.
_BARELY_MISHEARD = 0.8
_MENDED_WORDS = range(3, 15)  # Fewer give no context, and more are no simple question.
_COMPARED, _MOST_GUESSES = 12, 3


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
        near = process.extract(word, self._known, scorer=OSA.distance, score_cutoff=2, limit=None)
        # A letter is more often left out than replaced: "wher" is "where", and not "when".
        near.sort(key=lambda each: (each[1], -Indel.normalized_similarity(word, each[0])))
        for known, distance, _ in near[:_MOST_CANDIDATES]:
            if distance <= slips and known[0] == word[0]:
                return known
            if similarity(word, known, self._language) >= _SAME_SOUND:
                return known
        return ""


class SoundAlikes:
    """What misheard words may have been, by the words of the kiosk's questions."""

    def __init__(self, examples: Iterable[str], lexicon: Lexicon) -> None:
        """`examples` are plain."""
        self._lexicon = lexicon
        self._pairs = {pair for example in examples for pair in pairwise(["", *example.split()])}
        words = {word for _, word in self._pairs}
        self._words = sorted(word for word in words if self._has_meaning(word))
        self._after: dict[tuple[str, str], list[str]] = {}
        for before, word in sorted(self._pairs):
            if self._has_meaning(word):
                self._after.setdefault((before, word[0]), []).append(word)

    def of(self, text: str) -> list[tuple[str, float]]:
        """The text with one word replaced by one that sounds like it, and their similarity."""
        words = plain(text).split()
        if len(words) not in _MENDED_WORDS:
            return []
        guesses = []
        for at, word in enumerate(words):
            for other, alike in self._like(word, words[at - 1] if at else ""):
                guess = " ".join([*words[:at], other, *words[at + 1 :]])
                guesses.append((guess + "?" * text.endswith("?"), alike))
        return sorted(guesses, key=lambda each: -each[1])[:_MOST_GUESSES]

    def _like(self, word: str, before: str) -> Iterator[tuple[str, float]]:
        if not self._has_meaning(word):
            return
        # A word's beginning is its clearest part, and its neighbour says what can stand there.
        fitting = [] if (before, word) in self._pairs else self._after.get((before, word[0]), [])
        for known in dict.fromkeys((*_spelt_like(word, fitting), *_spelt_like(word, self._words))):
            least = _MISHEARD if known in fitting else _BARELY_MISHEARD
            for other in dict.fromkeys((known, known.removesuffix("s"))):
                alike = similarity(word, other, self._lexicon.language)
                if alike >= least and other.removesuffix("s") != word.removesuffix("s"):
                    yield other, alike
                    break

    def _has_meaning(self, word: str) -> bool:
        return word.isalpha() and bool(content_words(word, self._lexicon))


def _spelt_like(word: str, words: Sequence[str]) -> list[str]:
    near = process.extract(word, words, scorer=JaroWinkler.similarity, limit=_COMPARED)
    return [each for each, _, _ in near]

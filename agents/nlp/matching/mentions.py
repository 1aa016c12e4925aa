"""Finds the row whose answer mentions what is asked about, though no example does."""

from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import pairwise

from agents.nlp.content import Row
from agents.nlp.language.lexicon import plain
from agents.nlp.matching.vocabulary import Vocabulary, stem
from languages.prose import sentences
from models.embedding import Vectors

_MOST_ROWS = 3
_MIN_COVERAGE = 0.6  # Of the question's own words, by their rarity.
_MIN_COSINE = 0.3
# The chance that the answer is wanted, when its row holds:
_A_NAME = 0.85  # two or more of the question's words side by side;
_ALL_WORDS = 0.75  # all of several words;
_ONE_WORD = 0.5  # the only word, or some of them. That is enough to ask.


def mentions(
    words: Sequence[str],
    vector: Vectors,
    rows: Mapping[str, Row],
    vocabulary: Vocabulary,
    closed: Collection[str],
    embed: Callable[[str], Vectors],
) -> dict[str, float]:
    """The chance of each such row. `words` are the question's own, in order."""
    total = sum(map(vocabulary.rarity, words))
    found: dict[str, tuple[float, float]] = {}
    for name in vocabulary.best_holders(words, _MOST_ROWS):
        row, lacking = rows.get(name), vocabulary.lacking(name, words)
        if row is None or name in closed or not (row.questions or row.title):
            continue
        if sum(map(vocabulary.rarity, lacking)) > (1 - _MIN_COVERAGE) * total:
            continue
        asked = {stem(word) for word in words} - _stems(" ".join(row.questions))
        sentence = max(sentences(row.answer), key=lambda each: len(asked & _stems(each)))
        if asked.isdisjoint(_stems(sentence)):
            continue
        if (cosine := float(embed(sentence) @ vector)) >= _MIN_COSINE:
            found[name] = _chance(words, asked, sentence, lacking, vocabulary), cosine
    # Rows that mention it alike share the chance, and the nearest in meaning gets most of it.
    weights = {name: (chance * cosine) ** 6 for name, (chance, cosine) in found.items()}
    return {name: found[name][0] * each / sum(weights.values()) for name, each in weights.items()}


def _chance(
    words: Sequence[str],
    asked: set[str],
    sentence: str,
    lacking: Sequence[str],
    vocabulary: Vocabulary,
) -> float:
    pairs = set(pairwise(map(stem, words))) & set(pairwise(map(stem, plain(sentence).split())))
    if any(asked.issuperset(pair) for pair in pairs) and all(map(vocabulary.holders, lacking)):
        return _A_NAME
    return _ALL_WORDS if len(words) > 1 and not lacking else _ONE_WORD


def _stems(text: str) -> set[str]:
    return set(map(stem, plain(text).split()))

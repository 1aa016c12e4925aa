"""Tells a few similar rows apart, by a ridge classifier that is fitted to them on the spot.

What separates "book a table" from "cancel my table" is lost among all of a kiosk's rows, and plain
between the two. Fitting it for each question also leaves nothing to train when the sheet changes.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from agents.nlp.language.lexicon import plain
from models.embedding import Vectors

_WORDS_SHARE = 0.4  # Of the kernel, beside the embedding's 1.
_RIDGE = 0.3


def contest(
    words: str, vector: Vectors, texts: Sequence[str], vectors: Vectors, owners: NDArray[np.intp]
) -> list[float]:
    """For each owner of these examples, a score that is 1 higher if the question is theirs."""
    points = np.vstack([vectors, vector]) - vectors.mean(axis=0)
    bags = _bags([*map(plain, texts), words])
    bags -= bags[:-1].mean(axis=0)
    kernel = points @ points.T + _WORDS_SHARE * bags @ bags.T
    targets = np.eye(owners.max() + 1)[owners]
    weights = np.linalg.solve(kernel[:-1, :-1] + _RIDGE * np.eye(len(owners)), kernel[-1, :-1])
    return [float(each) for each in weights @ (targets - targets.mean(axis=0))]


def _bags(texts: Sequence[str]) -> Vectors:
    """Unit vectors of their words and pairs of words."""
    places: dict[object, int] = {}
    held = [
        [places.setdefault(term, len(places)) for term in (*words, *pairwise(words))]
        for words in map(str.split, texts)
    ]
    bags = np.zeros((len(texts), len(places)), np.float32)
    for bag, terms in zip(bags, held, strict=True):
        bag[terms] = 1
    return np.asarray(bags / np.sqrt(np.maximum(bags.sum(axis=1, keepdims=True), 1)), np.float32)

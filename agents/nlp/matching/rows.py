"""Which answer a question is for, and how likely that is to be right.

The confidence is the product of two chances: that the kiosk has an answer for the question at all,
from how like the best answer's examples it is; and that the best is the one, from its lead over the
next. scripts/eval_intents.py shows how well that matches the share of right answers.
"""

import hashlib
import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from agents.nlp.language.lexicon import plain
from agents.nlp.matching import classifier
from agents.nlp.matching.encoder import Encoder
from agents.nlp.matching.overlap import Overlap
from models.embedding import Vectors

_OVERLAP_LOGITS = 3.0  # Shared words settle what the embedding blurs, such as names.
_CENTROID_SHARE, _NEAREST_SHARE, _OVERLAP_SHARE = 0.6, 0.4, 0.2  # Of a similarity.
# An unanswerable question resembles the best answer by chance, and more so the more alike the
# answers are. So the similarity that gives even odds follows from the kiosk's own examples.
_FLOOR_SHARE = 0.72
_FLOOR_RANGE = (0.19, 0.36)
_FLOOR_SAMPLE = 2000
_SIMILARITY_SLOPE = 20.0
_LEAD_SLOPE, _LEAD_OFFSET = 1.5, 0.3


@dataclass(frozen=True)
class Match:
    answer: str
    similarity: float
    in_scope: float
    confidence: float
    runner_up: str = ""


class Intents:
    def __init__(self, examples: Mapping[str, Sequence[str]], encoder: Encoder) -> None:
        """There is at least one answer, and each has an example."""
        self._ids = list(examples)
        self._places = {answer: place for place, answer in enumerate(examples)}
        self._texts = [text for texts in examples.values() for text in texts]
        sizes = [len(texts) for texts in examples.values()]
        self._owners = np.repeat(np.arange(len(sizes)), sizes)
        self._starts = np.cumsum([0, *sizes])
        self._examples = encoder.vectors("examples", self._texts)
        self._sums: Vectors = np.add.reduceat(self._examples, self._starts[:-1])
        self._centroids = _unit(self._sums)
        self._overlap = Overlap([map(plain, texts) for texts in examples.values()])
        self._weights = self._fitted(encoder)
        self._floor = self._chance_similarity()

    def match(self, text: str, vector: Vectors, closed: Collection[str] = ()) -> Match:
        """The best answer that is not `closed`."""
        overlap = self._overlap.cosines(plain(text))
        logits = self._weights @ vector + _OVERLAP_LOGITS * overlap
        logits[[self._places[answer] for answer in closed if answer in self._places]] = -np.inf
        ranked = [place for place in np.argsort(-logits, kind="stable")[:2] if logits[place] > -1e9]
        if not ranked:
            return Match("", 0.0, 0.0, 0.0)
        best, *others = ranked
        similarity = self.similarity(self._ids[best], vector) + _OVERLAP_SHARE * overlap[best]
        in_scope = _sigmoid(_SIMILARITY_SLOPE * (similarity - self._floor))
        lead = logits[best] - logits[others[0]] if others else math.inf
        runner_up = self._ids[others[0]] if others else ""
        if others and similarity < 1 and self._overlap.is_tie(plain(text), best, others[0]):
            lead = 0.0
        confidence = in_scope * _sigmoid(_LEAD_SLOPE * lead + _LEAD_OFFSET)
        return Match(self._ids[best], float(similarity), in_scope, confidence, runner_up)

    def similarity(self, answer: str, vector: Vectors) -> float:
        place = self._places[answer]
        nearest = (self._examples[self._starts[place] : self._starts[place + 1]] @ vector).max()
        return float(_CENTROID_SHARE * self._centroids[place] @ vector + _NEAREST_SHARE * nearest)

    def strays(self, lead: float) -> Iterator[tuple[str, str, str]]:
        """Examples nearer by `lead` to another answer than to the rest of their own.

        Each comes as its answer, its text and that other answer.
        """
        for text, vector, owner in zip(self._texts, self._examples, self._owners, strict=True):
            cosines = self._centroids @ vector
            rest = self._sums[owner] - vector
            if rest.any():
                cosines[owner] = _unit(rest) @ vector + lead
                if (other := cosines.argmax()) != owner:
                    yield self._ids[owner], text, self._ids[other]

    def _fitted(self, encoder: Encoder) -> Vectors:
        key = hashlib.sha256(self._examples.data)
        key.update(self._owners.tobytes() + classifier.RECIPE.encode())
        (weights,) = encoder.cache.values(
            "head",
            [key.hexdigest()],
            lambda _: classifier.fit_head(self._examples, self._owners, self._centroids).tobytes(),
        )
        return np.frombuffer(weights, np.float32).reshape(self._centroids.shape)

    def _chance_similarity(self) -> float:
        sample = slice(None, None, 1 + len(self._owners) // _FLOOR_SAMPLE)
        cosines = self._examples[sample] @ self._centroids.T
        cosines[np.arange(len(cosines)), self._owners[sample]] = 0
        return float(np.clip(_FLOOR_SHARE * np.median(cosines.max(axis=1)), *_FLOOR_RANGE))


def _unit(vectors: Vectors) -> Vectors:
    units: Vectors = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return units


def _sigmoid(logit: float) -> float:
    return 1 / (1 + math.exp(-logit))

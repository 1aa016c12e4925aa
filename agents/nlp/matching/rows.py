"""How like a question is to each row's examples. Nothing is trained, so the cost is linear."""

from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np

from agents.nlp.matching.confidence import Likeness
from agents.nlp.matching.contest import contest
from agents.nlp.matching.encoder import Encoder
from agents.nlp.matching.vocabulary import Vocabulary
from models.embedding import Vectors

_CANDIDATES = 5
_BY_WORDS = 2  # More candidates, for the names and numbers that an embedding blurs.
_CONTESTANTS = 20  # The nearest examples of each candidate.
_SAMPLE = 4000  # Examples, which are enough to show how a kiosk's questions vary.
_COMMON_SHARE = 0.85  # Of what all rows share, such as the kiosk's topic, which is taken off.
_FEW_ROWS = 5  # The mean of so few says as much of them as of the topic.
_WHITENING = 0.5
_FOREIGN_WHITENING = 1.5  # Wording does not carry over to another language at all.
_FEW_EXAMPLES = 400  # How examples vary within rows is half trusted when it is seen in so many.
_RIDGE = 0.1
_MOST_VOTERS = 150  # More rows would shrink every vote, and so change what a vote means.
_USUAL_TIGHTNESS, _USUAL_WEIGHT = 0.65, 2
_COVERAGE_A_COSINE, _COSINE_OF_NO_COVERAGE = 0.8, 0.2  # A little less than in one language.
_BLOCK = 512  # Examples at a time, which bounds memory for a large sheet.


class Rows:
    def __init__(
        self,
        examples: Mapping[str, Sequence[str]],
        vocabulary: Vocabulary,
        encoder: Encoder,
        foreign: Collection[str] = (),
    ) -> None:
        """There is at least one answer, and each has an example: `foreign` ones, only in another
        language than the questions'."""
        self._foreign = foreign
        self._vocabulary = vocabulary
        self._ids = list(examples)
        self._places = {answer: place for place, answer in enumerate(examples)}
        self._texts = [text for texts in examples.values() for text in texts]
        sizes = np.array([len(texts) for texts in examples.values()])
        self._owners = np.repeat(np.arange(len(sizes)), sizes)
        self._starts = np.cumsum([0, *sizes])
        self._examples = encoder.vectors("examples", self._texts)
        self._means: Vectors = np.array(
            [self._of(place).mean(axis=0) for place in range(len(sizes))]
        )
        self._common = _COMMON_SHARE * self._means.sum(axis=0) / (len(sizes) + _FEW_ROWS)
        sample = slice(None, None, 1 + len(self._owners) // _SAMPLE)
        self._whitening = self._fit_whitening(sample)
        self._centres = _unit((self._means - self._common) @ self._whitening)
        weights = 1 / sizes[self._owners[sample]]
        weights *= min(len(sizes), _MOST_VOTERS) / weights.sum()
        moments = (self._examples[sample].T * weights.astype(np.float32)) @ self._examples[sample]
        self._voting = np.linalg.inv(moments + _RIDGE * np.eye(len(moments), dtype=np.float32))

    def __contains__(self, answer: str) -> bool:
        return answer in self._places

    def candidates(
        self, words: str, vector: Vectors, closed: Collection[str]
    ) -> list[tuple[str, Likeness]]:
        """The likeliest answers that are not `closed`, best first. `words` are plain."""
        centres = self._centres @ _unit((vector - self._common) @ self._whitening)
        nearest = np.maximum.reduceat(self._examples @ vector, self._starts[:-1])
        order = np.argsort(-(centres + nearest / 2), kind="stable")[: _CANDIDATES + len(closed)]
        found = [self._ids[place] for place in order if self._ids[place] not in closed]
        worded = self._vocabulary.best_holders(words.split(), _BY_WORDS)
        found[_CANDIDATES:] = [each for each in worded if each in self and each not in closed]
        answers = list(dict.fromkeys(found))
        if not answers:
            return []
        places = [self._places[answer] for answer in answers]
        votes = self._means[places] @ (self._voting @ vector)
        coverages = self._vocabulary.coverages(words, answers)
        for at, answer in enumerate(answers):
            if answer in self._foreign:  # The words that it would have shared, by their meaning.
                usual = _COVERAGE_A_COSINE * (float(nearest[places[at]]) - _COSINE_OF_NO_COVERAGE)
                coverages[at] = max(coverages[at], usual)
        contested = self._contest(words, vector, places)
        likenesses = [
            Likeness(
                float(centres[place]),
                float(nearest[place]),
                coverages[at],
                float(votes[at]),
                contested[at],
                len(self._of(place)),
                self._tightness(place),
            )
            for at, place in enumerate(places)
        ]
        return sorted(zip(answers, likenesses, strict=True), key=lambda each: -each[1].score)

    def similarity(self, answer: str, vector: Vectors) -> float:
        """The same for every kiosk, unlike a `Likeness`."""
        place = self._places[answer]
        nearest = (self._of(place) @ vector).max()
        return float(0.6 * _unit(self._means[place]) @ vector + 0.4 * nearest)

    def nearest(self, answer: str, vector: Vectors) -> float:
        return float((self._of(self._places[answer]) @ vector).max())

    def strays(self, lead: float) -> Iterator[tuple[str, str, str]]:
        """Examples nearer by `lead` to another answer than to the rest of their own.

        Each comes as its answer, its text and that other answer.
        """
        centroids, sizes = _unit(self._means), np.diff(self._starts)
        accompanied = np.flatnonzero(sizes[self._owners] > 1)
        for start in range(0, len(accompanied), _BLOCK):
            block = accompanied[start : start + _BLOCK]
            vectors, owners = self._examples[block], self._owners[block]
            rests = _unit(self._means[owners] * sizes[owners, None] - vectors)
            cosines = vectors @ centroids.T
            cosines[np.arange(len(block)), owners] = (rests * vectors).sum(axis=1) + lead
            for example, owner, other in zip(block, owners, cosines.argmax(axis=1), strict=True):
                if other != owner:
                    yield self._ids[owner], self._texts[example], self._ids[other]

    def _of(self, place: int) -> Vectors:
        return self._examples[self._starts[place] : self._starts[place + 1]]

    def _contest(self, words: str, vector: Vectors, places: Sequence[int]) -> list[float]:
        chosen = [
            self._starts[at] + np.argsort(-self._of(at) @ vector, kind="stable")[:_CONTESTANTS]
            for at in places
        ]
        examples = np.concatenate(chosen)
        owners = np.repeat(np.arange(len(places)), [len(each) for each in chosen])
        texts = [self._texts[example] for example in examples]
        return contest(words, vector, texts, self._examples[examples], owners)

    def _tightness(self, place: int) -> float:
        """The mean cosine of each example to the others, held out in turn."""
        own = self._of(place)
        if len(own) == 1:
            return _USUAL_TIGHTNESS
        total = float((_unit(own.sum(axis=0) - own) * own).sum())
        return (total + _USUAL_WEIGHT * _USUAL_TIGHTNESS) / (len(own) + _USUAL_WEIGHT)

    def _fit_whitening(self, sample: slice) -> Vectors:
        """Shrinks the directions in which one row's examples differ, which are those of wording."""
        residuals = self._examples[sample] - self._means[self._owners[sample]]
        scatter, size = residuals.T @ residuals, residuals.shape[1]
        spare = len(self._owners) - len(self._ids)
        strength = _FOREIGN_WHITENING if 2 * len(self._foreign) > len(self._ids) else _WHITENING
        weight = strength * size * spare / (spare + _FEW_EXAMPLES) / max(scatter.trace(), 1e-9)
        values, directions = np.linalg.eigh(weight * scatter + np.eye(size))
        return np.asarray(directions / np.sqrt(values), np.float32)


def _unit(vectors: Vectors) -> Vectors:
    units: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return units

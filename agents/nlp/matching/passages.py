"""Finds the passages of the kiosk's documents that bear on a question."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from agents.nlp.language.lexicon import Lexicon, content_words, plain
from agents.nlp.matching.encoder import Encoder
from agents.nlp.matching.finding import Finding
from agents.nlp.matching.overlap import Overlap
from bus.events import Card, Reply
from models.embedding import Vectors
from models.reranking import Reranker

_MAX_PASSAGES = 3
_COVERAGE_SHARE = 0.3  # Added to the cosine, for holding all of the question's own words.
_MIN_SCORE = 0.55
_MIN_COVERAGE_ALONE = 0.7  # With no model.


@dataclass(frozen=True)
class Passage:
    source: str  # The document's title, and the page if it has pages.
    heading: str
    text: str


class Passages:
    def __init__(
        self,
        passages: Sequence[Passage],
        encoder: Encoder | None,
        reranker: Reranker | None,
        lexicon: Lexicon,
        phrases: Mapping[str, str],
    ) -> None:
        self._phrases = phrases
        self._passages = passages
        self._lexicon = lexicon
        texts = [f"{passage.heading}\n{passage.text}" for passage in passages]
        self._overlap = Overlap([[plain(text)] for text in texts])
        self._vectors = encoder.vectors("passages", texts) if encoder and texts else None

    def search(self, text: str, vector: Vectors | None) -> list[tuple[Passage, float]]:
        """Best first, each with a score that compares with an intent's similarity."""
        scores = self._overlap.coverage(content_words(plain(text), self._lexicon))
        least = _MIN_COVERAGE_ALONE
        if vector is not None and self._vectors is not None:
            scores, least = self._vectors @ vector + _COVERAGE_SHARE * scores, _MIN_SCORE
        best = np.argsort(-scores, kind="stable")[:_MAX_PASSAGES]
        return [(self._passages[at], float(scores[at])) for at in best if scores[at] >= least]

    def quote(self, text: str, vector: Vectors | None) -> Finding | None:
        """The sentences that answer the question."""
        for passage, score in self.search(text, vector):
            said = self._phrases["quote"].replace("{source}", passage.source)
            card = Card(id="passage", title=passage.source, text=passage.text)
            reply = Reply(
                text=said.replace("{passage}", passage.text), level="documents", cards=(card,)
            )
            return Finding(reply, min(score + 0.2, 1), passage.source)
        return None

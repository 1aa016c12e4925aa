"""Turns what speaks for a quotation into the chance that it answers the question."""

import math
from dataclasses import dataclass

# The sizes that the weights were chosen at, in sentences. They are not stretched beyond them.
_FEW, _MANY = 15, 1250


@dataclass(frozen=True)
class Evidence:
    score: float  # The reranker's, or without it the one that the sentence was found by.
    lead: float  # Over the best sentence that is not quoted.
    cosine: float
    coverage: float  # The share of the question's words that the paragraph holds.
    lacks_kind: bool  # A number, a time or a name is asked for, and none is quoted.
    sentences: int  # In all the documents. Among more, some will fit well by chance.

    def terms(self, max_lead: float) -> tuple[float, ...]:
        size = math.log(min(max(self.sentences, _FEW), _MANY) / _FEW, _MANY / _FEW)
        lead = min(self.lead, max_lead)
        return self.score, lead, self.cosine, self.coverage, self.lacks_kind, size, 1


@dataclass(frozen=True)
class Scale:
    """A logistic curve. `scripts/evaluations/eval_documents.py` shows how well it holds."""

    max_lead: float  # A larger lead proves no more.
    weights: tuple[float, ...]  # Of `Evidence.terms`, in order.

    def chance(self, evidence: Evidence) -> float:
        terms = zip(self.weights, evidence.terms(self.max_lead), strict=True)
        return 1 / (1 + math.exp(-sum(weight * term for weight, term in terms)))


# For a kiosk where a third of the questions that reach the documents are not covered by them.
BY_READING = Scale(5, (0.26, 0.63, 0.64, 2.03, -0.29, -1.72, -2.18))
# These two are used in languages that they were not measured in, so they assume over a half.
BY_MEANING = Scale(0.3, (5.57, 11.54, -0.63, -0.7, -1.56, 0.26, -5.68))
BY_WORDS = Scale(0.5, (1.13, 6.07, 0, 1.45, -1.0, 0.78, -5.13))
# For a question in another language than the documents'. It was fitted to English questions with
# their words left out of account, and assumes over a half too.
ACROSS_LANGUAGES = Scale(0.3, (2.97, 20.9, 0, 0, 0, 0, -3.9))

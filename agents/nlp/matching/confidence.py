"""From how like a question each row is, to the chance that a row is the right one.

The weights are those of two logistic regressions, on kiosks of 1 to 150 rows with 1 to 34 examples
each. eval_intents.py shows how well the result matches the share of right answers.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

_MOST = 0.98  # Only an example, word for word, is surer.
_SHARE_RANGE = (0.001, 0.999)
_UNWRITTEN_SCORE = 3.0  # Of a rival that the sheet lacks. Without it, a lone row would always lead.
# Below this tightness a row is about any song or city, and no question will be very like it.
_LOOSE, _LOOSEST = 0.6, 0.12
_MANY_EXAMPLES = 10  # Among more, one is like the question by chance.
_CLEAR_LEAD = 0.95  # The share of a row that has no rival to speak of.


@dataclass(frozen=True)
class Likeness:
    """Of a question and one row."""

    centre: float  # Cosine to the row's centre, where the kiosk's rows differ most.
    nearest: float  # Plain cosine to its nearest example.
    coverage: float  # The share of the question's letter sequences that it holds.
    vote: float  # Of a ridge classifier. Beyond `centre`, it shows likeness of a few words only.
    contest: float  # Against the few rows that are most like it.
    examples: int
    tightness: float  # How alike its own examples are. A tight row is owed a closer question.

    @property
    def score(self) -> float:
        return (
            13 * self.centre
            + 3.4 * self.nearest
            + 3 * self.coverage
            - 3.3 * self.vote
            + 2.5 * self.contest
        )


@dataclass(frozen=True)
class Ranking:
    """The rows and skills that a question may be for."""

    chances: tuple[tuple[str, float], ...] = ()  # Best first.
    similarity: float = 0.0  # To the best, and 1 for one of its examples.
    in_scope: float = 0.0  # The best's chance if it had no rival.
    level: Literal["intent", "keyword"] = "intent"

    @property
    def answer(self) -> str:
        return self.chances[0][0] if self.chances else ""

    @property
    def confidence(self) -> float:
        return self.chances[0][1] if self.chances else 0.0


def shares(rows: Sequence[Likeness]) -> list[float]:
    """Each one's chance against the others."""
    odds = [math.exp(row.score - _UNWRITTEN_SCORE) for row in rows]
    return [each / (1 + sum(odds)) for each in odds]


def chance(best: Likeness, share: float = _CLEAR_LEAD) -> float:
    share = min(max(share, _SHARE_RANGE[0]), _SHARE_RANGE[1])
    log_odds = (
        1.1
        + 0.25 * best.score
        + 1.31 * math.log(share)
        + 0.51 * math.log(share / (1 - share))
        - 3.0 * best.vote
        - 3.07 * best.tightness
        + 9 * min(max(_LOOSE - best.tightness, 0), _LOOSEST)
        - 0.3 * math.log(max(best.examples / _MANY_EXAMPLES, 1))
    )
    return min(_MOST, 1 / (1 + math.exp(-log_odds)))


def with_odds(probability: float, factor: float) -> float:
    """After evidence that makes it `factor` times as likely as not."""
    return factor * probability / (factor * probability + 1 - probability)

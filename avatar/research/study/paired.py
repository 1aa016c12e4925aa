"""Paired differences between two replays of the same files, with Student's t intervals."""

import math
from collections import defaultdict
from statistics import fmean, stdev

import msgspec

from avatar.research.study.rows import Visit

MEASURES = {
    "median_decision_ms": "Median time from the visitor's last word to the decision to reply",
    "median_reply_ms": "Median time from the visitor's last word to the avatar's first sound",
    "turns": "Spoken and typed turns",
    "replies": "Times that the avatar set out to speak",
    "answered": "Answers",
    "asked_back": "Questions back",
    "handed_off": "Hand-offs",
    "ignored": "Turns let pass",
    "unknown": "Replies that the recording does not hold, and that may have been answers",
    "interruptions": "Interruptions of the avatar",
    "cut_short": "Replies cut short",
    "avatar_speech_ms": "Time that the avatar spoke",
    "overlap_ms": "Time that a voice and the avatar overlapped",
}
_COVERAGE = 0.95


class ComparisonRow(msgspec.Struct):
    measure: str
    pairs: int
    mean_a: float | None = None
    mean_b: float | None = None
    difference: float | None = None
    low: float | None = None
    high: float | None = None


class Comparison:
    """One person's visits are not independent, so they are averaged into one pair."""

    def __init__(self) -> None:
        self.files = 0
        self.diverged_files = 0
        self.turns = 0
        self.diverged_turns = 0
        self.kinds: set[str] = set()
        self._sums: dict[str, dict[object, list[float]]] = defaultdict(dict)  # A, B and a count.

    def add(self, a: Visit, b: Visit) -> None:
        self.files += 1
        self.kinds |= {a.session.replay, b.session.replay}
        self.diverged_files += any(each.session.diverged_ms is not None for each in (a, b))
        self.turns += len(b.turns)
        self.diverged_turns += sum(turn.diverged for turn in b.turns)
        person = a.session.participant or self.files
        for measure in MEASURES:
            values = getattr(a.session, measure), getattr(b.session, measure), 1
            if None not in values:
                sums = self._sums[measure].setdefault(person, [0, 0, 0])
                sums[:] = (before + value for before, value in zip(sums, values, strict=True))

    def pairs(self, measure: str) -> list[tuple[float, float]]:
        return [(a / count, b / count) for a, b, count in self._sums[measure].values()]

    def rows(self) -> list[ComparisonRow]:
        return [compare(measure, self.pairs(measure)) for measure in MEASURES]


def compare(measure: str, pairs: list[tuple[float, float]]) -> ComparisonRow:
    if not pairs:
        return ComparisonRow(measure, 0)
    differences = [b - a for a, b in pairs]
    mean, count = fmean(differences), len(pairs)
    row = ComparisonRow(
        measure, count, fmean(a for a, _ in pairs), fmean(b for _, b in pairs), mean
    )
    # With no spread there is none to estimate, and a width of 0 would claim certainty.
    if count > 1 and (spread := stdev(differences)) > 1e-9:
        margin = _t_quantile(count - 1) * spread / math.sqrt(count)
        row.low, row.high = mean - margin, mean + margin
    return row


def _t_quantile(freedom: int) -> float:
    """With t = sqrt(freedom) * tan(angle), the angle's density is cos(angle) ** (freedom - 1)."""
    import numpy as np

    edges = np.linspace(0, math.pi / 2, 100_001)
    mass = np.cumsum(np.cos((edges[1:] + edges[:-1]) / 2) ** (freedom - 1))
    return math.sqrt(freedom) * math.tan(np.interp(_COVERAGE * mass[-1], mass, edges[1:]))

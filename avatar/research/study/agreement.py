"""How well our stretches of time agree with a person's, as events and moment by moment."""

from bisect import bisect_left, bisect_right
from statistics import fmean, median

import msgspec

from avatar.research.study.spans import Span, shared_ms, total_ms


class Score(msgspec.Struct):
    """A share is None where it would be 0 out of 0."""

    kind: str
    labels: str  # What the researcher called it.
    labelled: int
    found: int
    matched: int
    precision: float | None
    recall: float | None
    f1: float | None
    time_precision: float | None = None
    time_recall: float | None = None
    kappa: float | None = None
    onset_error_ms: float | None = None
    onset_bias_ms: float | None = None
    offset_error_ms: float | None = None


def agree(
    kind: str, labels: str, theirs: list[Span], ours: list[Span], total: int, tolerance_ms: int
) -> Score:
    """`total` is the length of the file, in milliseconds."""
    pairs = match(theirs, ours, tolerance_ms)
    hits = len(pairs)
    shares = _share(hits, len(ours)), _share(hits, len(theirs))
    f1 = _share(2 * hits, len(ours) + len(theirs))
    score = Score(kind, labels, len(theirs), len(ours), hits, *shares, f1)
    if pairs:
        late_ms = [our.start_ms - their.start_ms for their, our in pairs]
        score.onset_error_ms, score.onset_bias_ms = float(median(map(abs, late_ms))), fmean(late_ms)
    if ends_ms := [abs(b.end_ms - a.end_ms) for a, b in pairs if total_ms([a]) and total_ms([b])]:
        score.offset_error_ms = float(median(ends_ms))
    labelled, found, both = total_ms(theirs), total_ms(ours), shared_ms(theirs, ours)
    if labelled and (found or not ours):  # Moments take up no time to agree on.
        score.time_precision, score.time_recall = _share(both, found), _share(both, labelled)
        # Cohen's kappa is 1 less the disagreement over that which chance would give.
        by_chance = labelled * (total - found) + found * (total - labelled)
        if by_chance:
            score.kappa = 1 - total * (labelled + found - 2 * both) / by_chance
    return score


def match(theirs: list[Span], ours: list[Span], tolerance_ms: int) -> list[tuple[Span, Span]]:
    """One to one, among those that overlap or nearly do. The closest fits are paired first."""
    ours = sorted(ours)
    starts = [our.start_ms for our in ours]
    longest_ms = max((our.end_ms - our.start_ms for our in ours), default=0)
    candidates = []
    for i, their in enumerate(theirs):
        first = bisect_left(starts, their.start_ms - tolerance_ms - longest_ms)
        for j in range(first, bisect_right(starts, their.end_ms + tolerance_ms)):
            overlap_ms = min(their.end_ms, ours[j].end_ms) - max(their.start_ms, starts[j])
            if overlap_ms >= -tolerance_ms:
                candidates.append((-overlap_ms, abs(their.start_ms - starts[j]), their, i, j))
    paired: dict[int, int] = {}
    taken = set()
    for *_, i, j in sorted(candidates):
        if i not in paired and j not in taken:
            paired[i] = j
            taken.add(j)
    return [(theirs[i], ours[j]) for i, j in sorted(paired.items())]


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None

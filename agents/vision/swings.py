"""Finds to-and-fro movement, of which waves, nods and shakes are made."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

Sample = tuple[int, float]  # A time in ms, and a position.
_ENDS = 0.15  # The share of a swing at either end that counts as resting there.


@dataclass(frozen=True)
class Swing:
    start_ms: int
    end_ms: int
    change: float

    @property
    def size(self) -> float:
        return abs(self.change)


def latest_swings(
    samples: Sequence[Sample], *, min_size: float, max_swing_ms: int, max_rest_ms: int
) -> list[Swing]:
    """The run of quick swings, each against the one before, that is still going on."""
    run: list[Swing] = []
    turns = _turning_points([position for _, position in samples], min_size)
    for first, last in itertools.pairwise(turns):
        swing = _without_rests(samples[first : last + 1])
        if run and swing.start_ms - run[-1].end_ms > max_rest_ms:
            run = []
        run = [*run, swing] if swing.end_ms - swing.start_ms <= max_swing_ms else []
    return run if run and samples[-1][0] - run[-1].end_ms <= max_rest_ms else []


def _turning_points(positions: Sequence[float], min_size: float) -> list[int]:
    turns: list[int] = []
    lowest = highest = 0
    rising: bool | None = None
    for index, position in enumerate(positions):
        if position < positions[lowest]:
            lowest = index
        if position > positions[highest]:
            highest = index
        if rising is not True and position - positions[lowest] >= min_size:
            turns.append(lowest)
            rising, highest = True, index
        elif rising is not False and positions[highest] - position >= min_size:
            turns.append(highest)
            rising, lowest = False, index
    return [*turns, highest if rising else lowest] if turns else []


def _without_rests(samples: Sequence[Sample]) -> Swing:
    origin = samples[0][1]
    change = samples[-1][1] - origin
    progress = [(at_ms, (position - origin) / change) for at_ms, position in samples]
    end_ms = next(at_ms for at_ms, share in progress if share >= 1 - _ENDS)
    start_ms = max(at_ms for at_ms, share in progress if share <= _ENDS and at_ms < end_ms)
    return Swing(start_ms, end_ms, change)

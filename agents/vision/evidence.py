"""Turns a measurement into support for a claim, from 0 to 1. Half is the decision's boundary."""

ENOUGH = 0.5


def support(value: float, *, no: float, yes: float) -> float:
    """0 at `no` and 1 at `yes`, whichever is the greater, and a straight line between."""
    return min(1.0, max(0.0, float(value - no) / (yes - no)))

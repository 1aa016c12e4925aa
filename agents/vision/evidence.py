"""Turns a measurement into support for a claim, from 0 to 1. Half is the decision's boundary."""

ENOUGH = 0.5
SUREST = 0.97  # The landmarks are themselves an estimate.


def support(value: float, *, no: float, yes: float) -> float:
    """0 at `no` and 1 at `yes`, whichever is the greater, and a straight line between."""
    return min(1.0, max(0.0, float(value - no) / (yes - no)))


def beyond(value: float, *, least: float, clear: float) -> float:
    """The confidence in something that has already reached `least`."""
    return ENOUGH + (SUREST - ENOUGH) * support(value, no=least, yes=clear)

"""Stretches of time, in milliseconds."""

from collections.abc import Iterable
from typing import NamedTuple

from avatar.research.annotations import Annotation


class Span(NamedTuple):
    start_ms: int
    end_ms: int


def spans_of(annotations: Iterable[Annotation]) -> list[Span]:
    return [Span(each.start_ms, each.end_ms) for each in annotations]


def total_ms(spans: Iterable[Span]) -> int:
    """Time that several cover counts once."""
    total, reached_ms = 0, 0
    for start_ms, end_ms in sorted(spans):
        total += max(0, end_ms - max(start_ms, reached_ms))
        reached_ms = max(reached_ms, end_ms)
    return total


def shared_ms(first: list[Span], second: list[Span]) -> int:
    return total_ms(first) + total_ms(second) - total_ms(first + second)

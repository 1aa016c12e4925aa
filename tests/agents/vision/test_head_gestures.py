"""Nods and shakes, on constructed motion."""

import math

import pytest

from agents.vision.head import Turn
from agents.vision.head_gestures import HeadGestures
from tests.agents.vision.footage import gestures


def seen(turn_at):
    head = HeadGestures()
    events = [e for ms in range(0, 3000, 100) for e in head.observe(ms, Turn(*turn_at(ms), 0))]
    return gestures(events)


def swing(at_ms, size_deg):
    return size_deg / 2 * math.sin(2 * math.pi * at_ms / 700)


@pytest.mark.parametrize(
    ("turn_at", "names"),
    [
        (lambda ms: (0, swing(ms, 14)), ["nod"]),
        (lambda ms: (swing(ms, 20), 0), ["shake"]),
        (lambda ms: (swing(ms, 3), swing(ms, 3)), []),
        (lambda ms: (swing(ms, 20), swing(ms + 175, 20)), []),
        (lambda ms: (30 if 500 < ms < 1500 else 0, 0), []),
    ],
    ids=["nodding", "shaking", "talking", "circling", "a glance aside"],
)
def test_a_movement_is_one_gesture_or_none(turn_at, names):
    assert [gesture.gesture for gesture in seen(turn_at)] == names


def test_a_slight_nod_is_less_sure():
    (slight,), (clear,) = (seen(lambda ms, size=size: (0, swing(ms, size))) for size in (6, 16))
    assert slight.confidence < 0.65 < 0.9 < clear.confidence

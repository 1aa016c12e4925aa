"""Nods and shakes, from the turn of one head over time."""

from collections import deque
from dataclasses import dataclass
from statistics import fmean

from agents.vision.evidence import ENOUGH, beyond, support
from agents.vision.head import Turn
from agents.vision.holds import Holds, Sighting, Sign
from agents.vision.swings import Sample, Swing, latest_swings
from bus.events import Event

_MEMORY_MS = 3000
_MAX_REST_MS = 350  # A head that waits longer before it turns back was looking at something.
_GRACE_MS = 800
_RETURN = 0.6  # How much of a swing the next must undo.


@dataclass(frozen=True)
class _Movement:
    sign: Sign
    swings: int
    max_swing_ms: int
    least_deg: float  # Heads move about this much in ordinary talk.
    clear_deg: float


_ONE_NOD = _Movement(Sign("nod"), swings=2, max_swing_ms=450, least_deg=7, clear_deg=13)
_NODDING = _Movement(Sign("nod"), swings=3, max_swing_ms=700, least_deg=5, clear_deg=10)
# Two swings would be a glance to the side and back.
_SHAKE = _Movement(Sign("shake"), swings=3, max_swing_ms=850, least_deg=6, clear_deg=15)


class HeadGestures:
    def __init__(self) -> None:
        self._turns: deque[tuple[int, Turn]] = deque()
        self._holds = Holds(_GRACE_MS)

    def observe(self, at_ms: int, turn: Turn | None) -> list[Event]:
        """`turn` is None when the frame does not show the head."""
        while self._turns and at_ms - self._turns[0][0] > _MEMORY_MS:
            self._turns.popleft()
        if turn is None:
            return self._holds.update(at_ms, {}, None)
        self._turns.append((at_ms, turn))
        pitch = [(time_ms, past.pitch_deg) for time_ms, past in self._turns]
        yaw = [(time_ms, past.yaw_deg) for time_ms, past in self._turns]
        new = (
            _find(_SHAKE, yaw, pitch) or _find(_NODDING, pitch, yaw) or _find(_ONE_NOD, pitch, yaw)
        )
        going_on = {
            movement.sign: swings[-1].end_ms
            for movement, along in ((_SHAKE, yaw), (_NODDING, pitch))
            if len(swings := _swings(movement, along)) > 1
        }
        return self._holds.update(at_ms, going_on, new)

    def end(self) -> list[Event]:
        self._turns.clear()
        return self._holds.release_all()


def _swings(movement: _Movement, along: list[Sample]) -> list[Swing]:
    return latest_swings(
        along,
        min_size=movement.least_deg,
        max_swing_ms=movement.max_swing_ms,
        max_rest_ms=_MAX_REST_MS,
    )


def _find(movement: _Movement, along: list[Sample], across: list[Sample]) -> Sighting | None:
    swings = _swings(movement, along)[-movement.swings :]
    if len(swings) < movement.swings or (movement is _ONE_NOD and swings[0].change > 0):
        return None
    if swings[-1].size < _RETURN * min(swing.size for swing in swings[:-1]):
        return None
    size_deg = fmean(swing.size for swing in swings[:-1])  # The last is not over yet.
    strayed = [angle for at_ms, angle in across if at_ms >= swings[0].start_ms]
    straightness = support((max(strayed) - min(strayed)) / size_deg, no=1.0, yes=0.4)
    if straightness < ENOUGH:
        return None
    clearness = beyond(size_deg, least=movement.least_deg, clear=movement.clear_deg)
    confidence = min(straightness, clearness)
    return Sighting(movement.sign, swings[0].start_ms, swings[-1].end_ms, confidence)

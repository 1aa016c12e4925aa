"""Makes one event of a gesture, however many frames show it, and one more when it ends."""

from collections.abc import Collection
from dataclasses import dataclass

from bus.events import Direction, Event, Gesture, GestureName, Release


@dataclass(frozen=True)
class Sign:
    gesture: GestureName
    direction: Direction | None = None
    count: int | None = None


@dataclass(frozen=True)
class Sighting:
    sign: Sign
    start_ms: int
    confidence: float


class Holds:
    def __init__(self, grace_ms: int) -> None:
        """A gesture that is back within `grace_ms` never ended."""
        self._grace_ms = grace_ms
        self._spans_ms: dict[Sign, tuple[int, int]] = {}

    @property
    def signs(self) -> list[Sign]:
        return list(self._spans_ms)

    def update(self, at_ms: int, going_on: Collection[Sign], new: Sighting | None) -> list[Event]:
        begins = new if new and new.sign not in self._spans_ms else None
        events: list[Event] = []
        for sign, (start_ms, seen_ms) in list(self._spans_ms.items()):
            if sign in going_on or (new and new.sign == sign):
                self._spans_ms[sign] = start_ms, at_ms
            elif begins or at_ms - seen_ms > self._grace_ms:
                events.append(self._release(sign))
        if begins:
            events.append(self._begin(begins, at_ms))
        return events

    def release_all(self) -> list[Event]:
        return [self._release(sign) for sign in self.signs]

    def _begin(self, sighting: Sighting, at_ms: int) -> Gesture:
        self._spans_ms[sighting.sign] = sighting.start_ms, at_ms
        return Gesture(
            gesture=sighting.sign.gesture,
            direction=sighting.sign.direction,
            count=sighting.sign.count,
            held=True,
            start_ms=sighting.start_ms,
            end_ms=at_ms,
            confidence=round(sighting.confidence, 2),
        )

    def _release(self, sign: Sign) -> Release:
        start_ms, seen_ms = self._spans_ms.pop(sign)
        return Release(gesture=sign.gesture, start_ms=start_ms, end_ms=seen_ms)

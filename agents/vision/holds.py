"""Makes one event of a gesture, however many frames show it, and one more when it ends."""

from collections.abc import Mapping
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
    end_ms: int
    confidence: float


class Holds:
    def __init__(self, grace_ms: int) -> None:
        """A gesture that is back within `grace_ms` never ended."""
        self._grace_ms = grace_ms
        self._spans_ms: dict[Sign, tuple[int, int]] = {}

    @property
    def signs(self) -> list[Sign]:
        return list(self._spans_ms)

    def update(self, at_ms: int, going_on: Mapping[Sign, int], new: Sighting | None) -> list[Event]:
        """`going_on` says when each was last shown, if only by less than it takes to begin."""
        shown_ms = {**going_on, new.sign: new.end_ms} if new else going_on
        begins = new if new and new.sign not in self._spans_ms else None
        events: list[Event] = []
        for sign, (start_ms, seen_ms) in list(self._spans_ms.items()):
            if sign in shown_ms:
                self._spans_ms[sign] = start_ms, shown_ms[sign]
            elif begins or at_ms - seen_ms > self._grace_ms:
                events.append(self._release(sign))
        if begins:
            events.append(self._begin(begins))
        return events

    def release_all(self) -> list[Event]:
        return [self._release(sign) for sign in self.signs]

    def _begin(self, sighting: Sighting) -> Gesture:
        self._spans_ms[sighting.sign] = sighting.start_ms, sighting.end_ms
        return Gesture(
            gesture=sighting.sign.gesture,
            direction=sighting.sign.direction,
            count=sighting.sign.count,
            held=True,
            start_ms=sighting.start_ms,
            end_ms=sighting.end_ms,
            confidence=round(sighting.confidence, 2),
        )

    def _release(self, sign: Sign) -> Release:
        start_ms, seen_ms = self._spans_ms.pop(sign)
        return Release(gesture=sign.gesture, start_ms=start_ms, end_ms=seen_ms)

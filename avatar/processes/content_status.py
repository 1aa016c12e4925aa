"""What the workers' heartbeats last said of the kiosk's content. It outlasts their restarts."""

import asyncio
from collections.abc import Callable, Iterable

from avatar.drivers.live import HEARTBEAT_S
from avatar.kiosk.content import Suggestions
from bus.events import Heartbeat


class ContentStatus:
    def __init__(self, beats: Callable[[], Iterable[Heartbeat]], offered: Suggestions) -> None:
        self._beats = beats
        self._suggestions = offered
        self._faults: dict[str, str] = {}  # By agent.

    def suggestions(self) -> Suggestions:
        self._update()
        return self._suggestions

    def fault(self) -> str:
        self._update()
        return next(filter(None, self._faults.values()), "")

    async def follow(self) -> None:
        while True:
            await asyncio.sleep(HEARTBEAT_S)
            self._update()

    def _update(self) -> None:
        # Of several workers of one agent, the last in this order counts: one that has a fault.
        for beat in sorted(self._beats(), key=lambda beat: (beat.content_fault, beat.worker)):
            self._faults[beat.agent] = beat.content_fault
            if beat.suggestions is not None:
                self._suggestions = {"": beat.suggestions, **beat.suggestions_in}

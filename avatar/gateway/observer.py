"""How recordings, traces, metrics and the console watch sessions without taking part."""

import logging
from collections.abc import Callable

from bus.events import Event

_log = logging.getLogger(__name__)


class Observer:
    """Called on the gateway's event loop, so nothing here may block."""

    def opened(self, session: str) -> None:
        """A client connected, and the session's clock is at 0."""

    def saw(self, event: Event) -> None:
        """Every event of an open session, media included, in the order the gateway met them."""

    def closed(self, session: str) -> None:
        """The client left, and the arbitrator has had time to end the visit."""


class Observers(Observer):
    """Several observers as one. A fault in any of them never reaches a visitor."""

    def __init__(self) -> None:
        self.members: list[Observer] = []

    def opened(self, session: str) -> None:
        self._tell(lambda member: member.opened(session))

    def saw(self, event: Event) -> None:
        self._tell(lambda member: member.saw(event))

    def closed(self, session: str) -> None:
        self._tell(lambda member: member.closed(session))

    def _tell(self, call: Callable[[Observer], None]) -> None:
        for member in self.members:
            try:
                call(member)
            except Exception:
                _log.exception('event="an observer failed" observer=%s', type(member).__name__)

"""How recordings, traces, metrics and the console watch sessions without taking part."""

from bus.events import Event


class Observer:
    """Called on the gateway's event loop, so nothing here may block."""

    def opened(self, session: str) -> None:
        """A client connected, and the session's clock is at 0."""

    def saw(self, event: Event) -> None:
        """Every event of an open session, media included, in the order the gateway met them."""

    def closed(self, session: str) -> None:
        """The client left, and the arbitrator has had time to end the visit."""

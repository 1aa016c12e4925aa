"""What both drivers do around a core: stamp what it publishes, and choose what it hears."""

from collections.abc import Collection

from msgspec.structs import replace

from bus.events import Event, JournalEntry, Media

GATEWAY = "gateway"
ARBITRATOR = "arbitrator"


class Stamper:
    """Numbers the events of one source in one epoch of a session."""

    def __init__(self, session: str, source: str, epoch: int = 1, seq: int = 0) -> None:
        self.session = session
        self.source = source
        self.epoch = epoch
        self.seq = seq

    def stamp(self, event: Event, now_ms: int) -> Event:
        if not (event.start_ms or event.end_ms):
            event = replace(event, start_ms=now_ms, end_ms=now_ms)
        return replace(
            event,
            id=self._next_id(event),
            session=self.session,
            source=self.source,
            published_ms=now_ms,
        )

    def _next_id(self, event: Event) -> str:
        if isinstance(event, Media):
            return ""
        if isinstance(event, JournalEntry):
            # Numbered apart, so that decisions keep their ids when replayed with no journal.
            return f"journal/{self.epoch}/{event.number}"
        self.seq += 1
        return f"{self.source}/{self.epoch}/{self.seq}"


def hears(name: str, listens: Collection[str], event: Event) -> bool:
    if event.source == name:
        return False
    return event.type in listens or ("+" in listens and not isinstance(event, Media))

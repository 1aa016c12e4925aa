"""What both drivers do around a core: stamp what it publishes, and choose what it hears."""

from collections.abc import Collection, Mapping

from msgspec.structs import replace

from bus.events import Event, JournalEntry, Media, Seat

GATEWAY = "gateway"
ARBITRATOR = "arbitrator"
_JOURNAL = "journal"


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
            return f"{_JOURNAL}/{self.epoch}/{event.number}"
        self.seq += 1
        return f"{self.source}/{self.epoch}/{self.seq}"


def hears(name: str, listens: Collection[str], event: Event) -> bool:
    # The stage shares the gateway's name, and needs to hear the gateway's own reports.
    if event.source == name != GATEWAY:
        return False
    return event.type in listens or ("+" in listens and not isinstance(event, Media))


def is_stamped(event: Event) -> bool:
    """An outside program may leave a cue's id, session and times for the gateway to fill in."""
    return bool(event.session and (isinstance(event, Media) or (event.id and event.end_ms)))


def is_superseded(event: Event, seats: Mapping[str, Seat]) -> bool:
    """Whether it comes from a worker that has since been restarted or replaced."""
    source, _, rest = event.id.partition("/")
    epoch = rest.partition("/")[0]
    seat = seats.get(ARBITRATOR if source == _JOURNAL else source)
    return seat is not None and epoch.isdecimal() and len(epoch) < 10 and int(epoch) < seat.epoch

"""How workers and sessions find each other."""

from bus.events.base import Event, Value


class Heartbeat(Event, frozen=True, kw_only=True, tag="worker.heartbeat"):
    """Sent by a worker whose models are loaded. Its last will is one that is not `alive`."""

    worker: str
    agent: str
    alive: bool = True
    sessions: int = 0
    device: str = ""
    dropped: dict[str, int] = {}  # By queue, since it started.
    content_fault: str = ""  # Why it keeps to an earlier version of the kiosk's content.
    suggestions: tuple[str, ...] | None = None  # From nlp: questions for the page to offer.
    suggestions_in: dict[str, tuple[str, ...]] = {}  # Likewise, by further language.


class Seat(Value, frozen=True, kw_only=True):
    worker: str
    epoch: int


class Assignment(Event, frozen=True, kw_only=True, tag="session.assignment"):
    """Which worker serves a session as each agent. Retained, and repeated while it lasts."""

    seats: dict[str, Seat]


class Joined(Event, frozen=True, kw_only=True, tag="session.joined"):
    """The worker in `source`'s seat has subscribed, so it misses nothing from now on."""

    epoch: int

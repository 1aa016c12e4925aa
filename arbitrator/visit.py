"""Who is there, and when their visit is over."""

import msgspec

from arbitrator.identity import Identity
from arbitrator.settings import TurnSettings
from arbitrator.signals import Signal
from bus.events import Presence, State, Status


class Visit(msgspec.Struct):
    number: int = 0  # Of this visit, or of the last one.
    open: bool = False
    greeted: bool = False  # The avatar has spoken in this visit.
    active_ms: int = 0

    camera: bool = False
    watcher: str | None = None  # The source and epoch of the latest presence.
    presence_ms: int = 0
    people: int = 0
    engaged: bool = False
    seen_ms: int = 0  # The last sign of someone, other than being engaged.

    departure: Signal | None = None  # Reported by vision, and not yet acted on.
    put_off: bool = False
    kept_until_ms: int = 0

    identity: Identity = msgspec.field(default_factory=Identity)
    attended: bool = False  # The visitor has touched the screen or cried for help, seen or not.

    @property
    def current(self) -> int:
        """Its number, or 0 between visits."""
        return self.number if self.open else 0

    def carry_on(self, status: Status, settings: TurnSettings) -> None:
        """Takes over from an arbitrator that died."""
        self.number = status.last_visit
        self.open = self.greeted = status.in_visit
        self.engaged = status.in_visit and status.camera
        self.identity.carry_on(self.engaged, status.decided_ms, settings.same_person_ms)

    def set_camera(self, camera: bool, now_ms: int, settings: TurnSettings) -> None:
        if camera and not self.camera:
            self.seen_ms = now_ms
            if self.watcher is not None:
                self.keep(now_ms, settings.linger_ms)
        self.identity.blind |= self.camera and not camera
        self.camera = camera

    def is_outdated(self, presence: Presence) -> bool:
        return _watcher(presence) == self.watcher and presence.end_ms < self.presence_ms

    def follow_face(self, presence: Presence, settings: TurnSettings) -> bool:
        """Whether it shows a face that was not being followed."""
        identity, gap_ms = self.identity, settings.same_person_ms
        identity.blind |= self.watcher not in (None, _watcher(presence))
        identity.blind |= identity.is_unwatched(presence.end_ms, gap_ms)
        if not presence.engaged or presence.hidden:
            identity.lose_face(presence.since_ms or presence.end_ms - gap_ms)
            return False
        since_ms = presence.since_ms or identity.face_ms or presence.end_ms
        identity.watched_ms = presence.end_ms if presence.since_ms else None
        if since_ms == identity.face_ms:
            identity.blind = False
            return False
        identity.find_face(since_ms, gap_ms)
        return True

    def is_doubted_after(self, start_ms: int, end_ms: int, gap_ms: int) -> bool:
        """Takes a sign of someone. Whether they may be another person than the visit's."""
        self.identity.add_sign(start_ms, end_ms, gap_ms if self.camera else None)
        return self.open and self.identity.doubted

    def see(self, presence: Presence, now_ms: int, settings: TurnSettings) -> bool:
        """Whether a new visitor has arrived."""
        watcher = _watcher(presence)
        if self.watcher != watcher and self.engaged:
            self.keep(now_ms, settings.linger_ms)  # Restarted, vision has to find them again.
        self.watcher, self.presence_ms = watcher, presence.end_ms
        self.people = presence.people
        was_engaged, self.engaged = self.engaged, presence.engaged
        if was_engaged == self.engaged:
            return False
        if was_engaged:
            self.seen_ms = max(self.seen_ms, presence.end_ms)
            self.departure = Signal.of(presence, now_ms, "visitor.left")
            return False
        came_back = self.take_departure() is not None
        return not came_back

    def touch(self, now_ms: int) -> None:
        self.seen_ms = self.active_ms = now_ms

    def keep(self, now_ms: int, for_ms: int) -> None:
        self.touch(now_ms)
        self.kept_until_ms = max(self.kept_until_ms, now_ms + for_ms)

    def alone_ms(self, now_ms: int) -> int:
        """For how long the camera has seen nobody engaged. 0 when there is no telling."""
        if self.engaged or not self.camera or self.watcher is None:
            return 0
        return max(0, now_ms - max(self.seen_ms, self.active_ms if self.attended else 0))

    def pass_time(self, now_ms: int, state: State, settings: TurnSettings) -> None:
        """Takes the state that the avatar has been in until now."""
        if state in ("thinking", "speaking"):
            self.active_ms = now_ms
            if self.put_off:
                self.kept_until_ms = max(self.kept_until_ms, now_ms + settings.linger_ms)

    def departure_due_ms(self, state: State) -> int | None:
        """A face may only be hidden, so someone who is asking gets to hear the answer out."""
        busy = state in ("listening", "thinking") or (self.put_off and state == "speaking")
        return self.kept_until_ms if self.departure and not busy else None

    def take_departure(self) -> Signal | None:
        departure, self.departure, self.put_off = self.departure, None, False
        return departure

    def inactivity_due_ms(self, state: State, settings: TurnSettings) -> int | None:
        if self.open and state in ("idle", "asking"):
            return max(self.active_ms + settings.inactivity_ms, self.kept_until_ms)
        return None

    def begin(self, now_ms: int) -> None:
        self.number += 1
        self.open = True
        self.active_ms = now_ms
        self.identity.begin(now_ms)

    def end(self) -> None:
        self.open = self.greeted = self.attended = False
        self.kept_until_ms = 0


def _watcher(presence: Presence) -> str:
    return presence.id.rpartition("/")[0]

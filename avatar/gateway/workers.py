"""Which workers are alive, by their heartbeats, and which serves a session as each agent.

Silence is counted in the gateway's own heartbeats as they come back from the broker, not in
seconds. So a stalled broker or an overloaded machine is not held against a worker.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from bus.events import Heartbeat, Joined, Seat

SILENT_BEATS = 6
LATE_BEATS = 2  # One is only the phase between two heartbeats.


@dataclass
class _Entry:
    beat: Heartbeat
    sessions: int
    silent_beats: int = 0


class Roster:
    def __init__(self) -> None:
        self._workers: dict[str, _Entry] = {}

    def __contains__(self, worker: str) -> bool:
        return worker in self._workers

    @property
    def beats(self) -> list[Heartbeat]:
        return [entry.beat for entry in self._workers.values()]

    @property
    def late(self) -> list[Heartbeat]:
        """The last heartbeats of the workers that have missed one."""
        return [entry.beat for entry in self._workers.values() if entry.silent_beats >= LATE_BEATS]

    def hear(self, beat: Heartbeat) -> Counter[str]:
        """Returns what the worker has dropped since its last heartbeat."""
        earlier = self._workers.pop(beat.worker, None)
        if beat.alive:
            self._workers[beat.worker] = _Entry(beat, beat.sessions)
        return Counter(beat.dropped) - Counter(earlier.beat.dropped if earlier else {})

    def strike_silent(self) -> list[str]:
        """Called at each of the gateway's heartbeats. Returns the workers that it gave up on."""
        for entry in self._workers.values():
            entry.silent_beats += 1
        silent = [id for id, entry in self._workers.items() if entry.silent_beats > SILENT_BEATS]
        for worker in silent:
            del self._workers[worker]
        return silent

    def take(self, agent: str) -> str | None:
        """The least busy worker of this kind, which now has one more session."""
        entries = [entry for entry in self._workers.values() if entry.beat.agent == agent]
        if not entries:
            return None
        entry = min(entries, key=lambda entry: (entry.sessions, entry.beat.worker))
        entry.sessions += 1
        return entry.beat.worker


class Seating:
    def __init__(self, agents: Iterable[str]) -> None:
        self.seats: dict[str, Seat] = {}
        self._agents = tuple(agents)
        self._epochs: Counter[str] = Counter()
        self._joined: set[str] = set()

    @property
    def down(self) -> tuple[str, ...]:
        return tuple(agent for agent in self._agents if agent not in self._joined)

    @property
    def is_settled(self) -> bool:
        """Every worker that was called has come."""
        return self._joined == self.seats.keys()

    def fill(self, roster: Roster, *, afresh: bool = False) -> bool:
        """A worker keeps its seat while it lives. `afresh` starts new epochs even so."""
        before = dict(self.seats)
        for agent in self._agents:
            seat = self.seats.get(agent)
            alive = seat is not None and seat.worker in roster
            if alive and not afresh:
                continue
            self._joined.discard(agent)
            self.seats.pop(agent, None)
            if worker := (seat.worker if seat and alive else roster.take(agent)):
                self._epochs[agent] += 1
                self.seats[agent] = Seat(worker=worker, epoch=self._epochs[agent])
        return self.seats != before

    def lose_touch(self) -> None:
        self._joined.clear()

    def admit(self, joined: Joined) -> bool:
        seat = self.seats.get(joined.source)
        if seat is None or seat.epoch != joined.epoch:
            return False
        self._joined.add(joined.source)
        return True

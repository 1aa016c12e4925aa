"""Which workers are alive, from their heartbeats.

Silence is counted in the gateway's own heartbeats as they come back from the broker, not in
seconds. So a stalled broker or an overloaded machine is not held against a worker.
"""

from collections import Counter
from dataclasses import dataclass

from bus.events import Heartbeat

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

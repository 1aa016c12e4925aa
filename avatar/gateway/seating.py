"""Which worker serves one session as each agent."""

from collections import Counter
from collections.abc import Iterable

from avatar.gateway.roster import Roster
from bus.events import Joined, Seat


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

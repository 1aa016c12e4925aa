"""The live driver: one agent's worker, which runs a core for each session assigned to it."""

import asyncio
import logging
import time
import traceback
from collections.abc import Iterator
from functools import partial

from avatar.drivers.lanes import Lane, Lanes, RunningJob, idle_lane
from avatar.drivers.memory import release_when_idle
from avatar.drivers.stamping import GATEWAY, Stamper, hears, is_stamped, is_superseded
from bus import topics
from bus.address import BrokerAddress
from bus.connection import Connection
from bus.core import Agent, Cancel, Failed, Input, Job, Listen, Output, Part, Tick, Timer
from bus.events import Assignment, Event, Heartbeat, Joined, Status

HEARTBEAT_S = 0.5
ASSIGNMENT = "session.assignment"
_HUNG_S = 30  # No step of a model takes this long, even on a crowded machine.
_ORPHAN_BEATS = 60  # A session whose assignment is not repeated for so long has lost its gateway.
_CLOCK_SLEW_MS = 1  # Given up at each assignment: more than two machines' clocks drift apart.

_log = logging.getLogger(__name__)


class _SessionClock:
    """Follows the gateway's stamps, trusting the one that was least delayed on its way here."""

    def __init__(self, stamp_ms: int) -> None:
        self._offset_ms = stamp_ms - time.monotonic() * 1000
        self._latest_ms = stamp_ms

    def now_ms(self, not_before_ms: int = 0) -> int:
        estimate_ms = int(time.monotonic() * 1000 + self._offset_ms)
        self._latest_ms = max(self._latest_ms, estimate_ms, not_before_ms)
        return self._latest_ms

    def set(self, stamp_ms: int, slew_ms: int = 0) -> None:
        self._offset_ms = max(self._offset_ms - slew_ms, stamp_ms - time.monotonic() * 1000)


class _LiveSession:
    """One core, with its timers and jobs."""

    def __init__(
        self, agent: Agent, stamper: Stamper, assignment: Assignment, bus: Connection, lanes: Lanes
    ) -> None:
        self.epoch = stamper.epoch
        self.seats = assignment.seats
        self.clock = _SessionClock(assignment.published_ms)
        self.quiet_beats = 0
        self.has_status = False
        self.listens = set(agent.listens)
        self._asked_for: set[str] = set()  # By `Listen`.
        self._core = agent.open()
        self._stamper = stamper
        self._bus = bus
        self._lanes = lanes
        self._pending: dict[str, asyncio.TimerHandle | RunningJob] = {}

    def join(self) -> None:
        """Says so with no id, which leaves the core's own events numbered from 1."""
        stamper, now_ms = self._stamper, self.clock.now_ms()
        self._bus.publish(
            Joined(
                epoch=self.epoch,
                session=stamper.session,
                source=stamper.source,
                start_ms=now_ms,
                end_ms=now_ms,
                published_ms=now_ms,
            )
        )

    def feed(self, item: Input, not_before_ms: int = 0) -> None:
        if not isinstance(item, Event | Part):
            self._pending.pop(item.name, None)
        if isinstance(item, Failed):
            _log_failure("a job failed", item.error)
        now_ms = self.clock.now_ms(not_before_ms)
        try:
            for output in self._core.handle(item, now_ms):
                self._carry_out(output, now_ms)
        except Exception as error:  # The other sessions of this worker go on.
            _log_failure("an input was not handled", error)

    def close(self) -> None:
        for pending in self._pending.values():
            pending.cancel()
        self._pending.clear()
        for event_type in list(self._asked_for):
            self._listen(Listen(event_type, on=False))

    def _listen(self, wish: Listen) -> None:
        if wish.on and wish.type not in self.listens:
            self._bus.subscribe(self._stamper.session, wish.type)
        elif not wish.on and wish.type in self._asked_for:
            self._bus.unsubscribe(self._stamper.session, wish.type)
        else:
            return
        self.listens ^= {wish.type}
        self._asked_for ^= {wish.type}

    def _carry_out(self, output: Output, now_ms: int) -> None:
        if isinstance(output, Event):
            self._bus.publish(self._stamper.stamp(output, now_ms))
            return
        if isinstance(output, Listen):
            self._listen(output)
            return
        if earlier := self._pending.pop(output.name, None):
            earlier.cancel()
        match output:
            case Timer(name, at_ms):
                delay_s = (at_ms - now_ms) / 1000
                loop = asyncio.get_running_loop()
                self._pending[name] = loop.call_later(delay_s, self.feed, Tick(name), at_ms)
            case Job(name):
                self._pending[name] = RunningJob(output, self._lanes, self.feed, self)
            case Cancel():
                pass


class Worker:
    def __init__(
        self, name: str, worker_id: str, agent: Agent, address: BrokerAddress, kiosk: str
    ) -> None:
        self.device = ""
        self.content_fault = ""
        self.suggestions: tuple[str, ...] | None = None
        self.suggestions_in: dict[str, tuple[str, ...]] = {}
        self._name = name
        self._id = worker_id
        self._agent = agent
        self._lanes = Lanes(model=Lane("model", agent.model_threads))
        self._chores = idle_lane("chores")
        self._sessions: dict[str, _LiveSession] = {}
        # With "+" among them, naming a type as well would have it delivered twice.
        self._types = [
            event_type
            for event_type in dict.fromkeys(("session.status", *agent.listens))
            if topics.ANY not in agent.listens or event_type == topics.ANY or "/" in event_type
        ]
        will = Heartbeat(session=topics.WORKERS, worker=worker_id, agent=name, alive=False)
        self.bus = Connection(address, kiosk, self._receive, self._beat, will)
        self.bus.subscribe(topics.ANY, ASSIGNMENT)

    def start_chores(self) -> None:
        self._chores.add(partial(_do_chore, self._agent.chores()))

    async def beat_until_hung(self) -> None:
        while all(lane.busy_s < _HUNG_S for lane in self._lanes.values()):
            await asyncio.sleep(HEARTBEAT_S)
            if self.bus.connected:
                self._beat()
                self._drop_orphans()

    def _beat(self) -> None:
        self.bus.publish(
            Heartbeat(
                session=topics.WORKERS,
                source=self._name,
                worker=self._id,
                agent=self._name,
                sessions=len(self._sessions),
                device=self.device,
                dropped=dict(self.bus.dropped),
                content_fault=self.content_fault,
                suggestions=self.suggestions,
                suggestions_in=self.suggestions_in,
            )
        )

    def _drop_orphans(self) -> None:
        for session_id, session in list(self._sessions.items()):
            session.quiet_beats += 1
            if session.quiet_beats > _ORPHAN_BEATS:
                self._leave(session_id)
                self.bus.forget(session_id, ASSIGNMENT)

    def _receive(self, session_id: str, event: Event) -> None:
        if isinstance(event, Assignment):
            self._follow(session_id, event)
            return
        session = self._sessions.get(session_id)
        if not session or not is_stamped(event) or is_superseded(event, session.seats):
            return
        if event.source == GATEWAY:
            session.clock.set(event.published_ms)
        if isinstance(event, Status):
            session.has_status = True
        if session.has_status and hears(self._name, session.listens, event):
            session.feed(event)

    def _follow(self, session_id: str, assignment: Assignment) -> None:
        seat = assignment.seats.get(self._name)
        epoch = seat.epoch if seat and seat.worker == self._id else None
        session = self._sessions.get(session_id)
        if session and session.epoch == epoch:
            session.seats, session.quiet_beats = assignment.seats, 0
            session.clock.set(assignment.published_ms, _CLOCK_SLEW_MS)
            if not session.has_status:
                session.join()
            return
        if session:
            self._leave(session_id)
        if epoch is not None and session_id.isalnum():
            stamper = Stamper(session_id, self._name, epoch)
            session = _LiveSession(self._agent, stamper, assignment, self.bus, self._lanes)
            self._sessions[session_id] = session
            self.bus.subscribe(session_id, *self._types)
            session.join()

    def _leave(self, session_id: str) -> None:
        self._sessions.pop(session_id).close()
        self.bus.unsubscribe(session_id, *self._types)
        release_when_idle(self._sessions)


def _do_chore(chores: Iterator[None]) -> bool:
    try:
        next(chores)
    except StopIteration:
        return False
    except Exception as error:
        _log_failure("work ahead failed", error)
        return False
    return True


def _log_failure(what: str, error: BaseException) -> None:
    """Leaves out the error's message, which may quote a visitor."""
    frames = traceback.extract_tb(error.__traceback__)[-4:]
    place = " > ".join(f"{frame.filename}:{frame.lineno}" for frame in frames)
    _log.error('event="%s" error=%s at="%s"', what, type(error).__name__, place)

"""The gateway's side of the bus: its sessions, the workers that it knows, and their health."""

import asyncio
import contextlib
import itertools
import secrets
from collections import Counter
from collections.abc import AsyncIterator, Callable
from typing import Protocol

from msgspec.structs import replace

from avatar.drivers.live import HEARTBEAT_S
from avatar.drivers.memory import release_when_idle
from avatar.drivers.stamping import GATEWAY, is_stamped
from avatar.factories import BUILT_IN, agent_names
from avatar.gateway.observer import Observers
from avatar.gateway.session import Link, Session
from avatar.gateway.workers import LATE_BEATS, SILENT_BEATS, Roster
from avatar.kiosk.folder import Kiosk
from avatar.kiosk.phrases import kiosk_phrases
from avatar.processes.child import BROKER
from bus import topics
from bus.address import BrokerAddress
from bus.connection import Connection
from bus.events import Cue, Event, Heartbeat, Joined, OperatorCommand, SessionEnd

_SPEECH = "media/speech"
_ANNOUNCE_BEATS = 4
_FAREWELL_S = 1  # How long the arbitrator has to end the visit of a client that left.
_OUTSIDE_PERCEPTS = ("vision.", "voice.", "input.")  # What another program may publish, cues aside.


class Busy(Exception):
    """There is no room for another session."""


class Keeper(Protocol):
    """Whoever can restart a process."""

    def heard_from(self, worker_id: str) -> None: ...

    def suspect(self, worker_id: str) -> None: ...

    def hung(self, worker_id: str) -> None: ...


class Hub:
    def __init__(self, kiosk: Kiosk, address: BrokerAddress, keeper: Keeper) -> None:
        self.observers = Observers()
        self.roster = Roster()
        self.on_drop: Callable[[str, int], None] = lambda queue, count: None
        self.is_recording: Callable[[], bool] = lambda: False
        self.bus = Connection(address, kiosk.id, self._receive, self._reconnected)
        self.bus.subscribe(topics.ANY, topics.ANY)
        self._id = f"{GATEWAY}-{secrets.token_hex(4)}"
        self._agents = agent_names(kiosk)
        self._limit = kiosk.settings.limits.sessions
        self._settings = kiosk.settings
        self._apologies = {
            code: kiosk_phrases(kiosk, code)["unavailable"] for code in kiosk.settings.languages
        }
        self._keeper = keeper
        self._sessions: dict[str, Session] = {}
        self._leaving: set[str] = set()
        self._unanswered_beats = 0

    @property
    def is_full(self) -> bool:
        return len(self._sessions) - len(self._leaving) >= self._limit

    @property
    def is_ready(self) -> bool:
        return all(self.health().values())

    def health(self) -> dict[str, int]:
        """Live workers of each agent."""
        live = Counter(beat.agent for beat in self.roster.beats if self.bus.connected)
        return {agent: live[agent] for agent in self._agents}

    def command(self, session_id: str, command: OperatorCommand) -> bool:
        if session := self._sessions.get(session_id):
            session.publish(command)
        return session is not None

    def tell(self, session_id: str, cue: Cue) -> None:
        if session := self._sessions.get(session_id):
            session.publish(cue)

    @contextlib.asynccontextmanager
    async def session(self, link: Link) -> AsyncIterator[Session]:
        if self.is_full:
            raise Busy(f"This kiosk serves at most {self._limit} sessions. Try again shortly.")
        session = Session(
            link, self.bus, self._agents, self.observers, self._apologies, self._settings
        )
        session.recording = self.is_recording()
        self._sessions[session.id] = session
        self._count_sessions()
        self.observers.opened(session.id)
        self.bus.subscribe(session.id, _SPEECH)
        try:
            await session.begin(self.roster)
            yield session
        finally:
            await self._close(session)
            self._count_sessions()

    def _count_sessions(self) -> None:
        for session in self._sessions.values():
            session.crowd = len(self._sessions)

    async def close_sessions(self) -> None:
        for session in self._sessions.values():
            session.link.close()
        for _ in range(int(2 * _FAREWELL_S / 0.05)):
            if self._sessions:
                await asyncio.sleep(0.05)

    async def beat(self) -> None:
        """The gateway's own heartbeat, which tests the broker and measures workers' silence."""
        for number in itertools.count():
            await asyncio.sleep(HEARTBEAT_S)
            self._unanswered_beats += 1
            if self._unanswered_beats >= LATE_BEATS:
                self._keeper.suspect(BROKER)
            if self._unanswered_beats > SILENT_BEATS:
                self._unanswered_beats = 0
                self._keeper.hung(BROKER)
            for queue, count in self.bus.dropped.items():
                self.on_drop(queue, count)
            self.bus.dropped.clear()
            if not self.bus.connected:
                for session in self._sessions.values():
                    session.lose_workers()
                continue
            self.bus.publish(Heartbeat(session=topics.WORKERS, worker=self._id, agent=GATEWAY))
            for session in self._sessions.values():
                session.recording = self.is_recording()
                session.update_status()
                if number % _ANNOUNCE_BEATS == 0:
                    session.announce()

    async def _close(self, session: Session) -> None:
        self._leaving.add(session.id)
        session.publish(SessionEnd())
        try:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(session.visit_over.wait(), _FAREWELL_S)
        finally:
            session.end()
            self.bus.unsubscribe(session.id, _SPEECH)
            del self._sessions[session.id]
            self._leaving.discard(session.id)
            self.observers.closed(session.id)
            release_when_idle(self._sessions)

    def _reconnected(self) -> None:
        """Events may have been lost with the connection, so every core starts a new epoch."""
        self._unanswered_beats = 0
        self._keeper.heard_from(BROKER)
        self._reseat(afresh=True)

    def _reseat(self, *, afresh: bool = False) -> None:
        for session in self._sessions.values():
            session.reseat(self.roster, afresh=afresh)

    def _receive(self, session_id: str, event: Event) -> None:
        if isinstance(event, Heartbeat):
            self._hear(event)
        elif session_id == topics.EVERY_SESSION:
            for each in self._sessions.values():
                _adopt(each, event)
        elif (session := self._sessions.get(session_id)) and event.source != GATEWAY:
            if isinstance(event, Joined) or (is_stamped(event) and event.session == session_id):
                session.receive(event)
            else:
                _adopt(session, event)

    def _hear(self, beat: Heartbeat) -> None:
        if beat.worker == self._id:
            self._unanswered_beats = 0
            self._keeper.heard_from(BROKER)
            for worker in self.roster.strike_silent():
                self._keeper.hung(worker)
            for late in self.roster.late:
                if late.agent in BUILT_IN:  # A third-party agent may block its loop for a while.
                    self._keeper.suspect(late.worker)
        elif beat.agent in self._agents:
            self._keeper.heard_from(beat.worker)
            for queue, count in self.roster.hear(beat).items():
                self.on_drop(queue, count)
        self._reseat()


def _adopt(session: Session, event: Event) -> None:
    """Stamps a cue from an outside program, which cannot know the session's clock."""
    if isinstance(event, Cue) or event.type.startswith(_OUTSIDE_PERCEPTS):
        now_ms = session.now_ms()
        start_ms = max(1, now_ms - max(0, event.end_ms - event.start_ms))
        session.publish(replace(event, start_ms=start_ms, end_ms=now_ms))

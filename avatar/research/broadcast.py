"""Plays a file's percepts to a running engine, whose clients then see the avatar react."""

import asyncio
import sys
import time
from collections.abc import Iterable

from msgspec.structs import replace

from avatar.drivers.stamping import Stamper
from avatar.processes.loop import run_loop
from bus import topics
from bus.address import BrokerAddress
from bus.connection import Connection
from bus.events import Assignment, Cue, Event, Noise, Transcript, VoiceActivity

_SOURCE = "replay"
_PERCEPTS = ("vision.", "voice.", "input.")


def broadcast(events: Iterable[Event], address: BrokerAddress, kiosk_id: str) -> None:
    """Waits for a client, then plays to every session of the kiosk, in real time."""
    percepts = [e for e in events if isinstance(e, Cue) or e.type.startswith(_PERCEPTS)]
    run_loop(_Broadcast(address, kiosk_id).play(percepts))


def _now_ms() -> int:
    return round(time.monotonic() * 1000)


class _Broadcast:
    def __init__(self, address: BrokerAddress, kiosk_id: str) -> None:
        self._kiosk_id = kiosk_id
        self._bus = Connection(address, kiosk_id, self._hear)
        self._announced: set[str] = set()
        self._sessions: dict[str, tuple[Stamper, int]] = {}  # With its clock, less ours.
        self._has_session = asyncio.Event()

    async def play(self, percepts: list[Event]) -> None:
        self._bus.subscribe(topics.ANY, "session.assignment")
        connection = asyncio.create_task(self._bus.run())
        print(f"Waiting for a client of the kiosk {self._kiosk_id}.", file=sys.stderr)
        await self._has_session.wait()
        print(f"Playing {len(percepts)} percepts.", file=sys.stderr)
        shift_ms = _now_ms() - min((each.start_ms for each in percepts), default=0)
        for percept in percepts:
            await asyncio.sleep((percept.published_ms + shift_ms - _now_ms()) / 1000)
            for stamper, offset_ms in self._sessions.values():
                moved = _moved(percept, shift_ms + offset_ms)
                self._bus.publish(stamper.stamp(moved, moved.published_ms))
        await self._bus.flush()
        connection.cancel()

    def _hear(self, session: str, event: Event) -> None:
        if not isinstance(event, Assignment) or not event.seats:
            self._sessions.pop(session, None)
        elif session not in self._announced:
            self._announced.add(session)  # It may be a retained one, whose time is stale.
        elif session not in self._sessions:
            # The epoch sets this playing's ids apart from those of an earlier one.
            stamper = Stamper(session, _SOURCE, epoch=event.published_ms)
            self._sessions[session] = stamper, event.published_ms - _now_ms()
            self._has_session.set()


def _moved(event: Event, by_ms: int) -> Event:
    if isinstance(event, VoiceActivity | Transcript | Noise):
        event = replace(event, stretch=event.stretch + by_ms)  # Apart from the session's own.
    return replace(
        event,
        start_ms=event.start_ms + by_ms,
        end_ms=event.end_ms + by_ms,
        published_ms=event.published_ms + by_ms,
        causes=(),
        hops=0,
    )

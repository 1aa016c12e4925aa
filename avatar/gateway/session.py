"""One client's connection, whatever its transport: its clock, its seats and its stage."""

import asyncio
import contextlib
import secrets
import time
from collections.abc import Iterable, Mapping
from typing import Protocol

from msgspec.structs import replace

from avatar.drivers.live import ASSIGNMENT
from avatar.drivers.stamping import ARBITRATOR, GATEWAY, Stamper, is_superseded
from avatar.gateway import protocol, unfinished
from avatar.gateway.arkit import Animator, keep_ticking
from avatar.gateway.dictation import Dictation
from avatar.gateway.ledger import Ledger
from avatar.gateway.observer import Observer
from avatar.gateway.playout import SpeechChunk
from avatar.gateway.presenter import Presenter
from avatar.gateway.workers import Roster, Seating
from avatar.kiosk.settings import Settings
from bus.connection import Connection
from bus.core import Cancel, Core, Input, Output, Tick, Timer
from bus.events import (
    Assignment,
    Decision,
    Event,
    Introduction,
    Joined,
    JournalEntry,
    LanguageChoice,
    Marks,
    Media,
    Missed,
    Presence,
    Status,
    Video,
    to_fields,
)

_CAMERA_OFF_MS = 3_000  # With no frame for this long, the kiosk goes by voice alone.
_SEATING_S = 3  # The longest that a new session waits for workers to join.


class Link(Protocol):
    """The way to a client. Neither method blocks or raises."""

    def send(self, item: protocol.Message | SpeechChunk) -> None: ...

    def close(self) -> None: ...


class Session:
    def __init__(
        self,
        link: Link,
        bus: Connection,
        agents: Iterable[str],
        observer: Observer,
        apologies: Mapping[str, str],
        settings: Settings,
    ) -> None:
        self.id = secrets.token_hex(8)
        self.link = link
        self.settings = settings
        self.inspecting = False
        self.recording = False
        self.crowd = 1  # The gateway's sessions, with this one.
        self.visit_over = asyncio.Event()
        self.visit_over.set()
        self._bus = bus
        self._observer = observer
        self._origin_s = time.monotonic()
        self._stamper = Stamper(self.id, GATEWAY)
        self._seating = Seating(agents)
        self._settled = asyncio.Event()
        self._animator = Animator(link.send, self.now_ms, settings.page.shapes)
        self._ticking: asyncio.Task[None] | None = None
        self._stage = Presenter(
            self._animator.send, language=settings.language, apologies=apologies
        )
        self._ledger = Ledger()
        self._dictation = Dictation(settings.limits.say_chars)
        self._introduction: Introduction | None = None
        self._timers: dict[str, asyncio.TimerHandle] = {}
        self._is_ready = False
        self._status = Status()
        self._face_ms = 0  # Since when the latest face has been followed.
        self._unfinished = unfinished.NOTHING
        self._told: protocol.Status | None = None
        self._last_frame_ms = -_CAMERA_OFF_MS

    def now_ms(self) -> int:
        """From 1, since a time of 0 means that none was given."""
        return 1 + int((time.monotonic() - self._origin_s) * 1000)

    def send(self, message: protocol.Message) -> None:
        self._animator.send(message)

    def animate(self, fps: int) -> None:
        """Starts ARKit frames, or with 0 stops them."""
        self._animator.set_rate(fps)
        if self._ticking and not fps:
            self._ticking.cancel()
            self._ticking = None
        elif fps and not self._ticking:
            self._ticking = asyncio.create_task(keep_ticking(self._animator))

    async def begin(self, roster: Roster) -> None:
        """Seats the workers, then tells the client that it may start."""
        self.reseat(roster)
        if not self._seating.is_settled:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._settled.wait(), _SEATING_S)
        self._is_ready = True
        self.send(protocol.Ready(self.id, self.settings.languages))
        self.send(protocol.AvatarState("idle"))
        self.update_status(repeat=True)
        self.send(protocol.Show((), ()))
        self.send(protocol.Expression("neutral"))
        self.send(protocol.Gaze(0, 0))

    def end(self) -> None:
        """Frees the workers."""
        self.animate(0)
        for timer in self._timers.values():
            timer.cancel()
        self._seating.seats = {}
        self.announce()
        self._bus.forget(self.id, ASSIGNMENT)

    def reseat(self, roster: Roster, *, afresh: bool = False) -> None:
        if self._seating.fill(roster, afresh=afresh):
            self.announce()
            self.update_status()

    def lose_workers(self) -> None:
        """With no broker, none can be reached."""
        self._seating.lose_touch()
        self.update_status()

    def announce(self) -> None:
        now_ms = self.now_ms()
        assignment = Assignment(seats=self._seating.seats, session=self.id, source=GATEWAY)
        assignment = replace(assignment, start_ms=now_ms, end_ms=now_ms, published_ms=now_ms)
        self._bus.publish(assignment, retain=True)

    def update_status(self, *, repeat: bool = False) -> None:
        if not self._is_ready:
            return
        down = self._seating.down
        camera = self.now_ms() - self._last_frame_ms < _CAMERA_OFF_MS and "vision" not in down
        if repeat or (camera, down) != (self._status.camera, self._status.down):
            # It may be private, so it is sent only while a new arbitrator may be listening.
            is_awaited = ARBITRATOR in (*down, *self._status.down)
            is_open = self._unfinished != unfinished.NOTHING
            self._status = replace(
                self._status,
                camera=camera,
                down=down,
                last_utterance=self._stage.last_utterance,
                playing=self._stage.can_finish,
                unfinished=self._unfinished if is_awaited and is_open else None,
            )
            self.publish(self._status)
            if repeat and self._introduction:
                self.publish(self._introduction)
            self.perform(self._status)
        if self._told != (status := protocol.Status(camera, down, self.recording)):
            self._told = status
            self.send(status)

    def introduce(self, introduction: Introduction) -> None:
        self._introduction = introduction
        self.publish(introduction)

    def begin_in(self, language: str) -> None:
        """An arbitrator that has yet to join learns it from the status."""
        self._status = replace(self._status, language=language)
        self.publish(LanguageChoice(language=language, by="hello"))

    def dictate(self, say: protocol.Say) -> None:
        self._carry_out(self._dictation, self._dictation.add(say.text, say.more, self.now_ms()))

    def publish(self, event: Event) -> bool:
        """Stamps an event as the gateway's. False if the bus had to drop it."""
        if isinstance(event, Video):
            self._last_frame_ms = self.now_ms()
            self.update_status()
        event = self._stamper.stamp(event, self.now_ms())
        self._show(event)
        is_sent = self._bus.publish(event)
        self._run(self._ledger, event)
        self._run(self._dictation, event)
        if isinstance(event, Missed):
            self.perform(event)
        return is_sent

    def receive(self, event: Event) -> None:
        """Takes an event of this session from the bus."""
        if isinstance(event, Joined):
            if self._seating.admit(event):
                self.update_status(repeat=True)
            if self._seating.is_settled:
                self._settled.set()
        elif not is_superseded(event, self._seating.seats):
            self._show(event)
            if isinstance(event, Decision):
                self._remember(event)
            elif isinstance(event, Presence):
                self._note_face(event.since_ms)
            self._run(self._ledger, event)
            self._run(self._dictation, event)
            self.perform(event)

    def perform(self, item: Input | protocol.Played) -> None:
        self._carry_out(self._stage, self._stage.handle(item, self.now_ms()))

    def _run(self, core: Core, item: Input) -> None:
        self._carry_out(core, core.handle(item, self.now_ms()))

    def _carry_out(self, core: Core, outputs: Iterable[Output]) -> None:
        for output in outputs:
            if isinstance(output, Event):
                self.publish(output)
            elif isinstance(output, Timer | Cancel) and output.name in self._timers:
                self._timers.pop(output.name).cancel()
            if isinstance(output, Timer):
                delay_s = (output.at_ms - self.now_ms()) / 1000
                loop = asyncio.get_running_loop()
                tick = Tick(output.name)
                self._timers[output.name] = loop.call_later(delay_s, self._run, core, tick)

    def _show(self, event: Event) -> None:
        self._observer.saw(event)
        if self.inspecting and not isinstance(event, Media | JournalEntry | Marks):
            self.send(protocol.Inspected(to_fields(event)))

    def _note_face(self, since_ms: int) -> None:
        """Vision reports late, so decisions made meanwhile do not vouch for a new face."""
        if since_ms and since_ms != self._face_ms:
            self._face_ms = since_ms
            decided_ms = min(self._status.decided_ms, since_ms - 1)
            self._status = replace(self._status, decided_ms=decided_ms)

    def _remember(self, decision: Decision) -> None:
        """Keeps what a restarted arbitrator needs in order to carry on."""
        self._unfinished = unfinished.after(decision, self._unfinished)
        if decision.action == "begin_visit":
            self.visit_over.clear()
        elif decision.action == "end_visit":
            self.visit_over.set()
        self._status = replace(
            self._status,
            language=decision.language,
            decided_ms=decision.end_ms,
            last_visit=max(self._status.last_visit, decision.visit),
            in_visit=not self.visit_over.is_set(),
        )

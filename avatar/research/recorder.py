"""Records each visit of each session in a file of its own."""

import queue
import shutil
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import structlog
from msgspec.structs import replace

from avatar import private
from avatar.errors import InputError
from avatar.gateway.observer import Observer
from avatar.kiosk.folder import Kiosk
from avatar.research.format import MEDIA_TOPICS
from avatar.research.provenance import describe_kiosk, model_hashes
from avatar.research.retention import RECORDING_OR_EXPORT, delete_old, recording_name
from avatar.research.utterances import Utterances
from avatar.research.writer import RecordingWriter
from bus.events import Decision, Event, Introduction, JournalEntry, Media
from models.store import Store

_FLUSH_S = 0.5  # So that a kill loses less than a second.
_SWEEP_S = 600
_LEAD_IN_MS = 10_000  # Long enough for the question that begins a visit.
_LEAD_IN_EVENTS = 5000
_QUEUED_MEDIA = 1000  # Many seconds of a stalled disk. Past it, sound and pictures are dropped,
_QUEUED_EVENTS = 10_000  # and past this, events too.
_ROOM_BYTES = 200 * 2**20  # A disk that was full is tried again once it has this much free.

log = structlog.get_logger()


class Recorder(Observer):
    """The event loop only queues. A thread of its own encodes and writes."""

    def __init__(
        self,
        folder: Path,
        kiosk: Kiosk,
        store: Store,
        on_drop: Callable[[str, int], None] = lambda queue, count: None,
    ) -> None:
        try:
            private.make_folder(folder)
            tempfile.TemporaryFile(dir=folder).close()
            private.restrict(folder, RECORDING_OR_EXPORT)
        except OSError as error:
            raise InputError(
                f"Recordings cannot be written in {folder} ({error.strerror}). Name another folder."
            ) from error
        self.active = True
        self._folder = folder
        self._kiosk = kiosk
        self._store = store
        self._on_drop = on_drop
        self._header = describe_kiosk(kiosk)
        self._sessions: dict[str, _Session] = {}
        self._introductions: dict[str, Introduction] = {}
        self._work: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._run, name="recorder", daemon=True)
        self._thread.start()

    def saw(self, event: Event) -> None:
        if isinstance(event, Introduction):  # Noted even while the disk is full, for later visits.
            self._work.put(partial(self._introductions.__setitem__, event.session, event))
        is_media = isinstance(event, Media)
        kept = event.type in MEDIA_TOPICS and not self._kiosk.settings.recording.events_only
        if not self.active or (is_media and not kept):
            return
        if self._work.qsize() < (_QUEUED_MEDIA if is_media else _QUEUED_EVENTS):
            self._work.put(partial(self._add, event))
        else:
            self._on_drop("recording", 1)

    def closed(self, session: str) -> None:
        self._work.put(partial(self._leave, session))

    def close(self) -> None:
        """Returns when every file is complete."""
        self._work.put(None)
        self._thread.join()

    def _run(self) -> None:
        self._guard(self._hash_models)
        flush_at = sweep_at = time.monotonic()
        while True:
            if time.monotonic() >= sweep_at:
                self._guard(self._sweep)
                sweep_at = time.monotonic() + _SWEEP_S
            if time.monotonic() >= flush_at:
                self._guard(self._flush)
                flush_at = time.monotonic() + _FLUSH_S
            with suppress(queue.Empty):
                work = self._work.get(timeout=max(0, flush_at - time.monotonic()))
                if work is None:
                    break
                self._guard(work)
        self._end_all()

    def _guard(self, work: Callable[[], None]) -> None:
        try:
            work()
        except OSError as error:
            log.error("recording stopped", folder=str(self._folder), cause=error.strerror)
            self.active = False
            self._end_all()
        except Exception as error:  # One odd event must not end the thread for good.
            log.error("not recorded", cause=type(error).__name__)

    def _hash_models(self) -> None:
        self._header = replace(self._header, models=model_hashes(self._kiosk, self._store))

    def _add(self, event: Event) -> None:
        if self.active:
            self._sessions.setdefault(event.session, _Session(self._open)).add(event)

    def _open(self, begin: Decision, start_ms: int) -> RecordingWriter:
        self._sweep()
        started_ns = time.time_ns() - (begin.published_ms - start_ms) * 10**6
        path = self._folder / recording_name(self._kiosk.names, begin.session, begin.visit)
        hello = self._introductions.get(begin.session, Introduction())
        header = replace(
            self._header,
            session=begin.session,
            start_ms=start_ms,
            participant=hello.participant,
            condition=hello.condition,
        )
        return RecordingWriter(path, header, started_ns)

    def _flush(self) -> None:
        for session in self._sessions.values():
            if session.file:
                session.file.flush()

    def _sweep(self) -> None:
        in_use = {session.file.path for session in self._sessions.values() if session.file}
        delete_old(self._folder, self._kiosk.names, self._kiosk.settings.recording, in_use)
        if not self.active and shutil.disk_usage(self._folder).free > _ROOM_BYTES:
            log.info("recording resumed", folder=str(self._folder))
            self.active = True

    def _leave(self, session: str) -> None:
        self._introductions.pop(session, None)
        self._end(session)

    def _end(self, session: str) -> None:
        if session in self._sessions:
            self._sessions.pop(session).close_file()

    def _end_all(self) -> None:
        for session in list(self._sessions):
            with suppress(OSError):
                self._end(session)


class _Session:
    """Cuts a session into visits: a lead-in, the visit, and the goodbye."""

    def __init__(self, open_file: Callable[[Decision, int], RecordingWriter]) -> None:
        self.file: RecordingWriter | None = None
        self._open_file = open_file
        self._lead_in: deque[Event] = deque(maxlen=_LEAD_IN_EVENTS)
        self._utterances = Utterances()
        self._in_visit = False
        self._ending = False
        self._decisions_due = 0

    def add(self, event: Event) -> None:
        self._utterances.follow(event)
        if isinstance(event, JournalEntry):
            self._decisions_due = event.decisions
        elif isinstance(event, Decision):
            self._decisions_due -= 1
            if event.action == "begin_visit":
                self._begin(event)
            elif event.action == "end_visit":
                self._in_visit, self._ending = False, True
        if self.file:
            self.file.add(event)
        self._remember(event)
        if self._ending and self._decisions_due <= 0:
            self._ending = False
            self._lead_in.clear()  # It must not reach back into another person's visit.
        if not (self._in_visit or self._decisions_due > 0 or self._utterances.under_way):
            self.close_file()

    def close_file(self) -> None:
        file, self.file = self.file, None
        if file:
            file.close()

    def _begin(self, decision: Decision) -> None:
        self.close_file()
        self._in_visit, self._ending = True, False
        start_ms = min(event.published_ms for event in (*self._lead_in, decision))
        self.file = self._open_file(decision, start_ms)
        for event in self._lead_in:
            self.file.add(event)

    def _remember(self, event: Event) -> None:
        """In a visit, only the present input is kept: it may end the visit and begin the next."""
        if self._in_visit and isinstance(event, JournalEntry):
            self._lead_in.clear()
        if not self._in_visit or isinstance(event, JournalEntry | Decision):
            self._lead_in.append(event)
        while self._lead_in and event.published_ms - self._lead_in[0].published_ms > _LEAD_IN_MS:
            self._lead_in.popleft()

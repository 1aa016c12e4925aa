"""Counts questions by how they ended, and writes the counts off the event loop."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import date

from avatar.console.tally import Kind, Tally
from avatar.errors import InputError
from avatar.kiosk.folder import Kiosk
from bus.events import Event, Outcome

_MOST_WAITING = 1_000  # Past this the disk is stuck, and newer counts are dropped.
_log = logging.getLogger(__name__)


class Counter:
    def __init__(self, kiosk: Kiosk) -> None:
        self.tally = Tally.of(kiosk)
        self._keeps_words = kiosk.settings.console.keep_unanswered_days > 0
        self._writer = ThreadPoolExecutor(1, "tally")  # Python waits for it before it exits.
        self._room = threading.Semaphore(_MOST_WAITING)
        self._write(lambda: self.tally.describe(kiosk, date.today()))

    def follow(self, event: Event) -> None:
        if isinstance(event, Outcome):
            items = self._items(event)
            self._write(lambda: self.tally.add(items, date.today()))

    def flush(self) -> None:
        """Blocks until all that was counted is on disk."""
        self._writer.submit(lambda: None).result()

    def _items(self, outcome: Outcome) -> list[tuple[Kind, str]]:
        items: list[tuple[Kind, str]] = [("level", outcome.ending)]
        items += [("answer", name) for name in outcome.answers]
        if self._keeps_words:
            items += [("unanswered", " ".join(text.split())) for text in outcome.unanswered]
        return items

    def _write(self, work: Callable[[], None]) -> None:
        def attempt() -> None:
            try:
                work()
            except InputError as error:
                _log.warning("Questions are not being counted. %s", error)
            finally:
                self._room.release()

        if self._room.acquire(blocking=False):
            self._writer.submit(attempt)
        else:
            _log.warning("A question was not counted, because %s is stuck.", self.tally.file)

"""Counts a kiosk's questions by day and by how they ended, in a SQLite file of its own."""

import logging
import re
import sqlite3
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import Literal

from avatar import private
from avatar.errors import InputError
from avatar.kiosk.folder import Kiosk
from avatar.kiosk.names import state_folder
from bus.events import Event, Outcome

FORMAT = 1
MOST_WORDINGS = 2_000  # The newest are kept. Grouping this many takes some seconds.
Kind = Literal["level", "answer", "unanswered"]

_OUR_FILES = re.compile(r".+\.sqlite(-journal|-wal|-shm)?")
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS kiosk (name TEXT, language TEXT, keep_days INTEGER);
CREATE TABLE IF NOT EXISTS counts (
    kind TEXT, day TEXT, item TEXT, count INTEGER, UNIQUE (kind, day, item)
);
PRAGMA user_version = {FORMAT};
"""


@dataclass(frozen=True)
class Counts:
    """Each from the commonest to the rarest."""

    name: str
    language: str  # The kiosk's, with spaces between several.
    keep_days: int
    levels: dict[str, int]
    answers: dict[str, int]
    unanswered: dict[str, int]


def tally_folder() -> Path:
    return state_folder() / "questions"


class Tally:
    def __init__(self, file: Path) -> None:
        self.file = file

    @classmethod
    def of(cls, kiosk: Kiosk) -> "Tally":
        return cls(tally_folder() / f"{kiosk.names.counts}.sqlite")

    @classmethod
    def all(cls) -> list["Tally"]:
        return [cls(file) for file in sorted(tally_folder().glob("*.sqlite"))]

    def describe(self, kiosk: Kiosk, today: date) -> None:
        """Stores what a report needs to know when the kiosk's folder is not at hand."""
        settings = kiosk.settings
        row = (kiosk.name, " ".join(settings.languages), settings.console.keep_unanswered_days)
        with self._open(today) as database:
            database.execute("DELETE FROM kiosk")
            database.execute("INSERT INTO kiosk VALUES (?, ?, ?)", row)

    def add(self, items: list[tuple[Kind, str]], today: date) -> None:
        with self._open(today) as database:
            database.executemany(
                "INSERT INTO counts VALUES (?, ?, ?, 1)"
                " ON CONFLICT (kind, day, item) DO UPDATE SET count = count + 1",
                [(kind, today.isoformat(), item) for kind, item in items],
            )

    def read(self, today: date, days: int | None = None) -> Counts:
        """Of the last `days` days, today included, or of all."""
        with self._open(today) as database:
            _forget_old_words(database, today)
            kiosk = database.execute("SELECT name, language, keep_days FROM kiosk").fetchone()
            name, language, keep_days = kiosk or (self.file.stem, "en", 0)
            query = (
                "SELECT item, sum(count) FROM counts WHERE kind = ? AND day > ?"
                " GROUP BY item ORDER BY 2 DESC, 1"
            )
            before = "" if days is None else _days_before(today, days)
            levels, answers, unanswered = (
                dict(database.execute(query, (kind, before)).fetchall())
                for kind in ("level", "answer", "unanswered")
            )
        return Counts(name, language, keep_days, levels, answers, unanswered)

    @contextmanager
    def _open(self, today: date) -> Iterator[sqlite3.Connection]:
        """One transaction, which ends by deleting the words that are due."""
        try:
            private.make_folder(self.file.parent)
            private.restrict(self.file.parent, _OUR_FILES)
            private.ensure_file(self.file)  # SQLite gives its journal the same permissions.
            with closing(sqlite3.connect(self.file)) as database, database:
                self._prepare(database)
                yield database
                _forget_old_words(database, today)
        except (OSError, sqlite3.Error) as error:
            raise InputError(
                f"{self.file}: {error}. Move that file away, or set AVATAR_STATE to another folder."
            ) from error

    def _prepare(self, database: sqlite3.Connection) -> None:
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if version > FORMAT:
            raise InputError(f"{self.file} was written by a newer avatar-engine. Upgrade this one.")
        if version == 0:
            database.executescript(_SCHEMA)
        database.execute("PRAGMA secure_delete = ON")  # Or deleted words stay in the file.


def _forget_old_words(database: sqlite3.Connection, today: date) -> None:
    (keep_days,) = database.execute("SELECT keep_days FROM kiosk").fetchone() or (0,)
    database.execute(
        "DELETE FROM counts WHERE kind = 'unanswered' AND rowid NOT IN (SELECT rowid FROM counts"
        " WHERE kind = 'unanswered' AND day > ? ORDER BY rowid DESC LIMIT ?)",
        (_days_before(today, keep_days), MOST_WORDINGS),
    )


def _days_before(today: date, days: int) -> str:
    return (today - timedelta(days=min(days, today.toordinal() - 1))).isoformat()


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

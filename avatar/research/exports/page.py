"""One HTML page that needs nothing else: the film, the lanes, and each decision's reasons."""

import base64
import hashlib
import html
import io
import tempfile
from pathlib import Path
from string import Template
from typing import Any

import msgspec

from avatar import private
from avatar.research.annotations import Annotator
from avatar.research.decisions import Difference
from avatar.research.exports.base import Export
from avatar.research.exports.film import Film
from avatar.research.replay import Replay
from avatar.research.timeline import DIVERGENCE
from avatar.research.utterances import Sayings
from avatar.research.wording import SIMULATED, describe, who_spoke
from avatar.telemetry.turns import STAGES, TimedTurn, TurnFinder
from bus.events import Event, JournalEntry, Marks, Media, to_fields

_PARTS = Path(__file__).parent
_BLOCK_BYTES = 3 * 2**16  # A multiple of 3, so that the blocks' base64 can be joined.


class Page(Export):
    wants_media = True

    def __init__(self, path: Path, replay: Replay) -> None:
        self._replay = replay
        self._file = io.TextIOWrapper(private.create_file(path), "utf-8")
        self._scratch = tempfile.TemporaryDirectory(dir=path.parent)
        self._film_path = Path(self._scratch.name) / "film.webm"
        self._film = Film(self._film_path, replay)
        self._annotator = Annotator(replay.start_ms)
        self._finder = TurnFinder()
        self._sayings = Sayings()
        self._turns: list[TimedTurn] = []
        self._events: list[dict[str, Any]] = []
        self._differences: list[Difference] = []

    def add(self, item: Event | Difference) -> None:
        if isinstance(item, Difference):
            self._differences.append(item)
            return
        self._film.add(item)
        self._annotator.follow(item)
        self._turns += self._finder.follow(item)
        if not isinstance(item, Media | JournalEntry | Marks):
            self._events.append(
                {
                    "summary": describe(item),
                    "speaker": who_spoke(item),
                    "saying": self._sayings.follow(item),
                    "fields": to_fields(item),
                }
            )

    def close(self) -> None:
        script = (_PARTS / "page.js").read_text("utf-8")
        parts = {
            "title": html.escape(self._replay.path.name),
            "style": (_PARTS / "page.css").read_text("utf-8"),
            "script": script,
            "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            # With no "<" in it, no text can close the element that holds it.
            "data": msgspec.json.encode(self._data()).decode().replace("<", r"\u003c"),
        }
        before, after = (_PARTS / "page.html").read_text("utf-8").split("$film")
        with self._file, self._scratch:
            self._film.close()
            self._file.write(Template(before).substitute(parts))
            with self._film_path.open("rb") as film:
                while block := film.read(_BLOCK_BYTES):
                    self._file.write(base64.b64encode(block).decode())
            self._file.write(Template(after).substitute(parts))

    def abandon(self) -> None:
        with self._file, self._scratch:
            self._film.abandon()

    def _data(self) -> dict[str, Any]:
        header = self._replay.describe()
        return {
            "about": f"Kiosk {header.kiosk} · avatar-engine {header.engine_version}",
            "notes": [*self._notes(), *(f"{fault.capitalize()}." for fault in self._replay.faults)],
            "startMs": self._replay.start_ms,
            "durationMs": self._annotator.end_ms,
            "hasPicture": self._film.has_picture,
            "stages": STAGES,
            "tiers": self._annotator.tiers(),
            "events": self._events,
            "rules": header.matrix["rules"],
            "turns": [
                {
                    "decision": turn.commit.id,
                    "text": turn.commit.turn.text if turn.commit.turn else "",
                    "level": turn.level,
                    "replyMs": turn.reply_ms,
                    "stagesMs": turn.stages_ms,
                }
                for turn in self._turns + self._finder.finish()
            ],
            "isVariant": self._is_variant,
            "differences": [self._difference(each) for each in self._differences],
        }

    @property
    def _is_variant(self) -> bool:
        return bool(self._replay.decisions and self._replay.decisions.is_variant)

    def _difference(self, difference: Difference) -> dict[str, Any]:
        """The page's events hold one side of it. The other is only told."""
        held, told = difference.recorded, difference.replayed
        if self._is_variant:
            held, told = told, held
        return {
            "atMs": difference.at_ms,
            "held": [one.id for one in held],
            "told": [f"{describe(one)} [{one.rule}]" for one in told],
            "note": DIVERGENCE if difference.diverges and self._is_variant else "",
        }

    def _notes(self) -> list[str]:
        notes = ["The file holds no sound or picture."] if self._film.is_empty else []
        if self._replay.decisions is None:
            notes.append("Replayed on the virtual clock, where each job takes a fixed time.")
        elif self._replay.decisions.is_variant:
            notes.append("The decisions follow other rules. The sound is the recorded avatar's.")
            if any(event["fields"]["source"] == SIMULATED for event in self._events):
                notes.append("Speech that the recording does not hold is timed by simulation.")
        elif self._differences:
            notes.append(f"The recorded decisions are shown, but {self._replay.decisions.failure}.")
        return notes

"""A replay of perception, kept as a recording: its decisions then replay with no model."""

from pathlib import Path

from avatar.errors import InputError
from avatar.research.decisions import Difference
from avatar.research.exports.base import Export
from avatar.research.replay import Replay
from avatar.research.writer import RecordingWriter
from bus.events import Event


class Mcap(Export):
    wants_media = True

    def __init__(self, path: Path, replay: Replay) -> None:
        if replay.decisions:
            raise InputError(f"{replay.path} is a recording already. Copy it, or add --perceive.")
        self._writer = RecordingWriter(path, replay.describe())

    def add(self, item: Event | Difference) -> None:
        if isinstance(item, Event):
            self._writer.add(item)

    def close(self) -> None:
        self._writer.close()

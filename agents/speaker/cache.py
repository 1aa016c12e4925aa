"""Rendered sentences on disk, a file each, within a bound on their total size."""

import os
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from agents.speaker.rendering import Piece


class DiskCache:
    """Several workers and kiosks may share the folder. If it fails, speech is only slower."""

    def __init__(self, folder: Path, limit_bytes: int) -> None:
        self._folder = folder
        self._limit_bytes = limit_bytes
        self._sizes: dict[str, int] = {}  # By key, oldest first.
        with suppress(OSError):
            files = {entry.name: entry.stat() for entry in os.scandir(folder)}
            for key in sorted(files, key=lambda key: files[key].st_mtime):
                self._sizes[key] = files[key].st_size

    def __contains__(self, key: str) -> bool:
        return key in self._sizes

    def read(self, key: str) -> list[Piece] | None:
        try:
            return msgspec.msgpack.decode((self._folder / key).read_bytes(), type=list[Piece])
        except (OSError, msgspec.DecodeError):
            return None

    def write(self, key: str, pieces: Sequence[Piece], keep: Collection[str]) -> bool:
        """Makes room by deleting the oldest that are not in `keep`. Returns whether it fitted."""
        content = msgspec.msgpack.encode(pieces)
        try:
            if not self._make_room(len(content), keep):
                return False
            self._folder.mkdir(parents=True, exist_ok=True)
            (self._folder / key).write_bytes(content)  # If cut short, it reads as missing.
        except OSError:
            return False
        self._sizes[key] = len(content)
        return True

    def _make_room(self, needed_bytes: int, keep: Collection[str]) -> bool:
        sizes = self._sizes.copy()  # Another thread may be writing too.
        excess_bytes = sum(sizes.values()) + needed_bytes - self._limit_bytes
        for key, size in sizes.items():
            if excess_bytes <= 0:
                break
            if key not in keep:
                (self._folder / key).unlink(missing_ok=True)
                self._sizes.pop(key, None)
                excess_bytes -= size
        return excess_bytes <= 0

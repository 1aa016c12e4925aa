"""Keeps on disk what is slow to derive from a kiosk's content. A visitor's words never get here."""

import logging
import time
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

log = logging.getLogger(__name__)

_TELL_EVERY_S = 5
_SAVE_EVERY = 20_000


@dataclass(frozen=True)
class Cache:
    folder: Path  # One kiosk's.

    def values(self, name: str, keys: Sequence[str], make: Callable[[str], bytes]) -> list[bytes]:
        """The value of each key, made only if it is new. Keys no longer asked for are dropped."""
        file = self.folder / f"{name}.msgpack"
        try:
            known = msgspec.msgpack.decode(file.read_bytes(), type=dict[str, bytes])
        except (OSError, msgspec.DecodeError):
            known = {}
        wanted = dict.fromkeys(keys, b"")
        wanted.update((key, value) for key, value in known.items() if key in wanted)
        new = [key for key, value in wanted.items() if not value]
        tell_at_s = time.monotonic() + _TELL_EVERY_S
        for count, key in enumerate(new):
            if time.monotonic() >= tell_at_s:
                tell_at_s += _TELL_EVERY_S
                # A warning, so that the commands show it too.
                log.warning("Preparing the content: %d of %d new texts.", count, len(new))
            if count and count % _SAVE_EVERY == 0:  # A start that is cut short is not lost.
                _save(file, msgspec.msgpack.encode(wanted))
            wanted[key] = make(key)
        if new or len(wanted) != len(known):
            _save(file, msgspec.msgpack.encode(wanted))
        return [wanted[key] for key in keys]


def _save(file: Path, data: bytes) -> None:
    draft = file.with_suffix(f".{uuid.uuid4().hex}")  # Another worker may be saving it too.
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(data)
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        log.warning("The next start will be slow too: %s", error)

"""Remembers on disk which acts have begun, so that none is done twice."""

import hashlib
import logging
import os
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

import msgspec
from filelock import FileLock

from agents.nlp.responders.skills.outcome import Outcome, decode, encode

log = logging.getLogger(__name__)

KEEP_S = 600  # A result may name the visitor. A claim is an empty file, and stays for good.


def once(folder: Path, key: str, act: Callable[[], Outcome]) -> Outcome:
    """Whoever comes second waits for the first, and gets its outcome."""
    name = hashlib.sha256(key.encode()).hexdigest()
    claim, result = folder / "claims" / name, folder / "results" / name
    with ExitStack() as held:
        try:
            for each in (*reversed(claim.parents), result.parent):
                if not each.is_dir():
                    each.mkdir(0o700, exist_ok=True)
            # The system frees the lock of a process that dies.
            held.enter_context(FileLock(result.with_suffix(".lock"), mode=0o600))
            if claim.exists():
                return _stored(result)
            _create(claim, b"")
        except OSError as error:
            log.error("An act was not begun, as it could not be noted in %s (%s).", folder, error)
            with suppress(OSError):
                return "unknown" if claim.exists() else "failed"
            return "unknown"
        outcome = act()
        try:
            _create(result, encode(outcome))
        except OSError as error:
            log.warning("An act's result could not be kept in %s (%s).", folder, error)
        return outcome


def sweep(folder: Path) -> None:
    for file in folder.glob("results/*"):
        with suppress(OSError):  # Another process sweeps too.
            if time.time() - file.stat().st_mtime > KEEP_S:
                file.unlink()


def _stored(result: Path) -> Outcome:
    try:
        return decode(result.read_bytes())
    except (OSError, msgspec.DecodeError):  # Stopped midway, or too long ago.
        return "unknown"


def _create(path: Path, data: bytes) -> None:
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())

"""Names recordings, and deletes old ones. A file of any other name is never touched."""

import re
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import structlog

from avatar.kiosk.names import Names
from avatar.kiosk.settings import RecordingSettings

_DAY_S = 86_400
_AFTER_THE_KIOSK = r"_\d{8}T\d{6}Z_.+_\d+"
RECORDING_OR_EXPORT = re.compile(rf".+{_AFTER_THE_KIOSK}\.(mcap|html|csv|jsonl|eaf|mp4|webm)")

log = structlog.get_logger()


def recording_name(names: Names, session: str, visit: int) -> str:
    date = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
    return f"{names.recordings}_{date}_{session}_{visit}.mcap"


def delete_old(
    folder: Path, names: Names, limits: RecordingSettings, in_use: Collection[Path]
) -> None:
    if not (limits.keep_days or limits.keep_gb):
        return
    ours = re.compile(rf"{re.escape(names.recordings)}{_AFTER_THE_KIOSK}\.mcap")
    files = []
    for path in folder.iterdir():
        if ours.fullmatch(path.name):
            with suppress(FileNotFoundError):  # Someone may be moving them away.
                files.append((path.stat(), path))
    newer_bytes = 0
    for status, path in sorted(files, key=lambda file: file[0].st_mtime, reverse=True):
        newer_bytes += status.st_size
        limit = _limit_passed(limits, time.time() - status.st_mtime, newer_bytes)
        if limit and path not in in_use and status.st_mtime >= names.own_since_s:
            path.unlink(missing_ok=True)
            log.info("recording deleted", file=str(path), limit=limit)


def _limit_passed(limits: RecordingSettings, age_s: float, newer_bytes: int) -> str | None:
    if limits.keep_days and age_s > limits.keep_days * _DAY_S:
        return "keep_days"
    if limits.keep_gb and newer_bytes > limits.keep_gb * 1e9:
        return "keep_gb"
    return None

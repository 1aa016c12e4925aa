"""Names recordings, and deletes old ones. A file of any other name is never touched."""

import re
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from avatar.kiosk.settings import RecordingSettings

_DAY_S = 86_400


def recording_name(kiosk_id: str, session: str, visit: int) -> str:
    date = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
    return f"{kiosk_id}_{date}_{session}_{visit}.mcap"


def delete_old(
    folder: Path, kiosk_id: str, limits: RecordingSettings, in_use: Collection[Path]
) -> None:
    ours = re.compile(rf"{re.escape(kiosk_id)}_\d{{8}}T\d{{6}}Z_.+_\d+\.mcap")
    files = []
    for path in folder.iterdir():
        if ours.fullmatch(path.name):
            with suppress(FileNotFoundError):  # Someone may be moving them away.
                files.append((path.stat(), path))
    newer_bytes = 0
    for status, path in sorted(files, key=lambda file: file[0].st_mtime, reverse=True):
        newer_bytes += status.st_size
        too_old = time.time() - status.st_mtime > limits.keep_days * _DAY_S
        if (too_old or newer_bytes > limits.keep_gb * 1e9) and path not in in_use:
            path.unlink(missing_ok=True)

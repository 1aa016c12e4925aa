"""Files and folders that only their owner may open, for visitors' words and faces."""

import logging
import os
import re
import stat
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

_FILE_MODE = 0o600
_FOLDER_MODE = 0o700
_log = logging.getLogger(__name__)


def create_file(path: Path) -> BinaryIO:
    """Empties a file that exists, and makes that private too."""
    file = open(path, "wb", opener=lambda name, flags: os.open(name, flags, _FILE_MODE))  # noqa: SIM115
    if stat.S_ISREG(os.fstat(file.fileno()).st_mode):  # Not a pipe or a terminal.
        _set_mode(path, _FILE_MODE)
    return file


def ensure_file(path: Path) -> None:
    """Never opens a file that exists: closing it would drop this process's SQLite locks."""
    with suppress(FileExistsError):
        path.touch(_FILE_MODE, exist_ok=False)
        _set_mode(path, _FILE_MODE)


def make_folder(folder: Path) -> None:
    """With its parents. A folder that exists is left as it is."""
    for each in reversed((folder, *folder.parents)):
        if not each.is_dir():
            each.mkdir(_FOLDER_MODE, exist_ok=True)
            _set_mode(each, _FOLDER_MODE)


def restrict(folder: Path, ours: re.Pattern[str]) -> None:
    """Makes our files in it private, and the folder too if it serves nothing else."""
    is_shared = bool(folder.stat().st_mode & stat.S_ISVTX)  # As /tmp is, even when empty.
    for path in folder.iterdir():
        if ours.fullmatch(path.name) and path.is_file() and not path.is_symlink():
            _shut_out_others(path)
        else:
            is_shared = True
    if not is_shared:
        _shut_out_others(folder)


def _shut_out_others(path: Path) -> None:
    with suppress(FileNotFoundError):  # Someone may be moving it away.
        mode = path.stat().st_mode
        if mode & (stat.S_IRWXG | stat.S_IRWXO):
            _set_mode(path, mode & stat.S_IRWXU)


def _set_mode(path: Path, mode: int) -> None:
    """A mode given at creation is cut by the umask, and does nothing for a file that exists."""
    try:
        path.chmod(mode)
    except OSError as error:  # Another user's, or on a disk with no permissions, such as FAT.
        _log.warning("%s could not be made private (%s).", path, error.strerror)

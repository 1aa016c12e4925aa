"""Remembers which files are done. A receipt holds hashes and warnings, and nobody's words."""

import dataclasses
import hashlib
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec
import platformdirs

from avatar import private
from avatar.kiosk.names import CONFIGS
from avatar.research.corpus.task import Options, Task

_PACKAGES = ("avatar", "agents", "arbitrator", "bus", "configs", "languages", "models")


class _Saved(msgspec.Struct):
    inputs: str
    outputs: list[tuple[int, int]]
    warnings: str


class Receipt:
    """Made before the replay, so that a file which changes meanwhile is done again."""

    def __init__(self, task: Task, rules: str) -> None:
        self._task = task
        self._inputs = _digest((rules, task, _content(task.file)))
        name = _digest([path.resolve() for path in task.outputs])
        self._path = platformdirs.user_cache_path("avatar-engine") / "replays" / name

    def earlier_warnings(self) -> str | None:
        """None unless the work is done, and its outputs are as they were left."""
        with suppress(OSError, msgspec.DecodeError):
            saved = msgspec.msgpack.decode(self._path.read_bytes(), type=_Saved)
            if (saved.inputs, saved.outputs) == (self._inputs, self._outputs()):
                return saved.warnings
        return None

    def keep(self, warnings: str) -> None:
        with suppress(OSError):  # Without it, the work is only done again.
            saved = _Saved(self._inputs, self._outputs(), warnings)
            private.make_folder(self._path.parent)
            with private.create_file(self._path) as file:
                file.write(msgspec.msgpack.encode(saved))

    def _outputs(self) -> list[tuple[int, int]]:
        return [_stamp(path) for path in self._task.outputs]


def fingerprint(options: Options) -> str:
    """Of the options, the matrices and kiosks that they name, the engine and its libraries."""
    named = [value for value in dataclasses.astuple(options) if isinstance(value, Path)]
    rules = [(file, _content(file)) for path in named for file in _rule_files(path)]
    engine = [(file, _stamp(file)) for file in sorted(_engine_files())]
    libraries = sorted(each.name for place in sys.path for each in Path(place).glob("*.dist-info"))
    return _digest((options, rules, engine, libraries, sys.version))


def _rule_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    from avatar.kiosk.versions import WATCHED

    return sorted({file for pattern in WATCHED for file in path.glob(pattern) if file.is_file()})


def _engine_files() -> Iterator[Path]:
    folders = [CONFIGS.parent / name for name in _PACKAGES]
    while folders:
        for path in folders.pop().glob("[!._]*"):
            if not path.is_dir():
                yield path
            elif path.name != "web":
                folders.append(path)
                yield from path.glob("__init__.py")


def _content(file: Path) -> str:
    try:
        with file.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError:  # The replay will say what is wrong.
        return ""


def _stamp(file: Path) -> tuple[int, int]:
    stat = file.stat()
    return stat.st_size, stat.st_mtime_ns


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()

"""Writes a replay to a file, in the format that the file's suffix names."""

import errno
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path

from avatar.errors import InputError
from avatar.research.drafts import discard, draft_beside, put_in_place, unwritable
from avatar.research.exports.base import Export
from avatar.research.replay import Replay

# Imported on demand, since a film needs FFmpeg and a table does not.
_FORMATS = {
    ".html": ("page", "Page"),
    ".csv": ("tables", "Csv"),
    ".jsonl": ("tables", "JsonLines"),
    ".eaf": ("elan", "Elan"),
    ".TextGrid": ("praat", "TextGrid"),
    ".rttm": ("speech", "Rttm"),
    ".vtt": ("speech", "WebVtt"),
    ".mp4": ("film", "Film"),
    ".webm": ("film", "Film"),
    ".mcap": ("mcap", "Mcap"),
}
_BY_SUFFIX = {suffix.lower(): kind for suffix, kind in _FORMATS.items()}


def check_format(path: Path) -> None:
    if path.suffix.lower() not in _BY_SUFFIX:
        raise InputError(f"{path}: no format has this suffix. End it in {', '.join(_FORMATS)}.")


@contextmanager
def open_exports(replay: Replay, paths: Sequence[Path]) -> Iterator[list[Export]]:
    """Files of these names are replaced only if the block ends well and every export is whole."""
    drafts: dict[Path, Path] = {}  # The path that each stands in for.
    try:
        with ExitStack() as on_failure:
            exports = []
            for path in paths:
                draft = _draft_of(path, replay)
                if draft != path:
                    drafts[draft] = path
                    on_failure.callback(discard, draft)
                exports.append(_kind(path)(draft, replay))
                on_failure.callback(exports[-1].abandon)
                exports[-1].will_be(path, paths)
            yield exports
            for each in exports:
                each.close()
            put_in_place(drafts)
            on_failure.pop_all()
    except BrokenPipeError:
        raise
    except OSError as error:
        place = error.filename or ", ".join(map(str, paths or [replay.path]))
        place = drafts.get(Path(str(place).removeprefix("file:")), place)
        raise unwritable(place, error) from error


def export(replay: Replay, *paths: str | Path) -> None:
    """Runs the replay once, and writes it to every path."""
    with open_exports(replay, [Path(path) for path in paths]) as exports:
        for item in replay.run(any(each.wants_media for each in exports)):
            for each in exports:
                each.add(item)


def _draft_of(path: Path, replay: Replay) -> Path:
    check_format(path)
    if path.exists():
        if path.samefile(replay.path):
            raise InputError(f"{path} is the file being replayed. Export to another name.")
        if not path.is_file():  # A pipe is written to as it is.
            return path
        if not os.access(path, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))
    return draft_beside(path, path.suffix)


def _kind(path: Path) -> type[Export]:
    module, name = _BY_SUFFIX[path.suffix.lower()]
    kind: type[Export] = getattr(import_module(f"{__name__}.{module}"), name)
    return kind

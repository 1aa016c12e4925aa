"""Writes a replay to a file, in the format that the file's suffix names."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from importlib import import_module
from pathlib import Path

from avatar import private
from avatar.errors import InputError
from avatar.research.exports.base import Export
from avatar.research.replay import Replay

# Imported on demand, since a film needs FFmpeg and a table does not.
_FORMATS = {
    ".html": ("page", "Page"),
    ".csv": ("tables", "Csv"),
    ".jsonl": ("tables", "JsonLines"),
    ".eaf": ("elan", "Elan"),
    ".mp4": ("film", "Film"),
    ".webm": ("film", "Film"),
    ".mcap": ("mcap", "Mcap"),
}


def check_format(path: Path) -> None:
    if path.suffix.lower() not in _FORMATS:
        raise InputError(f"{path}: no format has this suffix. End it in {', '.join(_FORMATS)}.")


@contextmanager
def open_exports(replay: Replay, paths: Sequence[Path]) -> Iterator[list[Export]]:
    try:
        with ExitStack() as stack:
            yield [stack.enter_context(closing(_open(replay, path))) for path in paths]
    except BrokenPipeError:
        raise
    except OSError as error:
        place = error.filename or ", ".join(map(str, paths or [replay.path]))
        raise InputError(f"{place}: {error.strerror}. Check the folder and its room.") from error


def export(replay: Replay, *paths: str | Path) -> None:
    """Runs the replay once, and writes it to every path."""
    with open_exports(replay, [Path(path) for path in paths]) as exports:
        for item in replay.run(any(each.wants_media for each in exports)):
            for each in exports:
                each.add(item)


def _open(replay: Replay, path: Path) -> Export:
    check_format(path)
    if path.exists() and path.samefile(replay.path):
        raise InputError(f"{path} is the file being replayed. Export to another name.")
    private.make_folder(path.parent)
    module, name = _FORMATS[path.suffix.lower()]
    kind: type[Export] = getattr(import_module(f"{__name__}.{module}"), name)
    return kind(path, replay)

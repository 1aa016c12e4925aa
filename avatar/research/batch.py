"""Which files a command line names, and where each is exported to."""

import os
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from avatar.errors import InputError
from avatar.research.exports import check_format
from avatar.research.wording import printable

_SUFFIXES = frozenset((
    ".mcap", ".wav", ".flac", ".mp3", ".m4a", ".aac", ".ogg", ".oga", ".opus", ".aif", ".aiff",
    ".wma", ".amr", ".caf", ".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mpg", ".mpeg",
    ".ogv", ".wmv", ".flv", ".3gp", ".mts", ".m2ts", ".gif",
))  # fmt: skip
_NAME = "{name}"
_NAMED = 10  # Of the files that are passed over for one reason.


@dataclass(frozen=True)
class Corpus:
    files: list[Path]
    passed_over: dict[Path, str]  # With the reason for each.

    def notes(self) -> Iterator[str]:
        for reason in sorted(set(self.passed_over.values())):
            names = [str(path) for path, why in self.passed_over.items() if why == reason]
            more = f" and {len(names) - _NAMED} more" if len(names) > _NAMED else ""
            yield printable(f"Passed over, {reason}: {', '.join(names[:_NAMED])}{more}.")


def find_corpus(paths: Iterable[Path], outputs: Collection[Path] = ()) -> Corpus:
    """The `outputs` are folders that the run writes, and are not searched."""
    files: dict[Path, Path] = {}
    passed_over: dict[Path, str] = {}
    for path in paths:
        found = sorted(_walk(path, outputs)) if path.is_dir() else [(path, "")]
        if all(reason for _, reason in found):
            raise InputError(
                f"{path} holds no recording, sound or video file. Name another folder."
            )
        for file, reason in found:
            if reason:
                passed_over[file] = reason
            elif files.setdefault(file.resolve(), file) != file:
                passed_over[file] = "the same file under another name"
    taken = set(files.values())
    rest = {path: reason for path, reason in passed_over.items() if path not in taken}
    return Corpus(list(files.values()), rest)


def _walk(folder: Path, outputs: Collection[Path]) -> Iterator[tuple[Path, str]]:
    try:
        entries = list(folder.iterdir())
    except OSError:
        yield folder, "a folder that cannot be read"
        return
    for path in entries:
        if not os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises where access is denied
            yield path, _reason_to_pass_over(path)
        elif path.is_symlink():
            yield path, "a link to a folder"
        elif all(path.resolve() != output.resolve() for output in outputs):
            yield from _walk(path, outputs)


def _reason_to_pass_over(file: Path) -> str:
    if file.name.startswith("."):
        return "hidden"
    if file.suffix.lower() not in _SUFFIXES:
        return "not named as a recording, sound or video"
    return "" if os.path.isfile(file) else "not a file that can be read"  # noqa: PTH113


def export_paths(patterns: list[Path], files: list[Path]) -> dict[Path, list[Path]]:
    """No export may land on another, or on a file to replay."""
    stems_differ = len({file.stem for file in files}) == len(set(files))
    taken = {file.resolve() for file in files}
    targets: dict[Path, list[Path]] = {file: [] for file in files}
    for file, paths in targets.items():
        for pattern in patterns:
            path = Path(str(pattern).replace(_NAME, file.stem if stems_differ else file.name))
            check_format(path)
            if path.resolve() in taken:
                raise InputError(
                    f"--export {pattern} would overwrite {path}. Give each export a name of its "
                    f"own, as in out/{_NAME}{path.suffix}."
                )
            taken.add(path.resolve())
            paths.append(path)
    return targets

"""Which files a command line names, and where each is exported to."""

from pathlib import Path

from avatar.errors import InputError
from avatar.research.exports import check_format

_SUFFIXES = frozenset((
    ".mcap", ".wav", ".flac", ".mp3", ".m4a", ".aac", ".ogg", ".oga", ".opus", ".aif", ".aiff",
    ".wma", ".amr", ".caf", ".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mpg", ".mpeg",
    ".ogv", ".wmv", ".flv", ".3gp", ".mts", ".m2ts",
))  # fmt: skip
_NAME = "{name}"


def files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = sorted(
        file
        for file in path.rglob("*")
        if file.suffix.lower() in _SUFFIXES and file.is_file() and not file.name.startswith(".")
    )
    if not files:
        raise InputError(f"{path} holds no recording, sound or video file. Name another folder.")
    return files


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

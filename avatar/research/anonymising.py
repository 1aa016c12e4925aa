"""A copy of a recording with no faces, sound or visitor's words. See docs/anonymising.md."""

import heapq
import os
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from avatar.errors import InputError
from avatar.research.decisions import DecisionReplay, recorded_policy
from avatar.research.drafts import draft_of
from avatar.research.masking import Masker
from avatar.research.recording import Recording, is_recording
from avatar.research.writer import RecordingWriter
from bus.events import Event, Video

if TYPE_CHECKING:
    from avatar.research.blanking import Blanker

LIMITS = (
    "Anonymising is no guarantee. Clothes, build, movements, timing, the topics asked about, the "
    "participant's label and the file's name may still identify someone, and a head that was never "
    "detected is only blurred. Look through each copy before you share it."
)
_UNDATED_NS = 946_684_800 * 10**9  # The start of 2000. The hour of a visit can name the visitor.


def anonymise(recording_path: str | PathLike[str], target_path: str | PathLike[str]) -> list[str]:
    """Writes the copy, and returns warnings about it. It replaces only an earlier such copy."""
    source, target = Recording(recording_path), Path(target_path)
    _check_target(source.path, target)
    failure = _failure(source)
    if source.altered_ms is not None:  # The copy's own seals would vouch for the change.
        raise InputError(f"{source.path}: {min(source.faults)}. Anonymise the original.")
    with draft_of(target) as draft:
        header = replace(source.header, anonymised=True)
        with closing(RecordingWriter(draft, header, _UNDATED_NS)) as writer:
            merged = heapq.merge(_masked(source), _blanked(source), key=lambda e: e.published_ms)
            for event in merged:
                writer.add(event)
        copy_failure = _failure(Recording(draft))
    warnings = sorted(source.faults)
    if copy_failure:
        cause = "nor does the original" if failure else "a rule depends on something that is masked"
        warnings.append(f"its copy does not verify ({copy_failure}): {cause}")
    return warnings


def copy_paths(folder: Path, files: Sequence[Path]) -> dict[Path, Path]:
    """Subfolders are kept, so that files of one name stay apart."""
    places = {file: file.parent.resolve() / file.name for file in files}
    root = os.path.commonpath([place.parent for place in places.values()])
    copies = {file: folder / place.relative_to(root) for file, place in places.items()}
    sources = {file.resolve() for file in files}
    if taken := next((copy for copy in copies.values() if copy.resolve() in sources), None):
        raise InputError(f"--anonymise {folder} would overwrite {taken}. Name another folder.")
    return copies


def _check_target(source: Path, target: Path) -> None:
    try:
        if not target.exists():
            return
        if target.samefile(source):
            raise InputError(f"{target} is the recording itself. Anonymise into another folder.")
        is_copy = target.is_file() and is_recording(target) and Recording(target).header.anonymised
    except OSError as error:
        raise InputError(f"{target}: {error.strerror}. Anonymise into another folder.") from error
    if not is_copy:
        raise InputError(f"{target} exists, and is no anonymised copy. Name another folder.")


def _failure(recording: Recording) -> str | None:
    replay = DecisionReplay(recording)
    for _ in replay:
        pass
    return replay.failure


def _masked(source: Recording) -> Iterator[Event]:
    masker = Masker(recorded_policy(source))
    try:
        yield from map(masker.mask, source.events())
    except ValueError as error:
        raise InputError(
            f"{source.path}: its journal cannot be read, and so cannot be masked. "
            f"Anonymise it with avatar-engine {source.header.engine_version} or later."
        ) from error


def _blanked(source: Recording) -> Iterator[Video]:
    if source.has_picture:
        yield from _blanker().blank(each for each in source.media() if isinstance(each, Video))


@cache
def _blanker() -> "Blanker":
    """Loaded once for a whole corpus, and never for one that has no pictures."""
    from avatar.factories.fetching import fetch_models
    from avatar.research.blanking import Blanker
    from models.runtime import Runtime
    from models.vision.source import LANDMARKS

    runtime = Runtime()
    fetch_models([LANDMARKS], runtime.store)
    return Blanker(runtime)

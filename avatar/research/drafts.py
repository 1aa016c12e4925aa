"""Replaces a file only once its successor is whole."""

import os
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from avatar import private
from avatar.errors import InputError


def draft_beside(target: Path, suffix: str = ".part") -> Path:
    """Hidden, so that one left by a killed process is not taken for a part of the corpus."""
    place = target.resolve()  # A link stays a link.
    private.make_folder(place.parent)
    return place.with_name(f".unfinished-{secrets.token_hex(6)}{suffix}")


def put_in_place(targets: Mapping[Path, Path]) -> None:
    """By their drafts, all of which reach the disk before any target is touched."""
    for draft in targets:
        with draft.open("r+b") as file:
            os.fsync(file.fileno())  # Or a power cut could leave the name with no content.
    for draft, target in targets.items():
        draft.replace(target.resolve())


def discard(draft: Path) -> None:
    with suppress(OSError):
        draft.unlink()


def unwritable(place: object, error: OSError) -> InputError:
    return InputError(f"{place}: {error.strerror}. Check the folder and its room.")


@contextmanager
def draft_of(target: Path) -> Iterator[Path]:
    """What is written there takes the place of `target`, unless that fails."""
    try:
        draft = draft_beside(target)
        try:
            yield draft
            put_in_place({draft: target})
        finally:
            discard(draft)
    except OSError as error:
        raise unwritable(target, error) from error

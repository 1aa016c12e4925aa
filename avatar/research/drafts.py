"""Replaces a file only once its successor is whole."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from avatar import private
from avatar.errors import InputError


@contextmanager
def draft_of(target: Path) -> Iterator[Path]:
    """A hidden path beside `target`. What is written there takes its place, unless that fails."""
    place = target.resolve()  # A link stays a link.
    draft = place.with_name(f".{secrets.token_hex(8)}.part")
    try:
        private.make_folder(place.parent)
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())  # Or a power cut could leave the name with no content.
        draft.replace(place)
    except OSError as error:
        raise InputError(f"{target}: {error.strerror}. Check the folder and its room.") from error
    finally:
        with suppress(OSError):
            draft.unlink()

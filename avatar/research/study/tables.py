"""Writes the files of a study. Each replaces the old one only once it is whole."""

import csv
import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import msgspec

from avatar import private
from avatar.research.drafts import draft_of
from avatar.research.exports.tables import inert


@contextmanager
def writing(path: Path, encoding: str = "utf-8") -> Iterator[TextIO]:
    with (
        draft_of(path) as draft,
        io.TextIOWrapper(private.create_file(draft), encoding, "replace", newline="") as file,
    ):
        yield file


def write_table(path: Path, kind: type[msgspec.Struct], rows: Iterable[msgspec.Struct]) -> None:
    """A column for each field of `kind`. What is unknown is an empty cell."""
    with writing(path, "utf-8-sig") as file:  # Without the byte order mark, Excel misreads accents.
        table = csv.writer(file)
        table.writerow(kind.__struct_fields__)
        for row in rows:
            table.writerow(map(_cell, msgspec.structs.astuple(row)))


def _cell(value: object) -> object:
    return round(value, 4) if isinstance(value, float) else inert(value)

"""One line an event: JSON Lines for programs, and CSV for spreadsheets."""

import csv
import io
from pathlib import Path

import msgspec

from avatar import private
from avatar.research.decisions import Difference
from avatar.research.exports.base import Export
from avatar.research.replay import Replay
from avatar.research.wording import describe
from bus.events import Decision, Event, JournalEntry, Media, encode, to_fields

_COMMON = ("start_ms", "end_ms", "published_ms", "source", "type", "id", "confidence", "hops")
_COLUMNS = (*_COMMON, "causes", "summary", "text", "rule", "action", "fields")
_FORMULA_SIGNS = ("=", "+", "-", "@")


class JsonLines(Export):
    def __init__(self, path: Path, replay: Replay) -> None:
        self._file = private.create_file(path)

    def add(self, item: Event | Difference) -> None:
        if not isinstance(item, Media | Difference):
            self._file.write(encode(item) + b"\n")

    def close(self) -> None:
        self._file.close()


class Csv(Export):
    """The journal is left out, since it only repeats the other rows."""

    def __init__(self, path: Path, replay: Replay) -> None:
        # Without the byte order mark, Excel misreads accents.
        self._file = io.TextIOWrapper(private.create_file(path), "utf-8-sig", newline="")
        self._rows = csv.DictWriter(self._file, _COLUMNS)
        self._rows.writeheader()

    def add(self, item: Event | Difference) -> None:
        if isinstance(item, Media | Difference | JournalEntry):
            return
        fields = to_fields(item)
        del fields["session"]
        row = {name: fields.pop(name) for name in _COMMON}
        row |= {"causes": " ".join(fields.pop("causes")), "summary": describe(item)}
        if isinstance(item, Decision):
            row |= {"rule": item.rule, "action": item.action}
            row["text"] = item.reply.text if item.reply else ""
        elif isinstance(fields.get("text"), str):
            row["text"] = fields["text"]
        row["fields"] = msgspec.json.encode(fields).decode()
        self._rows.writerow({name: inert(cell) for name, cell in row.items()})

    def close(self) -> None:
        self._file.close()


def inert(cell: object) -> object:
    """A spreadsheet would run a cell that begins like a formula."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_SIGNS)
    return f"'{cell}" if is_formula else cell

"""A table as its operator wrote it."""

import re
from dataclasses import dataclass, replace

BLANK = re.compile(r"\{([^{}]*)\}")


@dataclass(frozen=True)
class Wording:
    """How one column is asked about and said."""

    column: str
    say: str = ""
    questions: tuple[str, ...] = ()
    unit: str = ""


@dataclass(frozen=True)
class Table:
    name: str  # Its file's, or the heading above it in a document.
    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    source: str = ""  # The document that it is in.
    say: str = ""  # The template of a whole row.
    wordings: tuple[Wording, ...] = ()
    about: tuple[str, ...] = ()  # Other names for what it is about, such as the kiosk's.

    def evened(self) -> "Table":
        """A document's rows may be shorter or longer than its header."""
        width = len(self.columns)
        return replace(self, rows=tuple((*row, *[""] * width)[:width] for row in self.rows))

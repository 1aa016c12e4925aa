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
    title: str = ""  # Its header, in a translation.


@dataclass(frozen=True)
class Translation:
    """What the operator wrote of a table in another language. Any of it may be missing."""

    language: str
    rows: tuple[tuple[str, ...], ...] = ()  # Shaped as the table's, with empty cells for gaps.
    say: str = ""
    wordings: tuple[Wording, ...] = ()
    about: tuple[str, ...] = ()


@dataclass(frozen=True)
class Table:
    name: str  # Its file's, or the heading above it in a document.
    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    source: str = ""  # The document that it is in.
    say: str = ""  # The template of a whole row.
    wordings: tuple[Wording, ...] = ()
    about: tuple[str, ...] = ()  # Other names for what it is about, such as the kiosk's.
    translations: tuple[Translation, ...] = ()

    def translation(self, language: str) -> Translation:
        found = (each for each in self.translations if each.language == language)
        return next(found, Translation(language))

    def evened(self) -> "Table":
        """A document's rows may be shorter or longer than its header."""
        width = len(self.columns)
        return replace(self, rows=tuple((*row, *[""] * width)[:width] for row in self.rows))

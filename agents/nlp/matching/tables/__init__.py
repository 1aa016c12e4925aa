"""Finds a row of the kiosk's tables by its name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from agents.nlp.language.lexicon import Lexicon
from agents.nlp.matching.encoder import Encoder
from agents.nlp.matching.finding import Finding
from models.embedding import Vectors


@dataclass(frozen=True)
class Table:
    name: str  # Its file's, or the heading above it in a document.
    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    source: str = ""  # The document that it is in.


class Tables:
    def __init__(
        self,
        tables: Sequence[Table],
        encoder: Encoder | None,
        lexicon: Lexicon,
        phrases: Mapping[str, str],
    ) -> None:
        self._tables = tables

    def look_up(
        self, text: str, vector: Vectors | None, now: datetime, earlier: str = ""
    ) -> Finding | None:
        """`earlier` is the question that this one follows up."""
        return None

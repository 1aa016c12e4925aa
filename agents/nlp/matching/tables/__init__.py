"""Finds the answer to a question in the kiosk's tables."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime

from agents.nlp.language.lexicon import Lexicon, plain
from agents.nlp.matching.encoder import Encoder
from agents.nlp.matching.finding import Finding
from agents.nlp.matching.tables.crossing import other_names, translated_cells
from agents.nlp.matching.tables.findings import MENTIONED
from agents.nlp.matching.tables.hours import Hours
from agents.nlp.matching.tables.listing import Listing
from agents.nlp.matching.tables.meanings import Meanings
from agents.nlp.matching.tables.question import read_question
from agents.nlp.matching.tables.schedule import Entry, read_schedule, subject_of
from agents.nlp.matching.tables.table import Table, Wording
from agents.nlp.matching.tables.telling import Telling
from agents.nlp.matching.tables.vocabulary import keys, vocabulary
from models.embedding import Vectors

__all__ = ["Table", "Tables", "Wording"]


class Tables:
    """It states only what it finds by words: a model finds one name much like another."""

    def __init__(
        self,
        tables: Sequence[Table],
        encoder: Encoder | None,
        lexicon: Lexicon,
        phrases: Mapping[str, str],
        written_in: str = "",
    ) -> None:
        """`written_in` is the tables' language, if the visitor's is another."""
        words = written = vocabulary(written_in or lexicon.language)
        if written_in:
            words = vocabulary(lexicon.language).with_titles(written)
        self._words = words
        self._listings: list[Listing] = []
        entries: dict[str, list[Entry]] = defaultdict(list)
        about: dict[str, dict[str, None]] = defaultdict(dict)
        translations: dict[str, str] = {}
        for table in (each.evened() for each in tables if each.rows and len(each.columns) > 1):
            schedule = read_schedule(table, written)
            if schedule is None:
                telling, key = Telling(table, written, words, phrases), len(self._listings)
                meanings = None
                if encoder and telling.foreign:
                    meanings = Meanings(telling.foreign, encoder, f"table{key}")
                self._listings.append(Listing(telling, words, phrases, meanings))
                continue
            own = subject_of(table.name, written)
            place = " ".join((table.source, *table.about))
            if keys(written.without("venue", plain(own))) <= keys(place):
                is_part = written.holds("venue", plain(place)) and not keys(own) <= keys(place)
                own = own if is_part else ""
            names = [place, table.name]
            if written_in:
                names += other_names(table, written, words)
                for cells in translated_cells(table, words.language):
                    translations |= {
                        plain(cell): text for cell, text in cells.items() if plain(cell)
                    }
            for entry in schedule.entries:
                subject = (entry.subject or own).capitalize()
                entries[subject].append(entry)
                about[subject][" ".join(names)] = None
        self._hours = [
            Hours(subject, rows, " ".join(about[subject]), words, phrases, written, translations)
            for subject, rows in entries.items()
        ]

    def look_up(
        self, text: str, vector: Vectors | None, now: datetime, earlier: str = ""
    ) -> Finding | None:
        """`earlier` is the question that this one follows up. With no `vector`, no model is run."""
        if not (self._hours or self._listings):
            return None
        question = read_question(text, earlier, self._words)
        found = [each.look_up(question, now) for each in self._hours]
        found += [each.look_up(question, now.date()) for each in self._listings]
        if vector is not None and not any(each and each.confidence > MENTIONED for each in found):
            found += [each.guess(question, now.date()) for each in self._listings]
        return max(filter(None, found), key=lambda each: each.confidence, default=None)

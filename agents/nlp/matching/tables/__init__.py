"""Finds the answer to a question in the kiosk's tables."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime

from agents.nlp.language.lexicon import Lexicon, plain
from agents.nlp.matching.encoder import Encoder
from agents.nlp.matching.finding import Finding
from agents.nlp.matching.tables.hours import Hours
from agents.nlp.matching.tables.listing import Listing
from agents.nlp.matching.tables.question import read_question
from agents.nlp.matching.tables.schedule import Entry, read_schedule, subject_of
from agents.nlp.matching.tables.table import Table, Wording
from agents.nlp.matching.tables.vocabulary import keys, vocabulary
from models.embedding import Vectors

__all__ = ["Table", "Tables", "Wording"]


class Tables:
    """It goes by words alone: a model finds one name much like another."""

    def __init__(
        self,
        tables: Sequence[Table],
        encoder: Encoder | None,
        lexicon: Lexicon,
        phrases: Mapping[str, str],
    ) -> None:
        self._words = words = vocabulary(lexicon.language)
        self._listings: list[Listing] = []
        entries: dict[str, list[Entry]] = defaultdict(list)
        about: dict[str, dict[str, None]] = defaultdict(dict)
        for table in (each.evened() for each in tables if each.rows and len(each.columns) > 1):
            schedule = read_schedule(table, words)
            if schedule is None:
                self._listings.append(Listing(table, words, phrases))
                continue
            own = subject_of(table.name, words)
            place = " ".join((table.source, *table.about))
            if keys(words.without("venue", plain(own))) <= keys(place):
                is_part = words.holds("venue", plain(place)) and not keys(own) <= keys(place)
                own = own if is_part else ""
            for entry in schedule.entries:
                subject = (entry.subject or own).capitalize()
                entries[subject].append(entry)
                about[subject][f"{place} {table.name}"] = None
        self._hours = [
            Hours(subject, rows, " ".join(about[subject]), words, phrases)
            for subject, rows in entries.items()
        ]

    def look_up(
        self, text: str, vector: Vectors | None, now: datetime, earlier: str = ""
    ) -> Finding | None:
        """`earlier` is the question that this one follows up."""
        if not (self._hours or self._listings):
            return None
        question = read_question(text, earlier, self._words)
        found = [each.look_up(question, now) for each in self._hours]
        found += [each.look_up(question, now.date()) for each in self._listings]
        return max(filter(None, found), key=lambda each: each.confidence, default=None)

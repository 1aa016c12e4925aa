"""What each word of a question is to a table: a cue for a column, a cell's word, or unknown."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import date

from agents.nlp.language.lexicon import plain
from agents.nlp.language.quantities import NotUnderstood, read_day
from agents.nlp.matching.tables.columns import Columns
from agents.nlp.matching.tables.days import weekdays_asked, weekdays_in
from agents.nlp.matching.tables.table import Table
from agents.nlp.matching.tables.vocabulary import Vocabulary, keys, singular

_MAX_VALUE_WORDS = 10  # A longer cell is prose, which rows are not looked up by.
_ROOT_LETTERS = 8  # "Cardiologist" finds cardiology.


class Terms:
    def __init__(self, table: Table, columns: Columns, words: Vocabulary, are_people: bool) -> None:
        self._columns, self._words, self._are_people = columns, words, are_people
        self._about = keys(" ".join((table.name, table.source, *table.about))) | columns.keys
        self._has_days = any(each.weekdays for each in columns.facts)
        self.cells: dict[str, dict[int, int]] = defaultdict(dict)  # By word and row, its column.
        for each in columns.facts:
            for at, row in enumerate(table.rows):
                said = plain(row[each.at]).split()
                if each.kind != "note" and len(said) <= _MAX_VALUE_WORDS:
                    for word in said:
                        self.cells[root(word)].setdefault(at, each.at)

    def is_asking(self, word: str) -> bool:
        is_cue = word in self._words.cue_words or self._words.is_cue(word)
        return is_cue or singular(word) in self._columns.keys or self._is_day(word)

    def _is_day(self, word: str) -> bool:
        words = self._words
        return self._has_days and (word in words.weekdays or bool(weekdays_in(word, words)))

    def is_unknown(self, word: str) -> bool:
        words = self._words
        is_known = words.is_common(word) or words.means("title", word) or self.is_asking(word)
        return not (is_known or singular(word) in self._about or root(word) in self.cells)

    def weekdays(self, said: str, today: date) -> frozenset[int]:
        if not self._has_days:
            return frozenset()
        with suppress(NotUnderstood):
            if weekdays := weekdays_asked(said, self._words):
                return weekdays
            if day := read_day(said, today, self._words.lexicon):
                return frozenset({day.weekday()})
        return frozenset()

    def other_words(self, said: Sequence[str], weekdays: frozenset[int]) -> list[str]:
        """Those that neither ask for a column nor are mere padding."""
        words, rest = self._words, " ".join(said)
        for cue in words.asks.values():
            rest = cue.sub(" ", rest)
        if any(each.weekdays & weekdays for each in self._columns.facts):
            for kind in ("weekend", "workdays", "when"):
                rest = words.without(kind, rest)
            rest = " ".join(word for word in rest.split() if word not in words.weekdays)
        if words.holds("errand", rest):  # Its time has no bearing on where to go.
            rest = words.without("when", words.without("errand", rest))
            rest = " ".join(w for w in rest.split() if not (w[0].isdigit() or w in words.weekdays))
        return [
            word
            for word in rest.split()
            if not (words.is_filler(word) or singular(word) in self._about)
            and not (self._are_people and words.means("title", word))
        ]


def root(word: str) -> str:
    return singular(word)[:_ROOT_LETTERS] if word.isalpha() else word

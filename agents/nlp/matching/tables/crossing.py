"""Words a table in a language that it is not written in.

What has a translation, or needs none, is said in the visitor's language. The rest follows in whole
sentences of the table's own, so that neither voice has to read the other's language.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from babel.dates import get_day_names
from babel.numbers import get_group_symbol

from agents.nlp.language.lexicon import plain, says
from agents.nlp.matching.tables.columns import Column, Columns, asking_keys, wording_of
from agents.nlp.matching.tables.days import WEEKEND, WORKDAYS, weekdays_in
from agents.nlp.matching.tables.findings import stretches
from agents.nlp.matching.tables.labels import row_names
from agents.nlp.matching.tables.table import Table
from agents.nlp.matching.tables.vocabulary import Vocabulary
from languages.packs import pack
from languages.prose import sentences

_WORD = re.compile(r"(?!(?:min|GBP|EUR|USD|CHF)\b)\b[^\W\d_]{3,}")
# The glossary's words that a cell of each kind may be. A "free" room is not one that costs nothing.
_CELL_TERMS = {"place": ("ground", "basement"), "price": ("free",), "": ("yes", "no")}


def translated_cells(table: Table, language: str) -> list[dict[str, str]]:
    """By column and by text, as a text that recurs needs translating only once."""
    found: list[dict[str, str]] = [{} for _ in table.columns]
    for row, own in zip(table.rows, table.translation(language).rows, strict=False):
        for known, cell, translated in zip(found, row, own, strict=False):
            if cell and translated:
                known.setdefault(cell, translated)
    return found


def glossed(text: str, written: Vocabulary, words: Vocabulary) -> list[str]:
    """What the packs' glossaries have for it."""
    return words.forms(written.term(text))


def other_names(table: Table, written: Vocabulary, words: Vocabulary) -> tuple[str, ...]:
    """What a visitor may call the place or the things that a table is about."""
    said = plain(" ".join((table.name, table.source, *table.about))).split()
    known = (form for word in said for form in glossed(word, written, words))
    return (*table.translation(words.language).about, *known)


class Crossing:
    def __init__(
        self, table: Table, written: Vocabulary, words: Vocabulary, phrases: Mapping[str, str]
    ) -> None:
        self._written, self._words, self._rows = written, words, table.rows
        self.home = home = Columns(table, written, pack(written.language).phrases)
        self._own = own = table.translation(words.language)
        self._cells = translated_cells(table, words.language)
        self._titles: list[str] = []  # Those that have no translation.
        self._unworded: set[int] = set()  # The columns whose wording or unit has none.
        columns = [self._column(each, table.columns[each.at]) for each in home.all]
        rows = tuple(
            tuple(self._cell(at, each) or row[each.at] for each in home.all)
            for at, row in enumerate(table.rows)
        )
        about = (*table.about, *other_names(table, written, words))
        self.table = replace(table, rows=rows, say=own.say, about=about)
        self.columns = Columns(self.table, words, phrases, columns)
        self.home_names = row_names(table, home)

    def say(
        self, name: str, home_name: str, at: int, asked: Sequence[Column]
    ) -> tuple[str, tuple[str, ...]]:
        """The words for a row, and the stretches of them that are in the table's language."""
        home, row = self.home, self._rows[at]
        home_asked = [home.all[each.at] for each in asked]
        cells = ["" if each.at in self._unworded else self._cell(at, each) for each in home.all]
        own_says = (cells[each.at] for each in home.of_kind("say") if row[each.at])
        # The operator's wording may hold a condition that the stock sentences would drop.
        if home.template(row, home_asked) and not next(own_says, self._own.say):
            text = home.say(home_name, row, home_asked)
            return text, tuple(sentences(text))
        text = self.columns.say(name, cells, [each for each in asked if cells[each.at]] or asked)
        names = (row[each.at] for each in home.of_kind("place") if self._is_name(at, each))
        pieces = stretches(text, (*self._titles, *names))
        left = [each for each in home_asked or home.facts if row[each.at] and not cells[each.at]]
        rest = [row[each.at] if each in left or each not in home.facts else "" for each in home.all]
        more = home.say(home_name, rest, left) if left else ""
        return f"{text} {more}".strip(), (*pieces, *sentences(more))

    def is_translated(self, at: int) -> bool:
        return self.table.rows[at][0] != self._rows[at][0] or self.home_names[at] in self._cells[0]

    def _given(self, at: int, column: Column) -> str:
        own = self._own.rows[at][column.at] if self._own.rows else ""
        return own or self._cells[column.at].get(self._rows[at][column.at], "")

    def _cell(self, at: int, column: Column) -> str:
        """Empty if it cannot be said in the visitor's language."""
        written, cell = self._written, self._rows[at][column.at]
        if (given := self._given(at, column)) or not cell or column.kind == "say":
            return given
        for term in _CELL_TERMS.get(column.kind, ()):
            if plain(cell) in map(plain, written.forms(term)) and self._words.forms(term):
                return self._words.forms(term)[0]
        if self._is_floor(column):
            for number, ordinal in enumerate(written.lexicon.ordinals, 1):
                if says(ordinal, plain(cell)):
                    return str(number)
        if column.kind in ("phone", "email", "person") or self._is_name(at, column):
            return cell
        if _WORD.search(cell):
            return ""
        # An English 1,500 would be one and a half in German.
        mark = re.escape(get_group_symbol(written.about.locale))
        return cell if column.kind == "place" else re.sub(rf"(?<=\d){mark}(?=\d{{3}}\b)", "", cell)

    def _is_floor(self, column: Column) -> bool:
        return self._written.means("floor", plain(column.title))

    def _is_name(self, at: int, column: Column) -> bool:
        """Such as "Nightingale Ward", which is what the signs will say."""
        cell = self._rows[at][column.at]
        if column.kind != "place" or self._given(at, column) or self._is_floor(column):
            return False
        return bool(_WORD.search(cell)) and not any(word[0].islower() for word in cell.split())

    def _column(self, column: Column, header: str) -> Column:
        wording = wording_of(header, self._own.wordings)
        titles = [wording.title] if wording.title else self._glossed_title(column)
        unit = wording.unit or column.unit
        if not wording.say and (column.say or (not wording.unit and _WORD.search(unit))):
            self._unworded.add(column.at)
        keys = asking_keys(" ".join(titles), wording, self._words)
        return replace(column, title=titles[0], keys=keys, unit=unit, say=wording.say)

    def _glossed_title(self, column: Column) -> list[str]:
        written, words, title = self._written, self._words, column.title
        if column.kind == "price":  # The sentence says that it is one.
            head = written.heads["price"]
            title = " ".join(word for word in title.split() if not head.search(plain(word)))
            if not title:
                return words.forms("price") or [column.title]
        others = (each for each in plain(title).split() if not written.means("through", each))
        if column.weekdays and all(weekdays_in(each, written) for each in others):
            if column.weekdays in (WEEKEND, WORKDAYS):
                return [words.said["weekend" if column.weekdays == WEEKEND else "workdays"]]
            names = get_day_names("wide", locale=words.language)
            return [words.listed([names[day] for day in sorted(column.weekdays)])]
        if found := glossed(title, written, words):
            return found
        if column.kind not in ("name", "alias", "say", "note"):
            self._titles.append(title)
        return [title]

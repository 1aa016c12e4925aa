"""What a list's rows are called in the visitor's language, and the replies that tell of them."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from agents.nlp.matching.tables import findings
from agents.nlp.matching.tables.columns import Column, Columns
from agents.nlp.matching.tables.crossing import Crossing
from agents.nlp.matching.tables.labels import are_people, given_first, row_aliases, row_names
from agents.nlp.matching.tables.table import Table
from agents.nlp.matching.tables.vocabulary import Vocabulary
from bus.events import Card, Reply


class Telling:
    def __init__(
        self, table: Table, written: Vocabulary, words: Vocabulary, phrases: Mapping[str, str]
    ) -> None:
        self._phrases = phrases
        crossing = None if written is words else Crossing(table, written, words, phrases)
        self._crossing = crossing
        self.table = crossing.table if crossing else table
        self.columns = crossing.columns if crossing else Columns(table, words, phrases)
        self.are_people = are_people(table, crossing.home if crossing else self.columns, written)
        self.labels = self._home_labels = self._turned(row_names(self.table, self.columns))
        self.aliases = row_aliases(self.table, self.columns, self.labels)
        self.foreign: dict[int, list[str]] = {}
        """By row, the names of each thing that has none in the visitor's language."""
        if crossing:
            self._home_labels = self._turned(crossing.home_names)
            for at, names in enumerate(row_aliases(table, crossing.home, self._home_labels)):
                self.aliases[at] = list(dict.fromkeys((*self.aliases[at], *names)))
                if not (self.are_people or crossing.is_translated(at)):
                    self.foreign[at] = self.aliases[at]

    def _turned(self, names: list[str]) -> list[str]:
        return [given_first(name) for name in names] if self.are_people else names

    def label(self, row: int, among: Sequence[int]) -> str:
        """Its name, and what tells it from a namesake."""
        label, rows = self.labels[row], self.table.rows
        twins = [other for other in among if self.labels[other] == label]
        for each in self.columns.facts if len(twins) > 1 else ():
            if rows[row][each.at] and len({rows[other][each.at] for other in twins}) > 1:
                return f"{label}, {rows[row][each.at]}"
        return label

    def foreign_names(self, rows: Iterable[int]) -> list[str]:
        return [self.labels[row] for row in rows if row in self.foreign]

    def of_rows(self, rows: Sequence[int], asked: Sequence[Column]) -> Reply:
        """It has no text if the cells that were asked for are empty."""
        texts: list[str] = []
        pieces: list[str] = []
        for row in rows:
            label = self.label(row, rows)
            if not self._crossing:
                texts.append(self.columns.say(label, self.table.rows[row], asked))
                continue
            home_label = self._home_labels[row] + label.removeprefix(self.labels[row])
            text, own = self._crossing.say(label, home_label, row, asked)
            texts.append(text)
            pieces += (*own, *findings.stretches(text, self.foreign_names([row])))
        # The longest first, as a name may stand inside a sentence too.
        untranslated = tuple(sorted(dict.fromkeys(pieces), key=len, reverse=True))
        return findings.told(self.table.name, " ".join(filter(None, texts)), untranslated)

    def of_row(self, row: int, asked: Sequence[Column], question: str) -> Reply:
        name, cells, reply = self.labels[row], self.table.rows[row], self.of_rows([row], asked)
        if not reply.text:
            return findings.unlisted(self.table.name, self._phrases["handoff"], question, 0).reply
        shown = [each for each in asked or self.columns.facts if each.kind != "note"]
        lines = "\n".join(f"{each.title}: {cells[each.at]}" for each in shown if cells[each.at])
        card = Card(id=self.table.name, title=name[:1].upper() + name[1:], text=lines)
        return replace(reply, cards=(card,))

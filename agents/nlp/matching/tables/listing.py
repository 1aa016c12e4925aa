"""Answers from a table whose rows have names: a directory, a price list, a catalogue."""

import re
from collections.abc import Mapping, Sequence
from datetime import date

from agents.nlp.language.lexicon import plain, starts
from agents.nlp.matching.finding import Finding
from agents.nlp.matching.tables import findings
from agents.nlp.matching.tables.columns import Column
from agents.nlp.matching.tables.days import weekdays_in
from agents.nlp.matching.tables.meanings import Meanings
from agents.nlp.matching.tables.names import ALIKE, EXACT, Hit, Names
from agents.nlp.matching.tables.question import Question
from agents.nlp.matching.tables.telling import Telling
from agents.nlp.matching.tables.terms import Terms, root
from agents.nlp.matching.tables.vocabulary import Vocabulary, keys, singular
from bus.events import Reply

_MAX_ROWS_SAID = 3
_MAX_NAMES_SAID = 6
_MAX_NAME_WORDS = 4


class Listing:
    def __init__(
        self,
        telling: Telling,
        words: Vocabulary,
        phrases: Mapping[str, str],
        meanings: Meanings | None,
    ) -> None:
        self._telling, self._words, self._phrases = telling, words, phrases
        self._table, self._columns, self._labels = telling.table, telling.columns, telling.labels
        self._are_people, self._meanings = telling.are_people, meanings
        self._names = Names(telling.aliases, words, self._are_people)
        self._terms = Terms(self._table, self._columns, words, self._are_people)

    def guess(self, question: Question, today: date) -> Finding | None:
        """Offers the rows that the question's unknown words may be a translation of."""
        if not self._meanings:
            return None
        said = self._request(question)
        weekdays = self._terms.weekdays(" ".join(said), today)
        other = self._terms.other_words(said, weekdays)
        asked = self._columns.asked(" ".join(w for w in said if w not in other), weekdays)
        if asked is None or not 0 < len(other) <= _MAX_NAME_WORDS:
            return None
        spelt = [word for word in re.findall(r"\w+", question.text) if plain(word) in other]
        rows = self._meanings.rows(" ".join(spelt or other))
        confidence = findings.IF_NO_BETTER if asked else findings.DOUBTFUL
        return self._offer(rows, asked, question, confidence) if rows else None

    def look_up(self, question: Question, today: date) -> Finding | None:
        said = self._request(question)
        if not question.earlier:
            return self._find(said, question, today)
        before = self._latest(question.earlier)
        if self._find(said, question, today) is None:  # It names no row, so the earlier one holds.
            if any(self._terms.is_unknown(word) for word in said):
                return None
            is_day = bool(self._terms.weekdays(" ".join(said), today))
            before = [
                word
                for word in before
                if not self._terms.weekdays(word, today) or not is_day
                if is_day or self._names.knows(word) or not self._terms.is_asking(word)
            ]
            return self._find([*before, *said], question, today)
        asking = " ".join(
            w for w in before if not self._names.knows(w) and not self._terms.is_unknown(w)
        )
        if not self._columns.asked(asking, self._terms.weekdays(asking, today)):
            found = self._find(before, question.earlier, today)
            if not (found and found.confidence > findings.DOUBTFUL):
                return None
        kept = [w for w in asking.split() if self._words.is_function(w) or self._terms.is_asking(w)]
        return self._find([*kept, *said], question, today)

    def _latest(self, chain: Question) -> list[str]:
        """Of several questions in a row, the last name, and the last thing asked."""
        names: list[str] = []
        asking: list[str] = []
        for said in (clause.split() for clause in chain.clauses):
            own = [w for w in said if self._names.knows(w) or self._terms.is_unknown(w)]
            rest = [w for w in said if w not in own]
            names = own or names
            asking = rest if any(map(self._terms.is_asking, rest)) else asking
        return [*asking, *names] if chain.clauses[1:] else self._request(chain)

    def _request(self, question: Question) -> list[str]:
        """Its words, less any clause that only gives background."""
        clauses = [
            clause
            for clause in question.clauses
            if len(question.clauses) == 1
            or not re.match(r"(i|we|my|our|good) ", clause)
            or any(self._names.knows(w) or self._words.means("title", w) for w in clause.split())
        ]
        return " ".join(clauses).split()

    def _find(self, said: list[str], question: Question, today: date) -> Finding | None:
        words = self._words
        titled = {
            at + 1
            for at, word in enumerate(said[:-1])
            if self._are_people and words.means("title", word)
            if not (at and words.means("determiner", said[at - 1]))
        }
        weak = {
            at
            for at, word in enumerate(said)
            if words.is_common(word) and at not in titled and word not in question.capitalised
        }
        unknown = {at for at, word in enumerate(said) if self._terms.is_unknown(word)}
        hits = self._best(self._names.hits(said, unknown, weak), said)
        if hits and self._are_people and self._is_ordinary(said, hits[0], titled):
            hits = []
        if not hits:
            return self._by_value(said, question) or self._nobody(said, titled, question)
        hit = hits[0]
        rest = [word for at, word in enumerate(said) if at not in hit.fits]
        weekdays = self._terms.weekdays(" ".join(rest), today)
        own = self._roots(hit.row)
        other = [word for word in self._terms.other_words(rest, weekdays) if root(word) not in own]
        strangers = self._strangers(said, other, hit, titled, question) if self._are_people else []
        if any(word[0] not in hit.name for word in strangers):  # "Anna" may be the "A.".
            return self._unlisted(question, findings.UNLISTED if titled else findings.IF_NO_BETTER)
        if other and all(word in words.weekdays or words.means("when", word) for word in other):
            times = self._columns.of_kind("time")
            if any(weekdays_in(self._table.rows[hit.row][each.at], words) for each in times):
                other = []  # The row gives its own days, which are then said too.
                rest += [plain(each.title) for each in times]
            elif words.holds("hours", " ".join(rest)):
                return None
        asked = self._columns.asked(" ".join(rest), weekdays)
        stated = [each for each in self._columns.facts if self._is_stated(each, hit.row, rest)]
        if asked and len({self._labels[each.row] for each in hits}) == 1:
            asked = sorted({*asked, *stated}, key=lambda each: each.at)
        is_beside = any(
            word in other for at, word in enumerate(said) if {at - 1, at + 1} & {*hit.fits}
        )
        is_other_thing = is_beside and not (hit.is_whole or self._are_people)  # "Giant panda"
        if asked is None or len(other) > 1 or (other and not asked) or is_other_thing:
            reply = self._reply(hit.row, [], question)
            return Finding(reply, findings.MENTIONED, self._table.name)
        rows = [each.row for each in hits]
        fit = min(hit.fits.values())
        is_one_thing = not self._are_people and len({self._labels[row] for row in rows}) == 1
        if not other and fit > ALIKE and is_one_thing and 1 < len(rows) <= _MAX_NAMES_SAID:
            return self._rows(rows, asked, findings.LIKELY)
        is_vague = not (self._are_people or hit.is_whole or hit.name[-1] in hit.found)
        is_vague &= not any(each.kind == "price" for each in asked)
        is_other_title = self._is_other_title(hit.row, said)
        if other or is_vague or is_other_title or fit == ALIKE or len(rows) > 1:
            confidence = findings.DOUBTFUL if other or is_vague else findings.IF_NO_BETTER
            if self._are_people and not other and (titled or fit == EXACT):
                confidence = findings.LIKELY
            return self._offer(rows, asked, question, confidence)
        confidence = findings.SURE if hit.is_whole and fit == EXACT else findings.LIKELY
        is_marked = (
            titled or len(hit.fits) > 1 or question.capitalised & {said[at] for at in hit.fits}
        )
        if self._are_people and not is_marked:
            confidence = findings.IF_NO_BETTER
        return findings.answer(self._table.name, self._reply(hit.row, asked, question), confidence)

    def _is_ordinary(self, said: Sequence[str], hit: Hit, titled: set[int]) -> bool:
        """Whether a name is used as a plain word, as in "the car park" and "can I park"."""
        at = min(hit.fits)
        before = [word for word in said[max(0, at - 2) : at] if not self._words.is_cue(word)]
        if before and not self._terms.is_unknown(before[-1]):
            before = before[-1:]
        is_led = any(self._words.means(k, w) for k in ("determiner", "subject") for w in before)
        return is_led and len(hit.fits) == 1 and not titled

    def _best(self, hits: list[Hit], said: Sequence[str]) -> list[Hit]:
        """Those that account best for the question, one for each row."""
        cells = [self._terms.cells.get(root(w), {}) for w in said if not self._words.is_common(w)]

        def rank(hit: Hit) -> tuple[float, ...]:
            is_whole = hit.is_whole and not self._are_people
            return (sum(hit.fits.values()), sum(hit.row in rows for rows in cells), is_whole)

        ranks = [rank(hit) for hit in hits]
        top = max(ranks, default=())
        best = [hit for hit, own in zip(hits, ranks, strict=True) if own == top]
        if 1 < len(best) < 50:
            fits = [not self._is_other_title(hit.row, said) for hit in best]
            best = [hit for hit, fit in zip(best, fits, strict=True) if fit] or best
        return list({hit.row: hit for hit in sorted(best, key=lambda h: h.is_whole)}.values())

    def _is_other_title(self, row: int, said: Sequence[str]) -> bool:
        """Whether the row has a title and the question another, as Mrs for Mr."""
        words = self._words
        own, heard = (
            {
                (words.means("doctor", w), words.means("woman", w))
                for w in text
                if words.means("title", w)
            }
            for text in (plain(self._labels[row]).split(), said)
        )
        return self._are_people and bool(own and heard) and not own & heard

    def _roots(self, row: int) -> set[str]:
        cells = (
            self._table.rows[row][each.at] for each in self._columns.facts if each.kind != "note"
        )
        return set(map(root, plain(" ".join((self._labels[row], *cells))).split()))

    def _is_stated(self, column: Column, row: int, said: Sequence[str]) -> bool:
        """Whether the question picks the row by this cell, as by "large"."""
        cell = keys(self._table.rows[row][column.at])
        return not column.kind and bool(cell) and cell <= keys(" ".join(said))

    def _strangers(
        self,
        said: Sequence[str],
        other: Sequence[str],
        hit: Hit,
        titled: set[int],
        question: Question,
    ) -> list[str]:
        """The words that are part of the name asked for, but not of the row's."""
        return [
            word
            for at, word in enumerate(said)
            if word in other and {at - 1, at + 1} & hit.fits.keys()
            if at in titled
            or word in question.capitalised
            or self._names.knows(word)
            or (at + 1 in hit.fits and at + 1 not in titled and not question.capitalised)
            or (at - 1 in hit.fits and hit.name[-1] not in hit.found)
        ]

    def _nobody(self, said: list[str], titled: set[int], question: Question) -> Finding | None:
        other = self._terms.other_words(said, frozenset())
        if any(said[at] in other and said[at].isalpha() for at in titled):
            return self._unlisted(question, findings.UNLISTED)
        is_name = 0 < len(other) < 4 and question.capitalised.issuperset(other)
        if self._are_people and is_name and not self._words.about.capitalises_nouns:
            before = said[said.index(other[0]) - 1]
            if not self._words.means("determiner", before):
                return self._unlisted(question, findings.DOUBTFUL)
        return None

    def _unlisted(self, question: Question, confidence: float) -> Finding:
        name, text = self._table.name, self._phrases["table_nobody"]
        reply = findings.unlisted(name, text, question.text, confidence).reply
        return Finding(reply, confidence, name, reply)

    def _by_value(self, said: list[str], question: Question) -> Finding | None:
        """Answers "Who is in cardiology?"."""
        words, text = self._words, " ".join(said)
        other = [root(word) for word in self._terms.other_words(said, frozenset())]
        prices = self._columns.of_kind("price")
        is_short = bool(prices) and len(self._labels) <= _MAX_NAMES_SAID
        if is_short and not other and self._columns.asked(text, frozenset()) == prices:
            return self._rows(range(len(self._labels)), prices, findings.IF_NO_BETTER)
        if not other or any(word not in self._terms.cells for word in other):
            return None
        rows = sorted(set.intersection(*(set(self._terms.cells[word]) for word in other)))
        named = {each.at for each in self._columns.facts if each.keys & keys(text)}
        rows = [r for r in rows if self._terms.cells[other[0]][r] in named] or (
            [] if other[0].isdigit() else rows
        )
        asked = self._columns.asked(text, frozenset())
        if not rows or asked is None:
            return None
        column = self._columns.all[self._terms.cells[other[0]][rows[0]]]
        value = self._table.rows[rows[0]][column.at]
        whole = {root(w) for w in plain(value).split() if not words.is_common(w)}
        is_who = self._are_people and words.asks["person"].search(text) is not None
        is_list = words.holds("listing", text) and starts(words.lexicon.opener, text)
        if not (is_who or is_list or whole <= {*other} or column.kind == "person"):
            return None
        is_sure = is_who or column.kind == "person"
        confidence = findings.LIKELY if is_sure else findings.IF_NO_BETTER
        asked = [each for each in asked if each != column and each.kind != "group"]
        if len(rows) <= _MAX_ROWS_SAID and (asked or len(rows) == 1):
            return self._rows(rows, [column, *asked], confidence)
        names = [self._labels[row] for row in rows[:_MAX_NAMES_SAID]]
        if more := len(rows) - len(names):
            names.append(findings.fill(self._phrases["table_more"], count=str(more)))
        values = {self._table.rows[row][column.at] for row in rows}
        heard = " ".join(
            word for word in said if root(word) in other or singular(word) in column.keys
        )
        value = value if len(values) == 1 and not value.isdigit() else heard
        text = findings.fill(self._phrases["table_list"], value=value, names=words.listed(names))
        pieces = findings.stretches(text, self._telling.foreign_names(rows[:_MAX_NAMES_SAID]))
        reply = findings.told(self._table.name, text, pieces)
        return findings.answer(self._table.name, reply, confidence)

    def _rows(
        self, rows: Sequence[int], asked: Sequence[Column], confidence: float
    ) -> Finding | None:
        reply = self._telling.of_rows(rows, asked)
        return findings.answer(self._table.name, reply, confidence) if reply.text else None

    def _offer(
        self, rows: Sequence[int], asked: Sequence[Column], question: Question, confidence: float
    ) -> Finding:
        choices = [
            (self._telling.label(r, rows), self._reply(r, asked, question)) for r in rows[:4]
        ]
        names = self._telling.foreign_names(rows[:4])
        return findings.offer(
            self._table.name, choices, question.text, confidence, self._phrases, names
        )

    def _reply(self, row: int, asked: Sequence[Column], question: Question) -> Reply:
        return self._telling.of_row(row, asked, question.text)

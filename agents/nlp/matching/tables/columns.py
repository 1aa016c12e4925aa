"""What each column of a table holds, which of them a question asks for, and how a row is said."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from agents.nlp.language.lexicon import plain
from agents.nlp.matching.tables.days import WEEKEND, WORKDAYS, weekdays_in
from agents.nlp.matching.tables.findings import fill
from agents.nlp.matching.tables.table import BLANK, Table, Wording
from agents.nlp.matching.tables.vocabulary import Vocabulary, keys, sentence, singular

_SAMPLE_ROWS = 30
_CURRENCY = re.compile(r"[£$€]|\b(?:GBP|EUR|USD|CHF)\b")
_UNIT = re.compile(r"\s*[(\[](.+)[)\]]$|\s+([£$€])$")
_UNSAID = ("name", "alias", "say", "given", "family")
# A kind that is asked for, and the kinds that answer it, best first.
_STAND_INS = {"contact": ("phone", "email"), "person": ("person", "group")}


@dataclass(frozen=True)
class Column:
    at: int
    title: str
    kind: str
    keys: frozenset[str]  # The words that ask for it.
    weekdays: frozenset[int]  # Those that it holds for, if it is headed by days.
    unit: str
    say: str


def header_title(header: str) -> str:
    """Without the unit of "Price (£)"."""
    unit = _UNIT.search(header)
    return header[: unit.start()] if unit and len(unit[1] or "") < 8 else header


def wording_of(header: str, wordings: Sequence[Wording]) -> Wording:
    names = (plain(header), plain(header_title(header)))
    return next((each for each in wordings if plain(each.column) in names), Wording(header))


def asking_keys(titles: str, wording: Wording, words: Vocabulary) -> frozenset[str]:
    asked = plain(" ".join((titles, *(BLANK.sub(" ", text) for text in wording.questions))))
    return frozenset(singular(word) for word in asked.split() if not words.is_function(word))


class Columns:
    def __init__(
        self,
        table: Table,
        words: Vocabulary,
        phrases: Mapping[str, str],
        known: Sequence[Column] = (),
    ) -> None:
        """`known` are its columns, if they were read in another language than that of `words`."""
        self._table, self._words, self._phrases = table, words, phrases
        self.all = list(known) or [self._read(at) for at in range(len(table.columns))]
        self.facts = [each for each in self.all if each.kind not in _UNSAID]
        self.keys = {key for each in self.all for key in each.keys}
        self._by_title = {plain(title): at for at, title in enumerate(table.columns)}
        self._by_title |= {plain(header_title(title)): at for at, title in enumerate(table.columns)}

    def _read(self, at: int) -> Column:
        table, words = self._table, self._words
        header = table.columns[at].replace("_", " ")
        unit = _UNIT.search(header)
        title = header_title(header)
        wording = wording_of(header, table.wordings)
        kind = next((kind for kind, head in words.heads.items() if head.search(plain(title))), "")
        cells = [row[at] for row in table.rows[:_SAMPLE_ROWS] if row[at]]
        if kind not in (*_UNSAID, "note"):
            is_priced = words.heads["price"].search(plain(table.name)) and not kind
            money = sum(
                bool(_CURRENCY.search(cell) or (is_priced and re.fullmatch(r"[\d.,]+", cell)))
                for cell in cells
            )
            if 2 * money > len(cells) or _CURRENCY.search(header + wording.unit):
                kind = "price"
            elif not kind and 2 * sum(bool(re.search(r"\d:\d\d", c)) for c in cells) > len(cells):
                kind = "time"
        return Column(
            at,
            title,
            kind if at or kind in _UNSAID else "name",
            asking_keys(title, wording, words),
            weekdays_in(title, words),
            wording.unit or (unit[1] or unit[2] if unit and title != header else ""),
            wording.say,
        )

    def of_kind(self, *kinds: str) -> list[Column]:
        return [each for each in self.all if each.kind in kinds]

    def asked(self, said: str, weekdays: frozenset[int]) -> list[Column] | None:
        """None if it asks for what no column holds. Empty if it asks for nothing in particular."""
        asked = keys(said)
        hits = {each: each.keys & asked for each in self.facts if not each.weekdays}
        named = [
            each for each, own in hits.items() if own and not any(own < o for o in hits.values())
        ]
        named += [each for each in self.facts if each.weekdays & weekdays]
        kinds = [kind for kind, cue in self._words.asks.items() if cue.search(said)]
        if "contact" in kinds and (named or "phone" in kinds or "email" in kinds):  # "Room number"
            kinds.remove("contact")
        chosen = list(named)
        own = {key for each in named for key in each.keys}
        rest = " ".join(word for word in said.split() if singular(word) not in own)
        for kind in kinds:
            fits = self.of_kind(*_STAND_INS.get(kind, (kind,)))
            fits = fits or (self.of_kind("group") if kind == "place" else [])
            if not self._words.asks[kind].search(rest) or set(fits) & set(named):
                continue
            if kind == "person" and not self.of_kind("person"):
                continue  # "Who is ..." asks for the whole row.
            if not fits and not any(not each.kind for each in named):
                return None
            chosen += fits
        # "The adult price" names "Adult" and "Child price" alike, but only one by its own word.
        plain_hits = {each for each in named if hits.get(each) and self._is_cue(hits[each], said)}
        sharper = {each.kind for each in named if each not in plain_hits}
        chosen = [each for each in chosen if not (each in plain_hits and each.kind in sharper)]
        return sorted(set(chosen), key=lambda each: each.at)

    def _is_cue(self, own: frozenset[str], said: str) -> bool:
        spoken = [word for word in said.split() if singular(word) in own]
        return all(self._words.asks["price"].fullmatch(word) for word in spoken)

    def template(self, row: Sequence[str], asked: Sequence[Column]) -> str:
        """The operator's wording of the whole row, if it holds all that is asked."""
        own = next((row[each.at] for each in self.of_kind("say") if row[each.at]), self._table.say)
        blanks = {self._by_title.get(plain(blank)) for blank in BLANK.findall(own)}
        is_covered = all(
            not each.say and (each.at in blanks or row[each.at] in own) for each in asked
        )
        return own if is_covered else ""

    def say(self, name: str, row: Sequence[str], asked: Sequence[Column]) -> str:
        """Empty if the cells that were asked for are."""
        filled = [each for each in asked or self.facts if plain(row[each.at])]
        if asked and not filled:
            return ""
        if (own := self.template(row, asked)) and (text := self._filled(own, name, row)):
            return text
        words, on_floor = self._words, False
        texts: list[str] = []
        places: list[str] = []
        prices: list[str] = []
        for each in filled:
            value = self._value(each, row)
            if each.say and (text := self._filled(each.say, name, row)):
                texts.append(text)
            elif each.kind == "place" or words.means("division", plain(each.title)):
                is_bare = re.fullmatch(r"\S*\d\S*|\w|\w \d+", value) is not None
                place = f"{self._lower(each.title)} {value}" if is_bare else value
                is_floor = words.means("floor", plain(each.title))
                if is_floor and not words.holds("floor", plain(place)):
                    place = words.said["floor"].format(self._lower(value))
                on_floor |= is_floor and not places
                places.append(place)
            elif each.kind == "price" and words.means("free", plain(value)) and len(filled) == 1:
                texts.append(sentence(fill(self._phrases["table_free"], name=name)))
            elif (
                each.kind == "time"
                and words.means("verb", plain(each.title))
                and value[0].isdigit()
            ):
                said = fill(
                    self._phrases["table_time"], name=name, column=each.title.lower(), value=value
                )
                texts.append(sentence(said))
            elif each.kind == "price" and re.search(r"\d", value):
                prices.append(f"{value} {self._condition(each)}".strip())
            elif each.kind == "note":
                texts.append(sentence(value if len(filled) > 1 else f"{name}: {value}"))
            else:
                is_phone = each.kind == "phone" and re.fullmatch("(?i)(tele?)?(phone)?", each.title)
                column = self._words.said["phone"] if is_phone else self._lower(each.title)
                is_noun = each.kind in ("phone", "email", "group", "person", "length")
                phrase = self._phrases["table_fact" if is_noun else "table_other"]
                texts.append(sentence(fill(phrase, name=name, column=column, value=value)))
        where = "floor" if on_floor else "place"
        for kind, value in (("price", words.listed(prices)), (where, ", ".join(places))):
            if value:
                said = fill(self._phrases[f"table_{kind}"], name=name, value=value)
                texts.insert(0, sentence(said))
        return " ".join(texts)

    def _filled(self, template: str, name: str, row: Sequence[str]) -> str:
        """A sentence with an empty cell in it is left out."""

        def value(blank: str) -> str:
            at = self._by_title.get(plain(blank))
            if at is None:
                return name if blank == "name" else ""
            return self._value(self.all[at], row)

        return " ".join(
            sentence(BLANK.sub(lambda blank: value(blank[1]), part))
            for part in re.split(r"(?<=[.!?])\s+", template)
            if all(map(value, BLANK.findall(part)))
        )

    def _value(self, column: Column, row: Sequence[str]) -> str:
        cell, unit = row[column.at], column.unit
        if not (unit and re.fullmatch(r"[\d.,]+", cell)):
            return cell
        leads = unit in "£$€" and self._words.about.currency_first
        return f"{unit}{cell}" if leads else f"{cell} {unit}"

    def _condition(self, column: Column) -> str:
        said = self._words.said
        if column.weekdays in (WEEKEND, WORKDAYS):
            return said["weekend" if column.weekdays == WEEKEND else "workdays"]
        head = self._words.heads["price"]
        rest = " ".join(word for word in column.title.split() if not head.search(plain(word)))
        if column.weekdays:
            return said["on_day"].format(rest)
        if rest and self._words.is_filler(plain(rest).partition(" ")[0]):  # "Per hour"
            return self._lower(rest)
        return said["for"].format(self._lower(rest)) if plain(rest) else ""

    def _lower(self, title: str) -> str:
        return title if self._words.about.capitalises_nouns else title.lower()

"""Answers from the tables of opening hours. Exceptions may be in a table of their own."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from itertools import groupby

from babel.dates import format_date, get_day_names

from agents.nlp.language.lexicon import holds, plain
from agents.nlp.language.quantities import NotUnderstood, holds_quantity, read_day, read_time
from agents.nlp.matching.finding import Finding
from agents.nlp.matching.tables import findings
from agents.nlp.matching.tables.crossing import glossed
from agents.nlp.matching.tables.days import DAY_MINUTES, weekdays_asked
from agents.nlp.matching.tables.findings import fill
from agents.nlp.matching.tables.question import Question
from agents.nlp.matching.tables.schedule import Entry
from agents.nlp.matching.tables.vocabulary import Vocabulary, keys, sentence, singular
from bus.events import Reply

_DAY_WORDS = ("weekend", "workdays", "daily", "holiday", "all_day", "noon", "midnight", "now")


class Hours:
    """Those of one `subject`, which is empty for the whole place. `about` names that place."""

    def __init__(
        self,
        subject: str,
        entries: Sequence[Entry],
        about: str,
        words: Vocabulary,
        phrases: Mapping[str, str],
        written: Vocabulary,
        translations: Mapping[str, str],
    ) -> None:
        """`translations` are of the cells, by their plain words."""
        self._written = written
        self._foreign: list[str] = []
        if written is not words:
            subject, entries = self._translated(subject, entries, translations, words)
        self._subject, self._words, self._phrases = subject, words, phrases
        self._entries = entries
        self._table = next(
            (each.table for each in entries if each.days and not each.days.is_dated),
            entries[0].table,
        )
        self._about = keys(f"{about} {subject}")
        self._is_any_venue = not written.holds("venue", plain(about))
        self._named = [(keys(each.note if each.days else each.label), each) for each in entries]

    def _translated(
        self,
        subject: str,
        entries: Sequence[Entry],
        translations: Mapping[str, str],
        words: Vocabulary,
    ) -> tuple[str, list[Entry]]:
        def said(text: str, *, is_sentence: bool = False) -> str:
            if own := translations.get(plain(text)):
                return own
            if re.search(r"[^\W\d_]{3}", text):
                self._foreign.append(sentence(text) if is_sentence else text)
            return text

        known = [] if plain(subject) in translations else glossed(subject, self._written, words)
        return known[0] if known else said(subject), [
            replace(
                each,
                label=each.label if each.days and not each.note else said(each.label),
                hours=said(each.hours) if each.spans is None else each.hours,
                note=said(each.note, is_sentence=True),
            )
            for each in entries
        ]

    def look_up(self, question: Question, now: datetime) -> Finding | None:
        words, earlier = self._words, question.earlier
        said = question.words
        asked = f"{earlier.words} {said}" if earlier else said
        is_about_hours = words.holds("hours", asked)
        if not (is_about_hours or words.holds("coming", asked)) or words.holds("past", asked):
            return None
        other = self._other_words(said)
        if earlier and not other & self._about:
            other |= self._other_words(earlier.words)
        named = self._by_name(said, other - self._about)
        unknown = set() if named else other - self._about
        if self._is_any_venue:
            unknown -= keys(" ".join(word for word in asked.split() if words.means("venue", word)))
        if unknown or words.asks["place"].match(said) or words.asks["person"].search(said):
            return None
        try:
            text, is_general = self._say(question, named, now)
        except NotUnderstood as error:
            reply = Reply(text=self._phrases[error.phrase], level="table", expression="puzzled")
            return findings.answer(self._table, reply, findings.UNLISTED)
        if is_general and not is_about_hours:
            return None
        if not text:
            return findings.unlisted(
                self._table, self._phrases["handoff"], question.text, findings.IF_NO_BETTER
            )
        reply = findings.told(self._table, text, findings.stretches(text, self._foreign))
        if self._subject and not other & keys(self._subject):
            choice = [(self._subject, reply)]
            return findings.offer(
                self._table, choice, question.text, findings.DOUBTFUL, self._phrases
            )
        if self._subject:
            is_whole = keys(self._subject) <= other
            return findings.answer(self._table, reply, findings.SURE - (0 if is_whole else 0.2))
        confidence = findings.IF_NO_BETTER if is_general else findings.LIKELY
        return findings.answer(self._table, reply, confidence)

    def _other_words(self, said: str) -> set[str]:
        """Those that tell neither of opening nor of a day or time."""
        words = self._words
        for kind in (*_DAY_WORDS, "hours", "coming", "when", "premises"):
            said = words.without(kind, said)
        return {
            singular(word)
            for word in said.split()
            if not (words.is_filler(word) or word in words.weekdays or word in words.months)
            and not (word[0].isdigit() or _is_quantity(word, words))
        }

    def _by_name(self, said: str, other: set[str]) -> Entry | None:
        """The row for "bank holidays", or the one whose note is asked about."""
        if not (other or self._words.holds("holiday", said)):
            return None
        asked = keys(said)
        wanted = other | keys(" ".join(w for w in said.split() if self._words.means("holiday", w)))
        fits = [
            entry
            for name, entry in self._named
            if wanted and wanted <= name and (entry.days is None or name <= asked)
        ]
        return fits[0] if len(fits) == 1 else None

    def _say(self, question: Question, named: Entry | None, now: datetime) -> tuple[str, bool]:
        """The words, and whether they are only the usual week."""
        words, said, earlier = self._words, question.words, question.earlier
        if named:
            return self._of_entry(named.label, [named]), False
        weekdays = weekdays_asked(" ".join(w for w in said.split() if len(w) > 2), words)
        is_span = any(words.holds(kind, said) for kind in ("weekend", "workdays", "daily"))
        if is_span:
            return self._of_week(sorted(weekdays), now.date()), False
        day = read_day(question.text, now.date(), words.lexicon)
        at = read_time(question.text, words.lexicon)
        if day is None and words.holds("holiday", said):
            raise NotUnderstood("which_day")
        for clause in reversed(earlier.clauses) if earlier else ():  # It may be a chain.
            day = day or read_day(clause, now.date(), words.lexicon)
            at = at or read_time(clause, words.lexicon)
        asked = f"{earlier.words} {said}" if earlier else said
        is_open_question = words.holds("open_question", asked)
        if day is None and at is None:
            if any(word in words.months and len(word) > 3 for word in said.split()):
                raise NotUnderstood("which_day")
            is_now = words.holds("now", said) or (
                not is_open_question and words.holds("hours", said) and len(said.split()) > 2
            )
            if not is_now or not words.holds("hours", asked):
                return self._of_week(range(7), now.date()), True
            at = now.time()
        day = day or now.date()
        if at is None and day == now.date() and words.holds("now", said):
            at = now.time()
        entries = self._on(day)
        text = self._of_day(day, entries, with_usual=bool(weekdays) and not re.search(r"\d", said))
        # "Yes" would be taken to agree with "closed".
        is_inverted = words.holds("closed", asked) or holds(words.lexicon.negation, said)
        if text and at is not None and not (is_inverted or is_open_question):
            verdict = self._is_open(day, at)
            if verdict is not None:
                text = f"{sentence(self._phrases['yes' if verdict else 'no'])} {text}"
        return text, False

    def _on(self, day: date, *, usual: bool = False) -> list[Entry]:
        fits = [
            ((not each.days.is_dated, each.days.breadth), each)
            for each in self._entries
            if each.days and not (usual and each.days.is_dated)
            if each.days.holds(day, self._written)
        ]
        narrowest = min((rank for rank, _ in fits), default=None)
        best = [each for rank, each in fits if rank == narrowest]
        return [each for each in best if each.table == best[0].table]

    def _is_open(self, day: date, at: time) -> bool | None:
        minute, today = at.hour * 60 + at.minute, self._on(day)
        if any(each.spans is None for each in today):
            return None
        return any(
            start <= minute + shift < end
            for entries, shift in ((today, 0), (self._on(day - timedelta(1)), DAY_MINUTES))
            for each in entries
            for start, end in each.spans or ()
        )

    def _of_day(self, day: date, entries: list[Entry], *, with_usual: bool) -> str:
        usual = self._of_entry(self._weekday(day.weekday()), self._on(day, usual=True))
        if not (entries and entries[0].days and entries[0].days.is_dated):
            return usual
        name = format_date(day, self._words.said["date"], locale=self._words.language)
        text = self._of_entry(name, entries)
        return f"{text} {self._phrases['hours_usually']} {usual}" if with_usual and usual else text

    def _of_week(self, weekdays: Sequence[int], today: date) -> str:
        coming = {at: today + timedelta((at - today.weekday()) % 7) for at in weekdays}
        usual = {at: self._on(day, usual=True) for at, day in coming.items()}
        texts = []
        for _, run in groupby(weekdays, lambda at: self._of_entry("", usual[at])):
            days = list(run)
            names = [self._weekday(at) for at in days]
            name = self._words.listed(names)
            if len(days) > 2:
                name = self._words.said["days"].format(names[0], names[-1])
            texts.append(self._of_entry(name, usual[days[0]]))
        for at, day in coming.items():
            if (entries := self._on(day)) != usual[at]:
                texts.append(self._of_day(day, entries, with_usual=False))
        return " ".join(filter(None, texts))

    def _weekday(self, at: int) -> str:
        name = get_day_names("wide", locale=self._words.language)[at]
        return self._words.said["weekday"].format(name)

    def _of_entry(self, day: str, entries: Sequence[Entry]) -> str:
        if not entries:
            return ""
        phrases, said = self._phrases, self._words.said
        spans = [
            said["span"].format(self._clock(start), self._clock(end))
            if (start, end) != (0, DAY_MINUTES)
            else said["all_day"]
            for each in entries
            for start, end in each.spans or ()
        ]
        if any(each.spans is None for each in entries):
            text = sentence(f"{day}: {', '.join(each.hours for each in entries)}")
        elif spans:
            text = fill(phrases["hours_open"], day=day, hours=self._words.listed(spans))
        else:
            text = fill(phrases["hours_closed"], day=day)
        text = " ".join((text, *(sentence(each.note) for each in entries if each.note)))
        return sentence(f"{self._subject}: {text}") if self._subject else text

    def _clock(self, minutes: int) -> str:
        hour, minute = divmod(minutes % DAY_MINUTES, 60)
        if not self._words.about.twelve_hours:
            return f"{hour}:{minute:02}"
        return f"{hour % 12 or 12}{f':{minute:02}' if minute else ''} {'am' if hour < 12 else 'pm'}"


def _is_quantity(word: str, words: Vocabulary) -> bool:
    try:
        return holds_quantity(word, words.lexicon)
    except NotUnderstood:
        return True

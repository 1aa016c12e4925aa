"""Reads the day that a visitor names.

Date parsers fill in what was not said ("next month" becomes a day), so they are not used. The
names come from Babel, and the calendar from dateutil.
"""

import re
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from functools import cache

from babel.dates import get_day_names, get_month_names
from dateutil.easter import easter

from agents.nlp.language.lexicon import Lexicon, holds, plain
from agents.nlp.language.quantities.mentions import (
    Mention,
    NotUnderstood,
    afterthought,
    ends_phrase,
    is_after,
    masked,
    settled,
)
from agents.nlp.language.quantities.numbers import spoken
from agents.nlp.language.quantities.vocabulary import vocabulary
from languages.entries import NEVER

Reading = Callable[[re.Match[str]], date | None]

_YEARS_AHEAD = 9  # Far enough to reach a 29 February.


def read_day(text: str, today: date, lexicon: Lexicon) -> date | None:
    """The day that is meant, at its next coming. Raises NotUnderstood if that is in doubt."""
    words = spoken(text, lexicon)
    mentions = day_mentions(words, today, lexicon)
    if not mentions and re.search(vocabulary(lexicon.language).named_day, text):
        raise NotUnderstood("which_day")
    return settled(words, mentions, "which_day", lexicon)


def day_mentions(words: str, today: date, lexicon: Lexicon) -> list[Mention[date]]:
    known = vocabulary(lexicon.language)
    mentions: list[Mention[date]] = []
    for pattern, read in _Calendar(today, lexicon).forms():
        new = []
        for found in re.finditer(rf"(?<!\S)(?:{pattern})(?!\S)", words):
            try:
                day = read(found)
            except (ValueError, OverflowError):
                day = None
            is_shifted = is_after(known.shifted, words, found.start(), lexicon)
            new.append(Mention(*found.span(), None if is_shifted else day))
        if new:
            words = masked(words, new)
            mentions += new
    others = (afterthought(words, mention.end, lexicon) for mention in mentions)
    return mentions + [Mention(other.start, other.end, None) for other in others if other]


@cache
def _weekdays(language: str) -> dict[str, int]:
    return {plain(name): at for at, name in get_day_names("wide", locale=language).items()}


@cache
def _months(language: str) -> dict[str, int]:
    names = (
        get_month_names("wide", locale=language),
        get_month_names("abbreviated", locale=language),
    )
    return {plain(name): at for each in names for at, name in each.items()}


class _Calendar:
    def __init__(self, today: date, lexicon: Lexicon) -> None:
        self._today, self._lexicon = today, lexicon
        self._known = vocabulary(lexicon.language)
        self._weekdays, self._months = _weekdays(lexicon.language), _months(lexicon.language)

    def forms(self) -> Iterator[tuple[str, Reading]]:
        """Each way to name a day. An earlier one takes the words before a later one can."""
        known = self._known
        weekday = f"(?P<weekday>{'|'.join(self._weekdays)})s?"
        month = f"(?P<month>{'|'.join(self._months)})"
        lead = f"(?:{weekday}(?: ,)?(?: {known.filler})? )??"
        day = r"(?P<day>\d\d?)(?:th)?"
        year = rf"(?:(?: ,| {known.of})? (?P<year>\d{{4}}|20 [2-9]\d|{known.next_year}))?"
        yield r"(?P<year>\d{4})[/-](?P<month>\d\d?)[/-](?P<day>\d\d?)", self._dated
        yield rf"{lead}(?P<figures>\d\d?/\d\d?|\d\d?[./-]\d\d?[./-]\d{{2,4}})", self._in_figures
        no_other_day = r"(?! \d\d?(?:th|$| ,))"  # In "at 10 March 8", the first is an hour.
        yield f"{lead}{day}(?: {known.of})? {month}{no_other_day}{year}", self._dated
        yield f"{lead}{month}(?: {known.filler})? {day}{year}", self._month_then_day
        yield (
            f"{lead}(?P<feast>{'|'.join([*known.feasts, *known.easter]) or NEVER}){year}",
            self._feast,
        )
        yield rf"{weekday}(?: ,)?(?: {known.filler})? (?P<day>\d\d?)th", self._of_month
        yield (
            rf"{known.on_the} (?P<day>\d\d?)(?:th)?(?=$| ,| {self._lexicon.function_words}\b)",
            self._of_month,
        )
        yield f"{weekday}(?: {known.filler})* {known.next_week}", self._in_next_week
        yield f"{known.next_week}(?: {known.filler})* {weekday}", self._in_next_week
        yield rf"{known.within} (?P<count>\d+) (?:{known.day}|(?P<week>{known.week}))", self._ahead
        yield known.vague_day, lambda _: None
        yield (
            f"(?:{known.next} |{known.last} )?{weekday}(?: {known.next}| {known.last})?",
            self._weekday,
        )
        yield "|".join(known.days) or NEVER, self._relative
        # "May" is more often a verb, and `vague_day` has it where it is not.
        whole = map(plain, get_month_names("wide", locale=self._lexicon.language).values())
        yield "|".join(name for name in whole if name != "may"), lambda _: None

    def _coming(self, in_year: Callable[[int], date], found: re.Match[str]) -> date | None:
        year = (found.groupdict().get("year") or "").replace(" ", "")
        if year:
            return self._checked(
                in_year(int(year) if year.isdigit() else self._today.year + 1), found
            )
        for ahead in range(_YEARS_AHEAD):
            try:
                day = in_year(self._today.year + ahead)
            except ValueError:
                continue
            if day >= self._today:
                return self._checked(day, found)
        return None

    def _checked(self, day: date, found: re.Match[str]) -> date | None:
        """None if it does not fall on the weekday that was said with it."""
        weekday = found.groupdict().get("weekday")
        return None if weekday and self._weekdays[weekday] != day.weekday() else day

    def _dated(self, found: re.Match[str]) -> date | None:
        month = self._months.get(found["month"]) or int(found["month"])
        return self._coming(lambda year: date(year, month, int(found["day"])), found)

    def _month_then_day(self, found: re.Match[str]) -> date | None:
        """In "March, 2 adults" or "May two children come?", the number is no day."""
        is_count = found[0].endswith(f" {found['day']}") and not found["year"]
        if is_count and not ends_phrase(found.string, found.end(), self._lexicon):
            return None
        return self._dated(found)

    def _in_figures(self, found: re.Match[str]) -> date | None:
        day, month, *years = map(int, re.split("[./-]", found["figures"]))
        if self._known.month_first:
            if day != month and max(day, month) <= 12:
                return None
            month, day = sorted((day, month))
        if years:
            return self._checked(date(years[0] + 2000 * (years[0] < 100), month, day), found)
        return self._coming(lambda year: date(year, month, day), found)

    def _feast(self, found: re.Match[str]) -> date | None:
        for name, (month, day) in self._known.feasts.items():
            if re.fullmatch(name, found["feast"]):
                fixed = date(self._today.year, month, day)
                return self._coming(fixed.replace, found)
        offset = _looked_up(self._known.easter, found["feast"])
        return self._coming(lambda year: easter(year) + timedelta(offset), found)

    def _of_month(self, found: re.Match[str]) -> date | None:
        days = (self._today + timedelta(ahead) for ahead in range(62))
        day = next((day for day in days if day.day == int(found["day"])), None)
        return day and self._checked(day, found)

    def _in_next_week(self, found: re.Match[str]) -> date:
        return self._today + timedelta(7 - self._today.weekday() + self._weekdays[found["weekday"]])

    def _ahead(self, found: re.Match[str]) -> date:
        return self._today + timedelta(int(found["count"]) * (7 if found["week"] else 1))

    def _weekday(self, found: re.Match[str]) -> date:
        ahead = (self._weekdays[found["weekday"]] - self._today.weekday()) % 7
        if holds(self._known.last, found[0]):
            ahead -= 7
        elif holds(self._known.next, found[0]):
            ahead = ahead or 7
        return self._today + timedelta(ahead)

    def _relative(self, found: re.Match[str]) -> date:
        return self._today + timedelta(_looked_up(self._known.days, found[0]))


def _looked_up(offsets: dict[str, int], words: str) -> int:
    return next(offset for pattern, offset in offsets.items() if re.fullmatch(pattern, words))

"""Reads the days and the hours that a cell of a table holds."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from agents.nlp.language.lexicon import plain
from agents.nlp.language.quantities import NotUnderstood, read_day
from agents.nlp.matching.tables.vocabulary import Vocabulary

DAY_MINUTES = 24 * 60
WEEKEND, WORKDAYS = frozenset({5, 6}), frozenset(range(5))
_LEAP_YEAR = 2000
_CLOCK = re.compile(r"(?<!\d)(\d\d?)(?:\s?[:.h]?\s?([0-5]\d))?(?::00)?(?!\d)\s*(?:([ap])\.?m\b)?")
_DATE_PIECE = re.compile(
    r"\d{4}[-/]\d\d?[-/]\d\d?|\d\d?-\d\d?-\d{4}|\d\d?[./]\d\d?(?:[./]\d{2,4})?"
    r"|\d{1,9}|[^\W\d]+|[-\u2013\u2014]"
)

Date = tuple[int, int, int]  # The year is 0 for every year.
Span = tuple[int, int]  # In minutes from midnight. It may end on the next day.


@dataclass(frozen=True)
class Days:
    weekdays: frozenset[int] = frozenset()
    dates: tuple[tuple[Date, Date], ...] = ()  # Each range's first and last.
    holiday: str = ""

    @property
    def is_dated(self) -> bool:
        return bool(self.dates or self.holiday)

    @property
    def breadth(self) -> tuple[int, int]:
        """The narrower of two rows is the exception to the other."""
        days = sum((b[1] - a[1]) * 31 + b[2] - a[2] + (b[0] - a[0]) * 372 for a, b in self.dates)
        return (days % 372 if days < 0 else days, len(self.weekdays) or 7)

    def holds(self, day: date, words: Vocabulary) -> bool:
        if self.holiday:
            return _holiday(self.holiday, day, words) == day
        if self.weekdays and day.weekday() not in self.weekdays:
            return False
        return not self.dates or any(_is_within(day, *each) for each in self.dates)


def weekdays_in(text: str, words: Vocabulary) -> frozenset[int]:
    """Those of "Mon-Fri", "Saturday and Sunday" or "weekends"."""
    said = plain(re.sub("[-\u2013\u2014]", " xto ", re.sub("(?i)week-", "week", text)))
    found: set[int] = set()
    for name, days in (("weekend", WEEKEND), ("workdays", WORKDAYS), ("daily", range(7))):
        if words.holds(name, said):
            found.update(days)
            said = words.without(name, said)
    last, is_range = None, False
    for word in said.split():
        if (day := words.weekdays.get(word)) is not None:
            first = last if is_range and last is not None else day
            found.update((first + step) % 7 for step in range((day - first) % 7 + 1))
            last = day
        is_range = word == "xto" or words.means("through", word)
    return frozenset(found)


def weekdays_asked(said: str, words: Vocabulary) -> frozenset[int]:
    """In a question, the German "die" and "mit" are not short for Tuesday and Wednesday."""
    kept = (w for w in said.split() if not (w in words.weekdays and words.is_filler(w)))
    return weekdays_in(" ".join(kept), words)


def read_days(text: str, words: Vocabulary, *, month_first: bool = False) -> Days | None:
    dates = _dates(text, words, month_first)
    if dates is None:
        return None
    if dates:
        weekdays = weekdays_in(text, words)
        # In "Friday 24 to Sunday 26 December", they only adorn the dates.
        adorned = re.findall(r"([^\W\d]+)[.,]* (?:\d|[^\W\d]+ \d)", text.lower())
        is_adorned = all(a == b for a, b in dates) or sum(w in words.weekdays for w in adorned) > 1
        return Days(frozenset() if is_adorned else weekdays, dates)
    if words.holds("holiday", plain(text)) and _holiday(text, date(_LEAP_YEAR, 1, 1), words):
        return Days(holiday=text)
    weekdays = weekdays_in(text, words)
    return Days(weekdays) if weekdays else None


def read_spans(text: str, words: Vocabulary) -> tuple[Span, ...] | None:
    """No span if it says "closed", and None if it cannot be read."""
    if words.holds("all_day", plain(text)):
        return ((0, DAY_MINUTES),)
    clocks = {"noon": "12pm", "midnight": "12am"}
    text = re.sub(
        r"(?:12 ?)?([^\W\d]+)",
        lambda m: next((c for name, c in clocks.items() if words.means(name, plain(m[1]))), m[0]),
        text.lower(),
    )
    times = _CLOCK.findall(text)
    if not times:
        return () if words.holds("closed", plain(text)) else None
    if len(times) % 2 or words.holds("closed", plain(text)) or max(int(t[0]) for t in times) > 24:
        return None
    spans: list[Span] = []
    for opens, closes in zip(times[::2], times[1::2], strict=True):
        start = _minutes(opens, spans[-1][1] if spans else -1)
        end = _minutes(closes, start)
        if closes[2] == "p" and not opens[2] and start + 720 < end:  # "2-5 pm"
            start += 720 if start < 6 * 60 else 0
        spans.append((start, end if end > start else end + DAY_MINUTES))
    return tuple(spans)


def _minutes(clock: tuple[str, str, str], after: int) -> int:
    hour, minute, half = clock
    minutes = int(hour) * 60 + int(minute or 0)
    if half:
        return minutes % 720 + 720 * (half == "p")
    is_afternoon = not hour.startswith("0") and minutes <= after < minutes + 720 <= DAY_MINUTES
    return minutes + 720 * is_afternoon  # "9-5"


def _dates(text: str, words: Vocabulary, month_first: bool) -> tuple[tuple[Date, Date], ...] | None:
    """None if it has numbers that are no dates."""
    points: list[list[int]] = []  # Year, month, day, and whether a range leads to it.
    month, is_range = 0, False
    for piece in _DATE_PIECE.findall(text.replace("00:00:00", "")):
        numbers, word = [int(each) for each in re.findall(r"\d+", piece)], plain(piece)
        if len(numbers) > 1:
            if numbers[0] < 1000:
                year = numbers[2] % 2000 + 2000 if numbers[2:] else 0
                numbers = [year, *(numbers[:2] if month_first else numbers[1::-1])]
            points.append([*numbers, is_range])
        elif numbers and numbers[0] > 1000:
            for point in points[-1:]:
                point[0] = numbers[0]
        elif numbers:
            points.append([0, month, numbers[0], is_range])
        elif word in words.months:
            waiting = [point for point in points if not point[1]]
            month = 0 if waiting else words.months[word]
            for point in waiting:
                point[1] = words.months[word]
        is_range = not numbers and (is_range or not word or words.means("through", word))
    ranges: list[tuple[Date, Date]] = []
    for year, month, day, is_end in points:
        try:
            date(year or _LEAP_YEAR, month, day)
        except (ValueError, OverflowError):
            return None
        first = last = (year, month, day)
        if is_end and ranges:
            first = ranges.pop()[0]
            wraps = first[1:] > last[1:]
            first = (first[0] or (year and year - wraps), first[1], first[2])
            last = (year or (first[0] and first[0] + wraps), month, day)
        ranges.append((first, last))
    return tuple(ranges)


def _is_within(day: date, first: Date, last: Date) -> bool:
    at = (day.year if first[0] else 0, day.month, day.day)
    return first <= at <= last if first <= last else not last < at < first


def _holiday(name: str, since: date, words: Vocabulary) -> date | None:
    with suppress(NotUnderstood):
        return read_day(name, since, words.lexicon)
    return None

"""Reads the numbers, days and times that visitors say."""

import re
from contextlib import suppress
from datetime import date, time, timedelta

from agents.nlp.language.lexicon import Lexicon, holds, plain, says, starts

_LAST_BARE_EVENING_HOUR = 7  # "At five" is in the afternoon, and "at nine" in the morning.
_NUMBER = r"\d{1,9}(?:[.,]\d+)*"
_ANY_DAY = date(2000, 1, 1)


class NotUnderstood(Exception):
    """A day, time or count was said, but could not be read with certainty."""

    def __init__(self, phrase: str) -> None:
        self.phrase = phrase  # The name of the stock phrase that asks for it.


def holds_quantity(text: str, lexicon: Lexicon) -> bool:
    words = with_digits(plain(text), lexicon)
    return holds(_NUMBER, words) or read_day(words, _ANY_DAY, lexicon) is not None


def with_digits(words: str, lexicon: Lexicon) -> str:
    tens = zip(lexicon.tens, range(30, 100, 10), strict=False)
    values = [*zip(lexicon.numbers, range(1, 21), strict=True), *tens]
    for pattern, value in reversed(values):  # "Dix sept" before "dix".
        words = re.sub(rf"\b{pattern}\b", f"#{value}", words)
    return re.sub(r"#([2-9])0 #(\d)\b", r"\1\2", words).replace("#", "")


def read_day(text: str, today: date, lexicon: Lexicon) -> date | None:
    """The day named last, at its next coming."""
    words = with_digits(plain(text), lexicon)
    days = {lexicon.today: today, lexicon.tomorrow: today + timedelta(1)}
    for weekday, pattern in enumerate(lexicon.weekdays):
        days[pattern] = today + timedelta((weekday - today.weekday()) % 7)
    named = [
        (found.start(), day)
        for pattern, day in days.items()
        for found in re.finditer(rf"\b{pattern}\b", words)
    ]
    for month, pattern in enumerate(lexicon.months, 1):
        dated = rf"\b(?P<a>\d\d?) (?:\w\w ){{0,2}}{pattern}\b|\b{pattern} (?:the )?(?P<b>\d\d?)\b"
        for found in re.finditer(dated, words):
            with suppress(ValueError):
                day = date(today.year, month, int(found["a"] or found["b"]))
                named.append((found.start(), day.replace(today.year + (day < today))))
    return max(named)[1] if named else None


def read_time(text: str, lexicon: Lexicon) -> time | None:
    words = with_digits(plain(text), lexicon)
    suffix = f"{lexicon.am}|{lexicon.pm}|{lexicon.oclock}"
    clock = (
        rf"\b(?:(?P<at>{lexicon.at}) )?(?P<hour>\d\d?)"
        rf"(?:(?P<mark>[:. ]| {lexicon.oclock} )(?P<minute>[0-5]\d))?\b"
    )
    for found in reversed(list(re.finditer(clock, words))):
        after = words[found.end() :].strip()
        is_time = found["at"] or (found["mark"] or "").strip() or starts(f"(?:{suffix})", after)
        hour = int(found["hour"])
        if is_time and hour < 24:
            if says(rf"(?:\w+ ){{0,4}}{lexicon.am}\b.*", after) and hour <= 12:
                hour %= 12
            elif hour < 12 and (holds(lexicon.pm, words) or 0 < hour <= _LAST_BARE_EVENING_HOUR):
                hour += 12
            return time(hour, int(found["minute"] or 0))
    return time(12) if holds(lexicon.noon, words) else None

"""Fills a skill's typed parameters from the visitor's words, with no language model."""

import re
from contextlib import suppress
from datetime import date, time, timedelta
from typing import Any, get_args

from agents.nlp.language.lexicon import Lexicon, holds, plain, says, starts
from agents.nlp.responders.skills.declaration import Parameter, Request, Skill

_LAST_BARE_EVENING_HOUR = 7  # "At five" is in the afternoon, and "at nine" in the morning.
_NUMBER = r"\d{1,9}(?:[.,]\d+)*"
_ANY_DAY = date(2000, 1, 1)


def arguments(skill: Skill, request: Request, earlier: str, lexicon: Lexicon) -> dict[str, Any]:
    """Those that the request gives, or else the question that it follows up."""
    found = {}
    for parameter in skill.parameters:
        for text in (earlier, request.text):
            value = _value(parameter, skill, text, request.now.date(), lexicon)
            if value is not None:
                found[parameter.name] = value
    return found


def holds_argument(text: str, skill: Skill, lexicon: Lexicon) -> bool:
    typed = (parameter for parameter in skill.parameters if parameter.kind is not str)
    return any(_value(each, skill, text, _ANY_DAY, lexicon) is not None for each in typed)


def holds_quantity(text: str, lexicon: Lexicon) -> bool:
    words = with_digits(plain(text), lexicon)
    return holds(_NUMBER, words) or _date(words, _ANY_DAY, lexicon) is not None


def with_digits(words: str, lexicon: Lexicon) -> str:
    tens = zip(lexicon.tens, range(30, 100, 10), strict=False)
    values = [*zip(lexicon.numbers, range(1, 21), strict=True), *tens]
    for pattern, value in reversed(values):  # "Dix sept" before "dix".
        words = re.sub(rf"\b{pattern}\b", f"#{value}", words)
    return re.sub(r"#([2-9])0 #(\d)\b", r"\1\2", words).replace("#", "")


def _value(parameter: Parameter, skill: Skill, text: str, today: date, lexicon: Lexicon) -> Any:
    words = with_digits(plain(text), lexicon)
    if parameter.kind is Request:
        return None
    if parameter.kind is str:
        return text or None
    if parameter.kind is date:
        return _date(words, today, lexicon)
    if parameter.kind is time:
        return _time(words, lexicon)
    if parameter.kind in (int, float):
        is_only = sum(other.kind in (int, float) for other in skill.parameters) == 1
        return _amount(parameter, words, is_only and not parameter.words, lexicon)
    named = [value for value in get_args(parameter.kind) if holds(_noun(str(value)), plain(text))]
    return max(named, key=lambda value: len(str(value)), default=None)


def _noun(name: str) -> str:
    return f"{re.escape(plain(name).removesuffix('s'))}s?"


def _amount(parameter: Parameter, words: str, takes_any: bool, lexicon: Lexicon) -> Any:
    nouns = "|".join(map(_noun, parameter.words or (parameter.name,)))
    adjective = rf"(?:(?!{lexicon.function_words}\b)[^\W\d]+ )?"
    counted = rf"\b(?:(?P<count>{_NUMBER})|{lexicon.article}) {adjective}(?:{nouns})\b"
    counts = [found["count"] or "1" for found in re.finditer(counted, words)]
    if not counts and takes_any:
        counts = re.findall(rf"\b{_NUMBER}\b", words)[-1:]
    if not counts:
        return None
    total = sum(map(_number, counts), 0.0)
    return parameter.kind(total) if parameter.kind is float or total.is_integer() else None


def _number(digits: str) -> float:
    """A mark before exactly three digits groups thousands, in every language that we speak."""
    whole, *fraction = re.split("[.,]", re.sub(r"[.,](?=\d{3}(?!\d))", "", digits))
    return float(f"{whole}.{''.join(fraction)}")


def _date(words: str, today: date, lexicon: Lexicon) -> date | None:
    """The day named last, at its next coming."""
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


def _time(words: str, lexicon: Lexicon) -> time | None:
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

"""Dates and years."""

import re
from collections.abc import Callable
from functools import partial

from agents.speaker.reading.numerals import START, is_count, word_before
from agents.speaker.reading.ordinals import english_ordinal, german_ordinal
from agents.speaker.reading.rewrite import Rule, any_of, rule
from agents.speaker.reading.vocabulary import Language

_DAY = r"(?P<day>0?[1-9]|[12]\d|3[01])"
_END = r"(?![\w:%]|[.,]\d)"
_DECADES = "hundreds tens twenties thirties forties fifties sixties seventies eighties nineties"


def date_rules(language: Language) -> list[Rule]:
    date = partial(_date, language)
    rules = [
        rule(
            rf"{START}(?P<year>\d{{4}})-(?P<month>0[1-9]|1[0-2])-{_DAY}(?: 00:00:00)?{_END}", date
        ),
        rule(
            rf"{START}{_DAY}([/.-])(?P<month>\d\d?)\2(?P<year>\d{{4}}){_END}",
            partial(_date_in_figures, language),
        ),
    ]
    months = language.months
    if language.code == "en":
        names = any_of([*months, "Sept", *(name[:3] for name in months)])
        month = rf"(?P<month>{names})\b(?:(?<=\b\w{{3}})(?<!May)\.(?= [^A-Z]))?"
        day = rf"{_DAY}(?:st|nd|rd|th)?"
        span = rf"{START}(?:[Tt]he )?{day}(?= ?[-\u2013] ?\d\d?(?:st|nd|rd|th)? (?:{names})\b) ?. ?"
        rules.append(rule(span, lambda m: f"the {english_ordinal(int(m['day']))} to "))
        rules.append(rule(rf"{START}(?:[Tt]he )?{day} (?:of )?{month}", date))
        rules.append(rule(rf"\b{month} {day}{_END}", partial(_month_first, language)))
        return rules
    short = language.locale.months["format"]["abbreviated"]
    full = {short[at].rstrip("."): name for at, name in enumerate(months, 1)}
    after_day = r"(?:(?<=\d )|(?<=\d\. )|(?<=\d de )|(?<=1er ))"
    dot = r"(?:\.(?=,| [^A-Z]))?"
    rules.append(rule(rf"{after_day}({any_of(full)})\b{dot}", lambda match: full[match[1]]))
    if language.code == "de":
        rules.append(
            rule(rf"{START}{_DAY}\.(?P<month>0?[1-9]|1[0-2])(?=\.(?!\d)){dot}", _if_dated(language))
        )
    if first := language.words.first_day:
        rules.append(rule(rf"{START}1(?= (?:{any_of(months)})\b)", lambda _: first))
    return rules


def _if_dated(language: Language) -> Callable[[re.Match[str]], str | None]:
    """Elsewhere "10.05." may be a time that ends a sentence."""
    cues = ("am", "vom", "zum", "den", "dem")
    return lambda m: _date(language, m) if word_before(m) in cues or m[0][-1] == "." else None


def year_rules(language: Language) -> list[Rule]:
    if language.code == "en":
        return [
            rule(rf"{START}(?:(1\d|20)|')?(\d)0'?s\b", _decade),
            rule(rf"{START}(?:1[1-9]|20)\d\d{_END}", _year_unless_a_count),
        ]
    if language.code == "de":
        return [rule(rf"{START}1[1-9]\d\d{_END}", lambda match: _year(language, int(match[0])))]
    return []


def _month_number(language: Language, written: str) -> int:
    if written.isdigit():
        return int(written)
    return 1 + [name[:3] for name in language.months].index(written[:3])


def _date(language: Language, match: re.Match[str]) -> str:
    return _say_date(language, int(match["day"]), _month_number(language, match["month"]), match)


def _month_first(language: Language, match: re.Match[str]) -> str:
    month = language.months[_month_number(language, match["month"]) - 1]
    return f"{month} {english_ordinal(int(match['day']))}"


def _date_in_figures(language: Language, match: re.Match[str]) -> str | None:
    day, month = int(match["day"]), int(match["month"])
    if language.code == "en":
        if day != month and max(day, month) <= 12:
            # Britain and America read 3/4 as different days, so it is read as it is written.
            return f"{day}, {month}, {_year(language, int(match['year']))}"
        day, month = max(day, month), min(day, month)
    return _say_date(language, day, month, match) if 1 <= month <= 12 and day <= 31 else None


def _say_date(language: Language, day: int, month: int, match: re.Match[str]) -> str:
    name = language.months[month - 1]
    words = language.words
    if language.code == "en":
        date = f"the {english_ordinal(day)} of {name}"
    elif language.code == "de":
        date = f"{german_ordinal(day, match)} {name}"
    else:
        date = words.date.format(day=(day == 1 and words.first_day) or day, month=name)
    year = match.groupdict().get("year")
    return words.date_with_year.format(date=date, year=_year(language, int(year))) if year else date


def _year(language: Language, year: int) -> str:
    if language.code == "en":
        return _english_year(year)
    if language.code == "de" and 1100 <= year < 2000:
        return f"{year // 100} hundert {year % 100 or ''}".strip()
    return str(year)


def _english_year(year: int) -> str:
    century, rest = divmod(year, 100)
    if year % 1000 < 10:
        return str(year)
    return f"{century} {'hundred' if not rest else f'oh {rest}' if rest < 10 else rest}"


def _year_unless_a_count(match: re.Match[str]) -> str | None:
    is_dated = word_before(match) in ("since", "until")
    return None if is_count(match) and not is_dated else _english_year(int(match[0]))


def _decade(match: re.Match[str]) -> str:
    if match[0].startswith("2000"):
        return "two thousands"
    return f"{match[1] or ''} {_DECADES.split()[int(match[2])]}".strip()

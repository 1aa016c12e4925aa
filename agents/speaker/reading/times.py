"""Times of day."""

import re
from collections.abc import Callable
from functools import partial

from agents.speaker.reading.numerals import END, START, before
from agents.speaker.reading.rewrite import Rule, any_of, rule
from agents.speaker.reading.vocabulary import Language
from languages.entries import alternatives

_HOUR = rf"{START}(?<!:)(?<!\b\d/)(?P<hour>[01]?\d|2[0-4])"
_MINUTE = r"(?P<minute>[0-5]\d)"
_DOTTED = r"(?:[01]?\d|2[0-4])\.[0-5][05]"
_LINK = r"(?: ?[-\u2013] ?| (?:to|until|and|à|bis|und|a|y) )"
_OPENS_SPAN = re.compile(rf"{_LINK}{_DOTTED}(?!\d|[.,]\d)")
_CLOSES_SPAN = re.compile(rf"{START}{_DOTTED}(?:{_LINK}|, | or )$")
_LIKE_A_TIME = r"\d\d\.\d\d|\.[03]0"
_PRICED = re.compile(
    r"(?i)(?:[€$£¥]|\b(?:EUR|CHF|USD|GBP|costs?|prices?d?|fees?|fares?|prix|preise?|kostet|precios?"
    r"|version)\b(?: [a-z]+){0,2}:?) ?(?:[\d.]+" + _LINK + ")?$"
)
# Its last dot is left in place where it also ends the sentence.
_HALF_OF_DAY = r" ?(?P<half>[apAP])\.?[mM]\b(?:\.(?=,| [^A-Z]| [A-Z][a-z]+day))?"


def rules(language: Language) -> list[Rule]:
    say = _english if language.code == "en" else partial(_time, language)
    return [*_plain_rules(language, say), _dotted_rule(language, say)]


def _dotted_rule(language: Language, say: Callable[[re.Match[str]], str]) -> Rule:
    """A figure such as 17.30 is a time in a span, or after a word that leads to one."""
    nouns = [*language.units.values(), *language.currencies.values()]
    names = {*language.units, *language.currencies, *(name for noun in nouns for name in noun)}
    units = any_of(names - {"h", "hrs", "hours", "horas"})
    measured = re.compile(rf"(?:{_LINK}[\d.]+)? ?(?:%|(?:{units}|EUR|each|per|meters)(?!\w))")
    cue = re.compile(rf"(?i)(?<!\w){alternatives(language.words.time_cues)}(?: is| from)?:? $")

    def read(match: re.Match[str]) -> str | None:
        text, lead = match.string, before(match)
        if _PRICED.search(lead) or measured.match(text, match.end()):
            return None
        in_span = _OPENS_SPAN.match(text, match.end()) or _CLOSES_SPAN.search(lead)
        # 1.50 to 2.50 is more likely a price.
        is_hours = in_span and re.search(
            _LIKE_A_TIME, lead[-9:] + text[match.start() : match.end() + 12]
        )
        is_timed = is_hours or cue.search(lead) or re.match(r"0\d", match[0])
        return say(match) if is_timed else None

    return rule(rf"{_HOUR}\.{_MINUTE}(?: ?h(?:rs)?)?{END}", read)


def _plain_rules(language: Language, say: Callable[[re.Match[str]], str]) -> list[Rule]:
    clock = rf"{_HOUR}:{_MINUTE}(?::00)?"  # A spreadsheet adds the seconds.
    match language.code:
        case "en":
            return [
                rule(rf"{_HOUR}(?:[:.]{_MINUTE})?{_HALF_OF_DAY}", _english),
                rule(rf"{clock}(?: o'clock)?{END}", _english),
            ]
        case "fr":
            return [rule(rf"{_HOUR}(?: ?h(?: ?(?=\d))?|:(?=\d)){_MINUTE}?{END}", say)]
    oclock, unsaid = map(alternatives, (language.words.oclock, language.words.after_time))
    return [
        rule(rf"{_HOUR}(?:[:.]{_MINUTE})? {oclock}\b", say),
        rule(rf"{clock}(?: {unsaid})?{END}", say),
    ]


def _hour_and_minute(match: re.Match[str]) -> tuple[int, int]:
    return int(match["hour"]), int(match["minute"] or 0)


def _english(match: re.Match[str]) -> str:
    hour, minute = _hour_and_minute(match)
    if not minute and hour in (0, 24):
        return "midnight"
    half = match.groupdict().get("half") or ("p" if hour > 12 else "")
    minutes = "" if not minute else f" oh {minute}" if minute < 10 else f" {minute}"
    ending = f" {half.upper()}-M" if half else "" if minute else " o'clock"
    return f"{hour % 12 or 12}{minutes}{ending}"


def _time(language: Language, match: re.Match[str]) -> str:
    hour, minute = _hour_and_minute(match)
    words = language.words
    hours = words.hours.get(str(hour)) or words.hour.format(hour)
    return words.time.format(hour=hours, minute=minute) if minute else hours

"""Times of day."""

import re

from agents.speaker.reading.amounts import START
from agents.speaker.reading.languages import Language
from agents.speaker.reading.rewrite import Rule, rule

_HOUR = rf"{START}(?<!:)(?P<hour>[01]?\d|2[0-4])"
_MINUTE = r"(?P<minute>[0-5]\d)"
_END = r"(?![\w:]|[.,]\d)"
# Its last dot is left in place where it also ends the sentence.
_HALF_OF_DAY = r" ?(?P<half>[apAP])\.?[mM]\b(?:\.(?=,| [^A-Z]| [A-Z][a-z]+day))?"


def rules(language: Language) -> list[Rule]:
    clock = rf"{_HOUR}:{_MINUTE}(?::00)?"  # A spreadsheet adds the seconds.
    match language.code:
        case "en":
            return [
                rule(rf"{_HOUR}(?:[:.]{_MINUTE})?{_HALF_OF_DAY}", _english),
                rule(rf"{clock}(?: o'clock)?{_END}", _english),
                rule(rf"{START}(?P<hour>0\d|1[3-9]|2[0-3])\.(?P<minute>[03]0){_END}", _if_timed),
            ]
        case "fr":
            return [rule(rf"{_HOUR}(?: ?h(?: ?(?=\d))?|:(?=\d)){_MINUTE}?{_END}", _french)]
        case "de":
            return [
                rule(rf"{_HOUR}(?:[:.]{_MINUTE})? Uhr\b", _german),
                rule(clock + _END, _german),
            ]
    return [rule(rf"{clock}(?: h(?:oras)?)?{_END}", _spanish)]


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


def _if_timed(match: re.Match[str]) -> str | None:
    """A figure such as 17.30 is a time only after a word that leads to one."""
    before = match.string[max(0, match.start() - 8) : match.start()]
    return _english(match) if re.search(r"\b(?:at|until|till) $", before) else None


def _french(match: re.Match[str]) -> str:
    hour, minute = _hour_and_minute(match)
    hours = {0: "minuit", 1: "une heure", 21: "vingt et une heures"}.get(hour, f"{hour} heures")
    return f"{hours} {minute}" if minute else hours


def _german(match: re.Match[str]) -> str:
    hour, minute = _hour_and_minute(match)
    hours = "ein Uhr" if hour == 1 else f"{hour} Uhr"
    return f"{hours} {minute}" if minute else hours


def _spanish(match: re.Match[str]) -> str:
    hour, minute = _hour_and_minute(match)
    hours = {1: "una", 21: "veintiuna"}.get(hour, str(hour))
    return f"{hours} y {minute}" if minute else hours

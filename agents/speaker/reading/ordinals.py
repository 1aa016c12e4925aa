"""Ordinals and Roman numerals, in the forms that the voice would otherwise get wrong."""

import re

from agents.speaker.reading.amounts import START
from agents.speaker.reading.languages import Language
from agents.speaker.reading.rewrite import Rule, any_of, rule

_ROMAN = r"(X{0,3}(?:IX|IV|V?I{0,3}))(?<=[XVI]{2})"  # One letter alone is more often a letter.
_COUNTED_IN_ROMAN = ("War", "Room", "Hall", "Gallery", "Part", "Chapter", "Act", "Level", "Type")
_GERMAN_STEMS = (
    "null erst zweit dritt viert fünft sechst siebt acht neunt zehnt elft zwölft dreizehnt"
    " vierzehnt fünfzehnt sechzehnt siebzehnt achtzehnt neunzehnt"
)
_GERMAN_UNITS = " ein zwei drei vier fünf sechs sieben acht neun"
_GERMAN_BEFORE_EN = ("am", "im", "vom", "zum", "zur", "beim", "den", "dem", "des", "ab", "bis")
_GERMAN_BEFORE_E = ("der", "die", "das")


def rules(language: Language) -> list[Rule]:
    match language.code:
        case "en":
            return [rule(rf"\b([A-Z][a-z]{{2,20}}) {_ROMAN}\b", _english_numeral)]
        case "fr":
            return [
                rule(rf"{START}1(?:re|ère)\b", "première"),
                rule(rf"{START}(\d{{1,3}})(?:e|ème)\b", lambda m: _french(int(m[1]))),
                rule(rf"\b{_ROMAN}(?:e|ème)\b", lambda m: _french(_from_roman(m[1]))),
                rule(rf"\b{_ROMAN}\b", lambda m: str(_from_roman(m[1]))),
            ]
        case "de":
            months = any_of(language.months.split())
            return [
                rule(rf"{START}([12]?\d|3[01])\.(?= (?:{months}|Jahrhunderts?)\b)", _german),
                rule(rf"{START}([12]?\d|3[01])\.(?= \w)", _german_after_article),
            ]
    return [
        rule(rf"{START}(\d{{1,2}})\.([ºª])", r"\1\2"),
        rule(rf"\b{_ROMAN}\b", lambda m: str(_from_roman(m[1]))),
    ]


def english_ordinal(number: int) -> str:
    last = 0 if 11 <= number % 100 <= 13 else number % 10
    return str(number) + {1: "st", 2: "nd", 3: "rd"}.get(last, "th")


def german_ordinal(number: int, match: re.Match[str]) -> str:
    """From 1 to 39. Its ending agrees with the word before the match."""
    if number < 20:
        stem = _GERMAN_STEMS.split()[number]
    else:
        unit = _GERMAN_UNITS.split(" ")[number % 10]
        stem = f"{unit}{unit and 'und'}{'zwanzig' if number < 30 else 'dreißig'}st"
    before = _word_before(match)
    return stem + (
        "en" if before in _GERMAN_BEFORE_EN else "e" if before in _GERMAN_BEFORE_E else "er"
    )


def _word_before(match: re.Match[str]) -> str:
    return "".join(match.string[max(0, match.start() - 10) : match.start()].lower().split()[-1:])


def _german(match: re.Match[str]) -> str:
    return german_ordinal(int(match[1]), match)


def _german_after_article(match: re.Match[str]) -> str | None:
    """Elsewhere a number and a dot more often end a sentence."""
    articles = {*_GERMAN_BEFORE_EN, *_GERMAN_BEFORE_E} - {"ab", "bis"}
    return _german(match) if _word_before(match) in articles else None


def _french(number: int) -> str:
    stems = (
        "deux trois quatr cinqu six sept huit neuv dix onz douz treiz quatorz quinz seiz"
        " dix-sept dix-huit dix-neuv vingt vingt-et-un"
    )
    return f"{stems.split()[number - 2]}ième" if 2 <= number <= 21 else f"{number} ième"


def _english_numeral(match: re.Match[str]) -> str:
    name, number = match[1], _from_roman(match[2])
    return (
        f"{name} {number}" if name in _COUNTED_IN_ROMAN else f"{name} the {english_ordinal(number)}"
    )


def _from_roman(numeral: str) -> int:
    value = sum({"I": 1, "V": 5, "X": 10}[letter] for letter in numeral)
    return value - 2 * numeral.endswith(("IV", "IX"))

"""The words that each language needs to read figures and signs. Most come from CLDR, by Babel."""

import re
from dataclasses import dataclass
from functools import cached_property

from babel import Locale
from babel.numbers import format_compact_decimal, get_currency_name
from babel.units import format_unit

from agents.speaker.reading.numerals import spelt

Noun = tuple[str, str]  # One of it, and several.

# CLDR's names, and how people abbreviate them. A symbol that is also a word is left out.
_UNITS = {
    "kilometer": "km", "meter": "m", "centimeter": "cm", "millimeter": "mm", "mile": "mi",
    "yard": "yd yds", "foot": "ft", "square-kilometer": "km² km2", "square-meter": "m² m2 qm sqm",
    "square-foot": "ft² sqft sq_ft", "hectare": "ha", "cubic-meter": "m³ m3", "liter": "l",
    "centiliter": "cl", "milliliter": "ml mL", "fluid-ounce": "fl_oz", "kilogram": "kg",
    "gram": "g", "milligram": "mg", "pound": "lb lbs", "ounce": "oz", "hour": "h hr hrs Std",
    "minute": "min mins Min", "second": "sec secs Sek", "kilometer-per-hour": "km/h kph",
    "mile-per-hour": "mph", "celsius": "°C ºC ℃", "fahrenheit": "°F ºF", "kilowatt": "kW",
    "kilowatt-hour": "kWh", "megabyte": "MB", "gigabyte": "GB", "kilocalorie": "kcal",
}  # fmt: skip
_CURRENCY_CODES = (
    "AUD",
    "BRL",
    "CAD",
    "CNY",
    "CZK",
    "DKK",
    "INR",
    "MXN",
    "NOK",
    "NZD",
    "PLN",
    "SEK",
)


@dataclass(frozen=True)
class Language:
    code: str
    short_currencies: dict[str, Noun]  # CLDR has only the full names, such as "British pound".
    hundredths: dict[str, str]  # Those of the euro serve for the rest.
    feminine: tuple[str, ...]  # Of the units and currencies, in the singular.
    per: str
    after_per: dict[str, str]
    by: str  # In a size.
    times: str
    out_of: str
    minus: str
    plus: str  # After a figure.
    time_cues: str  # A pattern of the words after which 16.30 is a time.
    signs: dict[str, str]  # In addresses of web sites and mail.
    to: str  # In a range.
    about: str
    number: str  # For "No. 5" and "#5".
    titles: dict[str, str]  # Their dot never ends a sentence.
    abbreviations: dict[str, str]  # Theirs may.

    @cached_property
    def locale(self) -> Locale:
        return Locale.parse("en_GB" if self.code == "en" else self.code)

    @cached_property
    def months(self) -> str:
        return " ".join(self.locale.months["format"]["wide"][at] for at in range(1, 13))

    @cached_property
    def weekdays(self) -> str:
        return " ".join(self.locale.days["format"]["wide"][at] for at in range(7))

    @cached_property
    def units(self) -> dict[str, Noun]:
        return {
            symbol.replace("_", " "): _noun(
                *(format_unit(n, unit, "long", locale=self.locale) for n in (1, 2))
            )
            for unit, symbols in _UNITS.items()
            for symbol in symbols.split()
            if self.code == "en" or symbol != "mi"
            if (self.code, symbol) != ("es", "ha")
        }

    @cached_property
    def currencies(self) -> dict[str, Noun]:
        return self.short_currencies | {
            code: _noun(*(get_currency_name(code, n, self.locale) for n in (1, 2)))
            for code in _CURRENCY_CODES
        }

    @cached_property
    def powers(self) -> dict[int, Noun]:
        return {
            power: _noun(
                *(format_compact_decimal(n * 10**power, format_type="long", locale=self.locale)
                  for n in (1, 2))
            )
            for power in (3, 6, 9, 12)
        }  # fmt: skip

    def count(self, figure: str, noun: Noun) -> str:
        """The voice reads a final 1 as in counting, which is not how it stands before a noun."""
        is_one = figure == "1" or (self.code == "fr" and re.match(r"[01],", figure))
        agrees = figure == "1" or (self.code != "de" and re.fullmatch(r"\d{0,3}[02-9]1", figure))
        if agrees and self.code != "en":
            gender = "feminine" if noun[0].split()[0] in self.feminine else "masculine"
            figure = spelt(int(figure), self.code, f"cardinal-{gender}")
        return f"{figure} {noun[0 if is_one else 1]}"

    def of(self, noun: str) -> str:
        """As it follows "million" or a fraction."""
        if self.code == "fr" and re.match("[aeiou]|heure", noun):
            return f"d'{noun}"
        return f"de {noun}" if self.code in ("fr", "es") else noun


def _noun(one: str, two: str) -> Noun:
    return " ".join(one.lstrip("1").split()), " ".join(two.lstrip("2").split())

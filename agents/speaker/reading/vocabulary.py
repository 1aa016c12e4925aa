"""The words that each language needs to read figures and signs. Most come from CLDR, by Babel."""

import re
from functools import cached_property

from babel import Locale
from babel.numbers import format_compact_decimal, get_currency_name
from babel.units import format_unit

from languages.entries import Noun
from languages.numbers import has_rule_set, spelt
from languages.packs import Pack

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
_CURRENCY_SIGNS = {"€": "EUR", "$": "USD", "£": "GBP", "¥": "JPY", "CHF": "CHF"}


class Language:
    """English, French, German and Spanish have grammar in the rules, beside what a pack says."""

    def __init__(self, source: Pack) -> None:
        self.code = source.code
        self.words = source.reading
        self.weekday_letters = source.about.weekday_letters
        self.locale = Locale.parse(source.about.locale)
        self.months: list[str] = [self.locale.months["format"]["wide"][at] for at in range(1, 13)]
        self.weekdays: list[str] = [self.locale.days["format"]["wide"][at] for at in range(7)]

    @cached_property
    def units(self) -> dict[str, Noun]:
        return {
            symbol.replace("_", " "): _noun(
                *(format_unit(n, unit, "long", locale=self.locale) for n in (1, 2))
            )
            for unit, symbols in _UNITS.items()
            for symbol in symbols.split()
            if symbol not in self.words.not_units
        }

    @cached_property
    def currencies(self) -> dict[str, Noun]:
        codes = _CURRENCY_SIGNS | {code: code for code in _CURRENCY_CODES}
        return {
            sign: _noun(*(get_currency_name(code, n, self.locale) for n in (1, 2)))
            for sign, code in codes.items()
        } | self.words.currencies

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
            gender = "feminine" if noun[0].split()[0] in self.words.feminine else "masculine"
            if has_rule_set(self.code, f"cardinal-{gender}"):
                figure = spelt(int(figure), self.code, f"cardinal-{gender}")
        return f"{figure} {noun[0 if is_one else 1]}"

    def of(self, noun: str) -> str:
        """As it follows "million" or a fraction."""
        if self.code == "fr" and re.match("[aeiou]|heure", noun):
            return f"d'{noun}"
        return self.words.of.format(noun)


def _noun(one: str, two: str) -> Noun:
    return " ".join(one.lstrip("1").split()), " ".join(two.lstrip("2").split())

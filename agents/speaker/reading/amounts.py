"""Prices and measures."""

import re
from functools import partial

from agents.speaker.reading.languages import Language
from agents.speaker.reading.rewrite import Rule, any_of, rule

_CODES = {"EUR": "€", "USD": "$", "US$": "$", "GBP": "£", "JPY": "¥"}
_MILLIONS = r"(?: (?P<scale>[mb]illions?|Millionen|millones)\b)?"
START = r"(?<![\w.,])"  # Of a number, rather than somewhere inside one.


def rules(language: Language) -> list[Rule]:
    # Three digits after a mark make thousands and fewer make a fraction, in any language.
    marks = ".," if language.code == "en" else "., "
    figure = rf"(?:\d{{1,3}}(?:[{marks}]\d{{3}}){{1,4}}|\d{{1,12}})(?:[.,](?:\d\d?|-))?(?!\d)"
    low = rf"(?:(?P<low>{figure}) ?[-\u2013] ?)?"
    signs = any_of([*language.currencies, *_CODES])
    names = any_of(several for _, several, _ in language.currencies.values())
    price = partial(_price, language)
    return [
        rule(rf"(?<!\d)(?P<unit>{signs}) ?{low}(?P<amount>{figure}){_MILLIONS}", price),
        rule(
            rf"{START}{low}(?P<amount>{figure}){_MILLIONS} ?(?P<unit>{signs}|{names})(?!\w)", price
        ),
        rule(
            rf"{START}(\d[\d.,]{{0,15}}) ?({any_of(language.units)})(?![\w'/])",
            lambda match: _count(match[1], *language.units[match[2]]),
        ),
        rule(
            rf"{START}\d{{1,3}}(?: \d{{3}}){{1,4}}(?!\d)",
            lambda match: match[0].replace(" ", "") if " " in marks else None,
        ),
    ]


def _price(language: Language, match: re.Match[str]) -> str:
    by_name = {words[1]: words for words in language.currencies.values()}
    words = (language.currencies | by_name)[_CODES.get(match["unit"], match["unit"])]
    if match["scale"]:
        of = "de " if language.code in ("fr", "es") else ""
        reading = f"{match['amount']} {match['scale']} {of}{words[1]}"
    else:
        reading = _money(match["amount"], *words)
    if not match["low"]:
        return reading
    low = match["low"] if match["low"].isdigit() else _money(match["low"], *words)
    return f"{low} {language.to} {reading}"


def _money(figure: str, one: str, several: str, hundredths: str) -> str:
    whole, *fraction = re.split(r"[.,](?=\d\d?$|-$)", figure)
    units = int(re.sub(r"\D", "", whole))
    cents = int("".join(fraction).strip("-").ljust(2, "0"))
    if not cents:
        return _count(str(units), one, several)
    return f"{_count(str(units), one, several)} {cents}" if units else f"{cents} {hundredths}"


def _count(figure: str, one: str, several: str) -> str:
    return one if figure == "1" else f"{figure} {several}"

"""Prices."""

import re
from decimal import Decimal
from functools import partial

from babel.numbers import get_decimal_symbol

from agents.speaker.reading.numerals import START
from agents.speaker.reading.rewrite import Rule, any_of, rule
from agents.speaker.reading.vocabulary import Language
from languages.entries import Noun

_CODES = {"EUR": "€", "USD": "$", "US$": "$", "GBP": "£", "JPY": "¥", "₹": "INR"}
_POWERS = {
    **dict.fromkeys(("k", "K", "Tsd."), 3),
    **dict.fromkeys(("m", "M", "mn", "Mio", "Mio."), 6),
    **dict.fromkeys(("b", "B", "bn", "Md", "Mds", "Mrd", "Mrd."), 9),
    **dict.fromkeys(("tn", "trn"), 12),
}


def rules(language: Language) -> list[Rule]:
    # Three digits after a mark make thousands and fewer make a fraction, in any language.
    marks = ".," if language.code == "en" else "., "
    figure = rf"(?:\d{{1,3}}(?:[{marks}]\d{{3}}){{1,4}}|\d{{1,12}})(?:[.,](?:\d\d?|-))?(?!\d)"
    low_scale = r"(?P<low_scale>[kKmM](?= ?[-\u2013] ?\d[\d.,]{0,9}[kKmMb]))?"
    low = rf"(?:(?P<low>{figure}){low_scale} ?[-\u2013] ?)?"
    powers = _POWERS | {name: power for power, noun in language.powers.items() for name in noun}
    scale = rf"(?: ?(?P<scale>{any_of(powers)})(?:(?![\w'\u2019&]|-[^\W\d])|(?=EUR|CHF)))?"
    nouns = {noun[1]: noun for noun in language.currencies.values()} | language.currencies
    nouns |= {code: nouns[sign] for code, sign in _CODES.items()}
    signs = any_of([*language.currencies, *_CODES])
    price = partial(_price, language, nouns, powers)
    rules = [
        rule(rf"(?<!\d)(?P<unit>{signs}) ?{low}(?P<amount>{figure}){scale}", price),
        rule(rf"{START}{low}(?P<amount>{figure}){scale} ?(?P<unit>{any_of(nouns)})(?!\w)", price),
    ]
    if cents := language.words.hundredths.get("€"):
        rules.append(rule(r"(?<=\d) ?(?:¢|ct\b)", lambda _: f" {cents}"))
    if language.code == "en":
        rules.append(rule(rf"{START}(\d\d?)p\b(?!\.m)", r"\1 pence"))
        rules.append(rule(r"(?:(?<=\d)|(?<=\d ))pp\b", " per person"))
    return rules


def _price(
    language: Language, nouns: dict[str, Noun], powers: dict[str, int], match: re.Match[str]
) -> str:
    noun, low = nouns[match["unit"]], match["low"]
    if match["scale"]:
        reading = _large(language, match["amount"], powers[match["scale"]], noun)
        low_power = powers[match["low_scale"] or match["scale"]]
        if low and low_power == 3 and language.code != "en":
            low = _thousands(low)
        elif match["low_scale"]:
            low = language.count(low, language.powers[low_power])
    else:
        reading = _money(language, match["amount"], noun)
        if low and not low.isdigit():
            low = _money(language, low, noun)
    return f"{low} {language.words.to} {reading}" if low else reading


def _large(language: Language, figure: str, power: int, noun: Noun) -> str:
    if power == 3 and language.code != "en":
        return f"{_thousands(figure)} {noun[1]}"
    return f"{language.count(figure, language.powers[power])} {language.of(noun[1])}"


def _thousands(figure: str) -> str:
    return str(int(Decimal("{}.{:02}".format(*_split(figure))) * 1000))


def _split(figure: str) -> tuple[int, int]:
    whole, *fraction = re.split(r"[.,](?=\d\d?$|-$)", figure)
    return int(re.sub(r"\D", "", whole)), int("".join(fraction).strip("-").ljust(2, "0"))


def _money(language: Language, figure: str, noun: Noun) -> str:
    units, cents = _split(figure)
    if not cents:
        return language.count(str(units), noun)
    if units:
        return language.words.price.format(amount=language.count(str(units), noun), cents=cents)
    sign = next(sign for sign, each in language.currencies.items() if each == noun)
    name = language.words.hundredths.get(sign) or language.words.hundredths.get("€")
    mark = get_decimal_symbol(language.locale)
    return f"{cents} {name}" if name else f"0{mark}{cents:02} {noun[1]}"

"""Writes a workbook's value as its number format shows it (ECMA-376, part 1, 18.8.31).

A workbook does not say how its reader writes decimals or months, so the kiosk's language does.
"""

import operator
import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction
from functools import lru_cache

from babel.dates import get_day_names, get_month_names
from babel.numbers import get_decimal_symbol, get_group_symbol

from languages.packs import pack

# Each computer shows these two in its own order of day and month.
_LOCAL_DATES = {"mm-dd-yy": "yyyy-mm-dd", "m/d/yy h:mm": "yyyy-mm-dd h:mm"}
_TOKEN = re.compile(
    r'"[^"]*"|[\\_*].|\[[^]]*]|general|am/pm|a/p|e[+-]0+|y+|m+|d+|h+|s+|.', re.IGNORECASE
)
_CONDITION = re.compile(r"\[([<>=]+)(-?[\d.]+)]")
_TESTS = {
    "<": operator.lt, "<=": operator.le, "=": operator.eq,
    "<>": operator.ne, ">=": operator.ge, ">": operator.gt,
}  # fmt: skip
_DIGITS = ("0", "#", "?")
_UNIT_S = {"h": 3600, "m": 60, "s": 1}

_Tokens = tuple[str, ...]


def shown_text(text: str, code: str) -> str:
    tokens = _sections(code)[-1]
    if "@" not in tokens:
        return text
    return "".join(text if token == "@" else _literal(token) for token in tokens)


def shown_number(value: float, code: str, language: str) -> str:
    tokens, sign = _section(value, code)
    number, words = abs(Decimal(f"{value:.15g}")), [token.lower() for token in tokens]
    if "general" in words or "@" in words:
        figure = _general(number).replace(".", _marks(pack(language).about.locale)[1])
        return sign + "".join(
            figure if word in ("general", "@") else _literal(token)
            for word, token in zip(words, tokens, strict=True)
        )
    if "/" in tokens and "?" in tokens:
        return sign + _fraction(number, tokens)
    number *= 100 ** tokens.count("%")
    for at, word in enumerate(words):
        if word.startswith(("e+", "e-")):
            power = number.adjusted() if number else 0
            figure = _figure(number.scaleb(-power), tokens[:at], language)
            return f"{sign}{figure}E{power:+0{len(word) - 1}}"
    return sign + _figure(number, tokens, language)


def shown_moment(moment: datetime, days: float, code: str, language: str) -> str:
    """`days` is the stored number, from which a duration such as [h]:mm is counted."""
    tokens = _sections(_LOCAL_DATES.get(code, code))[0]
    moment = (moment + timedelta(milliseconds=500)).replace(microsecond=0)
    words = [token.lower() for token in tokens]
    units = [(at, word.strip("[")[0]) for at, word in enumerate(words) if _is_unit(word)]
    hour = (moment.hour % 12 or 12) if {"am/pm", "a/p"} & {*words} else moment.hour
    shown = [_literal(token) for token in tokens]
    for index, (at, unit) in enumerate(units):
        word, size = words[at], len(words[at])
        before = units[index - 1][1] if index else ""
        after = units[index + 1][1] if index + 1 < len(units) else ""
        if word.startswith("["):
            shown[at] = f"{round(days * 86400) // _UNIT_S[unit]:0{size - 2}}"
        elif unit == "y":
            shown[at] = str(moment.year)[-2 if size < 3 else 0 :]
        elif unit in "md" and size > 2:
            names = (get_month_names if unit == "m" else get_day_names)("wide", locale=language)
            name = names[moment.month if unit == "m" else moment.weekday()]
            # French needs four letters to tell juin from juillet, so only English is shortened.
            shown[at] = name[:3] if size == 3 and language == "en" else name
        else:
            minute_or_month = moment.minute if before == "h" or after == "s" else moment.month
            figures = {"d": moment.day, "m": minute_or_month, "h": hour, "s": moment.second}
            shown[at] = f"{figures[unit]:0{min(size, 2)}}"
    half = "AM" if moment.hour < 12 else "PM"
    return "".join(
        half if word in ("am/pm", "a/p") else text for word, text in zip(words, shown, strict=True)
    )


@lru_cache(256)
def is_moment(code: str) -> bool:
    return any(_is_unit(token.lower()) for token in _sections(code)[0])


@lru_cache(256)
def _marks(locale: str) -> tuple[str, str]:
    """Of thousands, and of decimals."""
    return re.sub(r"\s", " ", get_group_symbol(locale)), get_decimal_symbol(locale)


def _is_unit(word: str) -> bool:
    return bool(re.fullmatch(r"y+|m+|d+|h+|s+|\[(h+|m+|s+)]", word))


@lru_cache(256)
def _sections(code: str) -> tuple[_Tokens, ...]:
    sections: list[_Tokens] = [()]
    for token in _TOKEN.findall(code or "General"):
        if token == ";":
            sections.append(())
        else:
            sections[-1] += (token,)
    return tuple(sections)


def _section(value: float, code: str) -> tuple[_Tokens, str]:
    """The part of the format that applies, and the sign that it does not write itself."""
    sections = [each for each in _sections(code)[:3] if "@" not in each] or [("General",)]
    sign = "-" if value < 0 else ""
    if _CONDITION.search(code):
        for tokens in sections:
            test = _CONDITION.search("".join(tokens))
            if not test or _TESTS[test[1]](value, float(test[2])):
                return tokens, "" if "-" in map(_literal, tokens) else sign
        return ("General",), sign
    if value < 0 and len(sections) > 1:
        return sections[1], ""
    return sections[2 if value == 0 and len(sections) > 2 else 0], sign


def _literal(token: str) -> str:
    if token.startswith("["):  # A currency, as in [$€-407], or else a colour or a condition.
        return token[2:-1].partition("-")[0] if token.startswith("[$") else ""
    if token.startswith(("_", "*")):  # Padding.
        return ""
    return token.strip('"') if token.startswith('"') else token.removeprefix("\\")


def _general(number: Decimal) -> str:
    digits = max(10, number.adjusted() + 1)
    return f"{Decimal(f'{number:.{digits}g}').normalize():f}"


def _figure(number: Decimal, tokens: _Tokens, language: str) -> str:
    shown = [_literal(token) for token in tokens]
    places = [at for at, token in enumerate(tokens) if token in _DIGITS]
    if not places:
        return "".join(shown)
    thousands, decimal = _marks(pack(language).about.locale)
    point = tokens.index(".") if "." in tokens[: places[-1]] else len(tokens)
    before, after = [at for at in places if at < point], [at for at in places if at > point]
    is_grouped = False
    for at, token in enumerate(tokens):
        if token == "," and at > places[0] and tokens[at - 1] in (*_DIGITS, ","):
            shown[at] = ""
            if before and at < before[-1]:
                is_grouped = True
            else:
                number /= 1000
    rounded = number.scaleb(len(after)).to_integral_value(ROUND_HALF_UP)
    whole, part = divmod(int(rounded), 10 ** len(after))
    digits = (str(whole) if whole else "").zfill(sum(tokens[at] == "0" for at in before))
    if is_grouped:
        digits = re.sub(r"(?<=\d)(?=(\d{3})+$)", thousands, digits)
    for at in reversed(before):  # From the right, so that 000-0000 keeps its dash in place.
        shown[at], digits = (digits, "") if at == before[0] else (digits[-1:], digits[:-1])
    decimals = f"{part:0{len(after)}}".rstrip("0")
    for index, at in enumerate(after):
        shown[at] = decimals[index : index + 1] or ("0" if tokens[at] == "0" else "")
    if after:
        shown[point] = digits + (decimal if shown[after[0]] else "")
    return "".join(shown)


def _fraction(number: Decimal, tokens: _Tokens) -> str:
    slash = tokens.index("/")
    figures = [at for at, token in enumerate(tokens) if token in _DIGITS or token.isdigit()]
    below = "".join(tokens[at] for at in figures if at > slash)
    if below.isdigit():
        denominator = int(below)
    else:
        denominator = Fraction(number).limit_denominator(10 ** len(below) - 1).denominator
    whole, part = 0, round(number * denominator)
    if " " in map(_literal, tokens[figures[0] : slash]):
        whole, part = divmod(part, denominator)
    text = f"{whole or ''} {part}/{denominator}".strip() if part else str(whole)
    return "".join(
        [*map(_literal, tokens[: figures[0]]), text, *map(_literal, tokens[figures[-1] + 1 :])]
    )

"""Fills a skill's typed parameters from the visitor's words, with no language model."""

import re
from datetime import date, time
from typing import Any, get_args

from agents.nlp.language.lexicon import Lexicon, holds, plain
from agents.nlp.language.quantities import read_day, read_time, with_digits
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


def _value(parameter: Parameter, skill: Skill, text: str, today: date, lexicon: Lexicon) -> Any:
    words = with_digits(plain(text), lexicon)
    if parameter.kind is Request:
        return None
    if parameter.kind is str:
        return text or None
    if parameter.kind is date:
        return read_day(text, today, lexicon)
    if parameter.kind is time:
        return read_time(text, lexicon)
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

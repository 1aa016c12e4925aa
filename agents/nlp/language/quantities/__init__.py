"""Reads the numbers, days and times that visitors say."""

import re
from datetime import date

from agents.nlp.language.lexicon import Lexicon
from agents.nlp.language.quantities.days import day_mentions, read_day
from agents.nlp.language.quantities.mentions import NotUnderstood
from agents.nlp.language.quantities.numbers import spoken, with_digits
from agents.nlp.language.quantities.times import read_time

__all__ = ["ANY_DAY", "NotUnderstood", "holds_quantity", "read_day", "read_time", "with_digits"]

ANY_DAY = date(2000, 1, 1)  # For finding out whether a day is named, and not which.


def holds_quantity(text: str, lexicon: Lexicon) -> bool:
    words = spoken(text, lexicon)
    return bool(re.search(r"\d\b", words) or day_mentions(words, ANY_DAY, lexicon))

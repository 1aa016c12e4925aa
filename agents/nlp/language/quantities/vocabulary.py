"""The words that surround numbers, days and times in each language. See quantities.toml."""

from functools import cache

import msgspec

from languages.entries import alternatives
from languages.packs import Pack, pack


class Vocabulary(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Texts are regular expressions over `spoken` words, unless a comment says otherwise."""

    # Replaced before numbers are read, such as to restore accents. A "|" keeps two numbers apart.
    spellings: dict[str, str]
    idioms: dict[str, str]  # Replaced after.
    ordinal: str  # The ending of a typed ordinal.
    dozen: str

    no: str  # Alone, it takes back what was just said.
    denial: str  # Rules out the day, time or count after it.
    lacking: str  # Rules out each thing of the list after it.
    filler: str  # May stand between a denial or a correction and its value.
    either: str
    also: str  # Joins the items of a list.
    plus: str  # Adds one thing to another in any way.
    having: str  # It ends a list of things that are ruled out.
    free: str  # Rules out the thing before it.
    up_to: str  # Between the two ends of a range.

    days: dict[str, int]  # Days from today.
    feasts: dict[str, tuple[int, int]]  # Month and day.
    easter: dict[str, int]  # Days from Easter Sunday.
    of: str  # Between a day, its month and its year.
    on_the: str  # Before a day of the month that stands alone.
    month_first: bool  # Whether some who speak the language write 3/8 for 8 March.
    next: str
    last: str
    next_week: str
    next_year: str
    within: str  # The "in" of "in two days".
    day: str
    week: str
    shifted: str  # Before a day, it means some other day.
    vague_day: str
    named_day: str  # Over the text as written: what can only be the name of a day.

    at: str  # Before an hour.
    near: str  # Before an hour, or a count.
    oclock: str
    period: str  # A length or a stretch of time, though it looks like a time of day.
    past: tuple[str, ...]  # With the placeholders HOUR and MINUTE.
    to: tuple[str, ...]
    fractions: dict[str, int]  # Plain words for minutes.
    am: str  # These two count only straight after an hour.
    pm: str
    morning: str
    evening: str
    night: str
    noon: str
    midnight: str
    vague_time: str

    one: str  # Counts as one before a singular noun.
    none: str
    me: str
    speaker: str  # The speaker, as one of a list of people.
    vague_count: str
    being: str  # What follows it describes somebody who may have been counted.
    plurals: str  # Those that do not end in s.
    ending: str  # Of a plural or an inflected word.
    measure: str  # The number before it is no count.
    units: dict[str, str]  # Each abbreviation's spellings.


def vocabulary(language: str) -> Vocabulary:
    return _vocabulary(pack(language))


@cache
def _vocabulary(source: Pack) -> Vocabulary:
    entries = source.entries("quantities")
    patterns = {name: alternatives(each) for name, each in entries.items() if isinstance(each, str)}
    return msgspec.convert(entries | patterns, Vocabulary)

"""What pack.toml and reading.toml may say. The English pack shows the keys of the other files."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta

Entries = dict[str, Any]
Noun = tuple[str, str]  # One of it, and several.

NEVER = "(?!)"
PIPER_VOICE = r"[a-z]{2,3}_[A-Z]{2}-\w+-(x_low|low|medium|high)"
# Tables of quantities.toml whose keys are the pack's own words, and what those stand for.
OPEN_TABLES: dict[str, Any] = {
    "spellings": str,
    "idioms": str,
    "days": int,
    "feasts": tuple[Annotated[int, Meta(ge=1, le=12)], Annotated[int, Meta(ge=1, le=31)]],
    "easter": int,
    "fractions": int,
    "units": str,
}


def alternatives(lines: str) -> str:
    """One pattern for an entry, each line of which is an alternative."""
    return f"(?:{'|'.join(filter(None, map(str.strip, lines.splitlines()))) or NEVER})"


class About(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    name: str  # Its own, for its button.
    locale: str  # CLDR's, for lists, dates and the marks in numbers.
    espeak: str  # The voice of espeak-ng by which the sounds of words are compared.
    voice: str = ""
    test_voice: str = ""  # The visitor's, in a spoken test.
    # Whisper's prompt for a sound too short or unclear to be a sentence.
    short_words: str = ""
    # After the terms, it tells Whisper that the list is over. Only English is heard better for it.
    opening: str = ""
    capitalises_nouns: bool = False
    currency_first: bool = False
    twelve_hours: bool = False
    weekday_letters: Annotated[tuple[Annotated[int, Meta(ge=2)], ...], Meta(min_length=1)] = (3,)


class Reading(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The words for figures and signs that CLDR does not hold."""

    to: str  # In a range.
    minus: str
    # A sign that has no word is left for the voice to name.
    per: str = "/"
    by: str = "x"  # In a size.
    times: str = "x"
    out_of: str = "/"
    plus: str = "+"  # After a figure.
    about: str = "~"
    number: str = "#"  # For "No. 5" and "#5".
    signs: dict[str, str] = {}  # In addresses of web sites and mail.
    after_per: dict[str, str] = {}
    titles: dict[str, str] = {}  # Their dot never ends a sentence.
    abbreviations: dict[str, str] = {}  # Theirs may.

    currencies: dict[str, Noun] = {}  # CLDR has only the full names, such as "British pound".
    hundredths: dict[str, str] = {}  # Those of the euro serve for the rest.
    price: str = "{amount} {cents}"
    feminine: tuple[str, ...] = ()  # Of the units and currencies, in the singular.
    not_units: tuple[str, ...] = ("mi",)  # Symbols that are words.
    of: str = "{}"  # A noun after "million" or a fraction.

    half: tuple[str, str] | None = None  # Masculine and feminine.
    fractions: dict[str, str] = {}
    and_: str = msgspec.field(name="and", default="+")  # Between a whole number and a fraction.
    ordinals: dict[str, str] = {}  # A pattern for the ending, and CLDR's rule set.

    hour: str = "{}"
    hours: dict[str, str] = {}  # Those that are said otherwise.
    time: str = "{hour} {minute}"
    time_cues: str = ""  # A pattern of the words after which 16.30 is a time.
    oclock: str = ""  # A pattern of the words before which it is one.
    after_time: str = ""  # A pattern of what is written after 16:30, and not said.
    date: str = "{day} {month}"
    date_with_year: str = "{date} {year}"
    first_day: str = ""  # Of a month, if it is not said as a number.

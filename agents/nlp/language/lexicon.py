"""The few words of each language that the agent must know by heart. See lexicon.toml."""

import re
import unicodedata
from functools import cache

import msgspec
from babel.dates import get_day_names, get_month_names

from languages.entries import NEVER, alternatives
from languages.packs import Pack, pack


class Lexicon(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Each text is a regular expression over `plain` words."""

    language: str
    yes: str
    no: str
    stop: str
    assent: str  # A yes to a question, and otherwise only a sign of listening.
    murmur: str  # Never an answer.
    courtesy: str  # Adds nothing to the words around it.
    greeting: str
    goodbye: str
    negation: str  # Denies what follows it. "Can't" does not: it tells of a difficulty.
    refusal: str  # Says that something is not wanted.
    puzzled: str  # A negation that asks for something.
    contrast: str  # Begins what is wanted instead, or what is not.
    determiner: str  # Stands before the name of a thing.
    possessive: str  # The determiners "my" and "our".
    alarm: str  # A sign of an emergency, whatever the kiosk is about.
    grave_negation: str  # A negation that is one too.
    correction: str  # What follows it replaces something said before it.
    cancel: str  # Gives up a request that is being filled in.
    name: str  # In a parameter's name, it shows that a person's name is wanted.
    my_name_is: str
    it_is: str  # Leads in to an answer.
    wrong: str
    again: str
    slower: str
    deictic: str
    choosing: str  # What may surround a number or a name that picks an option.
    numbers: tuple[str, ...]  # From one.
    tens: tuple[str, ...]  # From thirty.
    ordinals: tuple[str, ...]  # From first.
    last: str
    left: str
    middle: str
    right: str
    joiner: str  # May stand between two requests.
    pairing: str  # After it, a joiner joins two things: "between A and B".
    adding: str  # In a joiner, it announces another request.
    opener: str  # Begins a request.
    asking: str  # Begins a question.
    leaning: str  # Marks a clause that may only give background, or refer to the one beside it.
    follow_up: str  # Begins a request that leans on the one before.
    dangling: str  # An ending that no finished request has.
    doubtful: str  # An ending that few have.
    indirect: str  # An indirect question, which is whole though it ends on its verb.
    function_words: str
    light: str  # Has a meaning, but does not change what a question is about.
    weekdays: tuple[str, ...]  # From Monday.
    months: tuple[str, ...]
    common_names: str  # Capitalised, but known to any recogniser.
    noon: str
    pointing_back: str  # To the sentence before. It is matched in lower case, with accents.


def lexicon(language: str) -> Lexicon:
    return _lexicon(pack(language))


@cache
def _lexicon(source: Pack) -> Lexicon:
    entries = source.entries("lexicon")
    for key, names in (("weekdays", get_day_names), ("months", get_month_names)):
        usual = sorted(names("wide", locale=source.code).items())
        entries[key] = entries[key] or [plain(name) for _, name in usual]
    entries["numbers"] = entries["numbers"] or [NEVER]
    patterns = {name: _grouped(entry) for name, entry in entries.items()}
    return msgspec.convert(patterns | {"language": source.code}, Lexicon)


def _grouped(entry: str | list[str]) -> str | list[str]:
    return list(map(_pattern, entry)) if isinstance(entry, list) else _pattern(entry)


def _pattern(lines: str) -> str:
    """With no capturing group, which `re.split` and `re.findall` would return."""
    return re.sub(r"\((?!\?)", "(?:", alternatives(lines))


def plain(text: str) -> str:
    """Lower-case words with no accents or punctuation, but for what is inside a number."""
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    return " ".join(re.findall(r"\d+(?:[:.,]\d+)*|[^\W\d_]+", bare))


def says(pattern: str, words: str) -> bool:
    return re.fullmatch(pattern, words) is not None


def starts(pattern: str, words: str) -> bool:
    return re.match(rf"{pattern}\b", words) is not None


def holds(pattern: str, words: str) -> bool:
    return re.search(rf"\b{pattern}\b", words) is not None


def ends(pattern: str, words: str) -> bool:
    return re.search(rf"\b{pattern}$", words) is not None


def without(pattern: str, words: str) -> str:
    return " ".join(re.sub(rf"\b{pattern}\b", " ", words).split())


def content_words(words: str, lexicon: Lexicon) -> str:
    return without(lexicon.function_words, words)

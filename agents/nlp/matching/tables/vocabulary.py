"""The words of each language that tables are headed and asked with. See tables.toml."""

import re
from collections.abc import Sequence
from copy import copy
from functools import cache

from babel.dates import get_day_names, get_month_names
from babel.lists import format_list

from agents.nlp.language.lexicon import lexicon, plain
from languages.entries import NEVER, alternatives
from languages.packs import Pack, pack


class Vocabulary:
    """languages/en/tables.toml says what each entry is for."""

    def __init__(self, source: Pack) -> None:
        entries = source.entries("tables")
        self.language = language = source.code
        self.about = source.about
        self.lexicon = lexicon(language)
        self.said: dict[str, str] = entries["said"]
        self._glossary: dict[str, str] = entries["glossary"]
        self.asks = {kind: _pattern(text) for kind, text in entries["asks"].items()}
        self.cue_words = set(re.findall(r"\w{3,}", " ".join(entries["asks"].values())))
        self.heads = {kind: _pattern(text) for kind, text in entries["heads"].items()}
        self._words = {name: _pattern(text) for name, text in entries["words"].items()}
        self._function = _pattern(self.lexicon.function_words)
        self.weekdays = _weekdays(source)
        self.months: dict[str, int] = {}
        for at, name in get_month_names("wide", locale=language).items():
            whole, usual = plain(name), plain(get_month_names("abbreviated", locale=language)[at])
            self.months |= dict.fromkeys((whole, whole[:4], usual), at)

    def means(self, name: str, words: str) -> bool:
        return self._words[name].fullmatch(words) is not None

    def holds(self, name: str, words: str) -> bool:
        return self._words[name].search(words) is not None

    def without(self, name: str, words: str) -> str:
        return " ".join(self._words[name].sub(" ", words).split())

    def is_function(self, word: str) -> bool:
        return self._function.fullmatch(word) is not None

    def is_filler(self, word: str) -> bool:
        return self.is_function(word) or self.means("filler", word)

    def is_common(self, word: str) -> bool:
        """Whether it may be there for another reason than to name a row."""
        return self.is_filler(word) or self.is_cue(word)

    def is_cue(self, word: str) -> bool:
        return any(each.fullmatch(word) for each in self.asks.values())

    def listed(self, items: Sequence[str]) -> str:
        return format_list(items, locale=self.about.locale)

    def term(self, text: str) -> str:
        """The key of the glossary's entry that has these very words, if any."""
        said = plain(text)
        return next((key for key in self._glossary if said in map(plain, self.forms(key))), "")

    def forms(self, term: str) -> list[str]:
        entry = self._glossary.get(term, NEVER)
        return [] if entry == NEVER else [each.strip() for each in entry.split("|") if plain(each)]

    def with_titles(self, other: "Vocabulary") -> "Vocabulary":
        """The "Mrs" of a name is a title in whatever language it is asked for."""
        both = copy(self)
        both._words = self._words | {
            name: re.compile(f"{self._words[name].pattern}|{other._words[name].pattern}")
            for name in ("title", "doctor", "woman")
        }
        return both


def vocabulary(language: str) -> Vocabulary:
    return _vocabulary(pack(language))


_vocabulary = cache(Vocabulary)


def _weekdays(source: Pack) -> dict[str, int]:
    """Whole, plural, and cut short where no other day begins the same."""
    days = {plain(name): at for at, name in get_day_names("wide", locale=source.code).items()}
    found: dict[str, int] = {}
    for whole, at in days.items():
        cuts = (whole[:size] for size in range(min(source.about.weekday_letters), 6))
        short = (cut for cut in cuts if sum(day.startswith(cut) for day in days) == 1)
        found |= dict.fromkeys((whole, f"{whole}s", *short), at)
    return found


def singular(word: str) -> str:
    """The same for a word and its regular plural, though it may be neither."""
    if word == "children":
        return "child"
    return re.sub(r"(?<=\w{3})(?:ies|es|(?<!s)s|e|y)$", "", word) if word.isalpha() else word


def keys(text: str) -> set[str]:
    return {singular(word) for word in plain(text).split()}


def sentence(text: str) -> str:
    text = " ".join(text.split())
    return text[:1].upper() + text[1:] + ("" if text[-1:] in ".!?" else ".")


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(rf"\b{alternatives(text)}\b")

"""The words of each language that tables are headed and asked with. They are in words/."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from babel.dates import get_day_names, get_month_names
from babel.lists import format_list

from agents.nlp.language.lexicon import lexicon, plain


class Vocabulary:
    """words/en.toml says what each entry is for."""

    def __init__(self, language: str) -> None:
        file = Path(__file__).with_name("words") / f"{language}.toml"
        entries = tomllib.loads(file.read_text("utf-8"))
        self.language = language
        self.lexicon = lexicon(language)
        self.said: dict[str, str] = entries["said"]
        self.asks = {kind: _pattern(text) for kind, text in entries["asks"].items()}
        self.cue_words = set(re.findall(r"\w{3,}", " ".join(entries["asks"].values())))
        self.heads = {kind: _pattern(text) for kind, text in entries["heads"].items()}
        self._words = {name: _pattern(text) for name, text in entries["words"].items()}
        self._function = _pattern(self.lexicon.function_words)
        self.weekdays: dict[str, int] = {}
        self.months: dict[str, int] = {}
        for at, name in get_day_names("wide", locale=language).items():
            whole = plain(name)
            short = (whole[:size] for size in range(2 if language == "de" else 3, 6))
            self.weekdays |= dict.fromkeys((whole, f"{whole}s", *short), at)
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
        return format_list(items, locale="en_GB" if self.language == "en" else self.language)


@cache
def vocabulary(language: str) -> Vocabulary:
    return Vocabulary(language)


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
    return re.compile(rf"\b(?:{'|'.join(text.strip().splitlines())})\b")

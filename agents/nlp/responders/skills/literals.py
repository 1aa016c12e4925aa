"""Finds the values of a skill's `Literal` parameters in a sentence.

`spelled` proposes scored spans, `chosen` gives each word to one of them, and `standing` applies
the sentence's denials and corrections. Another way of matching only has to propose more spans.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import Any, get_args

from agents.nlp.language.lexicon import Lexicon, holds, plain, says
from agents.nlp.language.quantities.mentions import NotUnderstood, corrects, ends_phrase, is_after
from agents.nlp.language.quantities.numbers import spoken
from agents.nlp.language.quantities.vocabulary import Vocabulary, vocabulary
from agents.nlp.responders.skills.declaration import Parameter

_INFLECTED = 0.9  # The score of a plural for a singular, or the reverse.
_MIN_STEM_LETTERS = 3


@dataclass(frozen=True)
class Candidate:
    start: int  # These two are places in the `spoken` words.
    end: int
    parameter: Parameter
    value: Any
    score: float  # 1 for the value's own spelling.


def spelled(words: str, parameter: Parameter, lexicon: Lexicon) -> list[Candidate]:
    """Each run of words that spells a value, whatever its plurals, spaces and abbreviations."""
    known = vocabulary(lexicon.language)
    index, longest = _index(get_args(parameter.kind), parameter.spellings, lexicon)
    tokens = list(re.finditer(r"\S+", words))
    forms = [_forms(token[0], known) for token in tokens]
    found = []
    for first, token in enumerate(tokens):
        for last in range(first, min(first + longest + 1, len(tokens))):
            for key, score in _keys(forms[first : last + 1]).items():
                for value, fit in index.get(key, {}).items():
                    span = token.start(), tokens[last].end()
                    found.append(Candidate(*span, parameter, value, score * fit))
    return [each for each in found if _is_meant(each, words, lexicon)]


def _is_meant(candidate: Candidate, words: str, lexicon: Lexicon) -> bool:
    """The values "A" and 2 are not in "a room for 2 adults"."""
    said = words[candidate.start : candidate.end]
    if said.isdigit():
        return ends_phrase(words, candidate.end, lexicon) or _is_named(candidate, words)
    if says(lexicon.function_words, said):
        return candidate.end == len(words) or _is_named(candidate, words)
    return True


def _is_named(candidate: Candidate, words: str) -> bool:
    """Whether the parameter's name, or one of its `Words`, stands beside the value."""
    names = [
        plain(name)
        for name in candidate.parameter.words
        or (candidate.parameter.name, *candidate.parameter.names)
    ]
    before, after = f" {words[: candidate.start]}", f"{words[candidate.end :]} "
    if candidate.parameter.words:  # In "from Leeds to York", "to" is not Leeds's.
        after = ""
    return any(before.endswith(f" {name} ") or after.startswith(f" {name} ") for name in names)


@lru_cache(maxsize=256)
def _index(
    values: tuple[Any, ...], spellings: tuple[tuple[str, Any], ...], lexicon: Lexicon
) -> tuple[dict[str, dict[Any, float]], int]:
    """By key, the values that it spells and how well; and the most words that a value has."""
    known = vocabulary(lexicon.language)
    index: dict[str, dict[Any, float]] = defaultdict(dict)
    longest = 0
    for text, value in (*((str(each), each) for each in values), *spellings):
        tokens = spoken(text, lexicon).split()
        longest = max(longest, len(tokens))
        for run in (tokens, [token for token in tokens if token != ","]):
            for key, score in _keys([_forms(token, known) for token in run]).items():
                index[key][value] = score
    return dict(index), longest


def _forms(word: str, known: Vocabulary) -> list[str]:
    """The word, and then what its singular could be."""
    if word[-1].isdigit():
        return [f"<{word}>"]  # So that "1 2" does not spell "12".
    for unit, spellings in known.units.items():
        if says(spellings, word):
            return [unit]
    stems = [word[:-size] for size in (1, 2) if says(known.ending, word[-size:])]
    stems += [f"{word[:-3]}y"] if word.endswith("ies") else []
    return [word, *(stem for stem in stems if len(stem) >= _MIN_STEM_LETTERS)]


def _keys(forms: Sequence[list[str]]) -> dict[str, float]:
    said = [each[0] for each in forms]
    keys = {
        "".join([*said[:at], stem, *said[at + 1 :]]): _INFLECTED
        for at, each in enumerate(forms)
        for stem in each[1:]
    }
    return keys | {"".join(said): 1.0}


def chosen(candidates: Iterable[Candidate], words: str) -> list[Candidate]:
    """Longest first, then best first, each word used once. In the order of the sentence."""

    def rank(each: Candidate) -> tuple[int, float, int]:
        return each.start - each.end, -each.score, each.start

    used: set[int] = set()
    taken: list[Candidate] = []
    ties = []
    for _, group in groupby(sorted(candidates, key=rank), key=rank):
        equals = list(group)
        places = range(equals[0].start, equals[0].end)
        if used.isdisjoint(places):
            used.update(places)
            equals = [each for each in equals if _is_named(each, words)] or equals
            if len({each.parameter.name for each in equals}) == 1:
                taken.append(equals[0])
            else:
                ties.append(equals)
    filled = {each.parameter.name for each in taken}
    for equals in ties:
        left = [each for each in equals if each.parameter.name not in filled]
        if len({each.parameter.name for each in left}) != 1:
            raise NotUnderstood("which_one")
        taken.append(left[0])
    return sorted(taken, key=lambda each: each.start)


def standing(taken: Sequence[Candidate], words: str, lexicon: Lexicon) -> dict[str, list[Any]]:
    """By parameter, the values that are neither denied nor replaced. It may be none, or rivals."""
    known = vocabulary(lexicon.language)
    values: dict[str, list[Any]] = {}
    ends: dict[str, int] = {}
    is_denied, is_listing, end = False, False, 0
    for each in taken:
        name, gap = each.parameter.name, words[end : each.start]
        kept = values.setdefault(name, [])
        joiner = f"(?:{known.either}|{known.plus})" if is_listing else known.either
        goes_on = is_denied and says(rf"(?: {joiner})?(?: {known.filler})* ", gap)
        goes_on = goes_on and holds(joiner, gap) and not holds(known.having, gap)
        lacks = is_after(known.lacking, words, each.start, lexicon)
        is_listing = lacks or (goes_on and is_listing)
        is_denied = goes_on or lacks or is_after(lexicon.negation, words, each.start, lexicon)
        is_denied = is_denied or bool(re.compile(rf" {known.free}\b").match(words, each.end))
        if is_denied:
            # With no pause to tell, "large no small" could deny or correct.
            is_unclear = ends.get(name) == end and is_after(known.no, words, each.start, lexicon)
            if each.value in kept:
                kept.remove(each.value)
            elif is_unclear and kept and not holds(known.plus, gap):
                kept.append(each.value)
        elif corrects(words[ends.get(name, 0) : each.start], lexicon):
            kept[:] = [each.value]
        elif not any(_is_part(each.value, other) for other in kept):
            kept[:] = [*(other for other in kept if not _is_part(other, each.value)), each.value]
        ends[name] = end = each.end
    return values


def _is_part(value: Any, other: Any) -> bool:
    """In "milk, soy milk" one wish is said twice, the second time more exactly."""
    return value == other or f" {plain(str(value))} " in f" {plain(str(other))} "

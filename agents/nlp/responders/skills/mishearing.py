"""Finds a skill's `Literal` values in speech by their sound, and notices one that was lost."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, get_args, get_origin

from agents.nlp.language.lexicon import Lexicon, says
from agents.nlp.language.quantities.numbers import spoken
from agents.nlp.language.quantities.vocabulary import vocabulary
from agents.nlp.language.sounds import SoundIndex, phonemes, similarity
from agents.nlp.responders.skills import literals
from agents.nlp.responders.skills.declaration import Parameter, Skill

_SAME = 0.68  # The similarity in sound at which words are taken for a value,
_SAME_IF_SHORT, _SHORT_PHONEMES = 0.85, 5  # which a short one reaches more easily by chance.
_ALIKE, _ALIKE_IF_SHORT = 0.6, 0.74  # From here the value is asked about.
_LEAD = 0.05  # Over another value, without which it is asked about too.
_LEAST_REST, _REST_SHARE = 0.3, 0.25
_MOST_WORDS = 60


@dataclass(frozen=True)
class Hearing:
    """A request, as one skill would take it."""

    text: str  # With each value spelt as the skill has it.
    values: int = 0
    is_guess: bool = False  # A value is in doubt.
    is_broken: bool = False  # A piece of a value was heard, and the rest was not.
    trails: bool = False  # After the first value, words that it cannot place might be another.
    is_strange: bool = False  # Somewhere there are such words.
    explained: float = 0.0  # The share of the words that are values, or in the skill's examples.


@dataclass(frozen=True)
class _Menu:
    listed: tuple[Parameter, ...]
    sounds: SoundIndex
    values: dict[str, str]  # By their `spoken` words.
    longest: int
    pieces: frozenset[str]  # The words of the values.
    frame: frozenset[str]  # The words that stand around the values in the examples.
    links: frozenset[str]  # Those that lead from one value to the next, such as "with".


@dataclass(frozen=True)
class _Span:
    first: int
    end: int
    value: str
    score: float
    is_sure: bool = True


def listed_parameters(skill: Skill) -> tuple[Parameter, ...]:
    return tuple(each for each in skill.parameters if get_origin(each.kind) is Literal)


def hear(text: str, skill: Skill, lexicon: Lexicon) -> Hearing:
    menu = _menu(listed_parameters(skill), (*skill.examples, *skill.keywords), lexicon)
    words = spoken(text, lexicon).split()
    if not words or len(words) > _MOST_WORDS:
        return Hearing(text)
    spelt = _longest(list(_spelt(words, menu.listed, lexicon)))
    loose = set(range(len(words))) - _places(spelt)
    odd = {at for at in loose if words[at] not in menu.frame and not _is_slight(words[at], lexicon)}
    heard = _longest(list(_sounded(words, odd, spelt, menu, lexicon)), by_score=True)
    spans = [*heard, *(each for each in spelt if _places([each]).isdisjoint(_places(heard)))]
    left, places = odd - _places(heard), _places(spans) or {len(words)}
    ending = words[max(places) + 1 :]
    mended = list(words)
    for each in sorted(heard, key=lambda each: -each.first):
        mended[each.first : each.end] = [menu.values[each.value]]
    said = [word for at, word in enumerate(words) if word != "," and at not in _places(spans)]
    return Hearing(
        _as_written(mended, text, lexicon) if heard else text,
        len(spans),
        is_guess=not all(each.is_sure for each in heard),
        is_broken=not menu.pieces.isdisjoint(words[at] for at in left),
        trails=any(at > min(places) for at in left) or not menu.links.isdisjoint(ending),
        is_strange=bool(left),
        explained=1
        - sum(word not in menu.frame for word in said) / (len(words) - words.count(",")),
    )


@lru_cache(maxsize=256)
def _menu(listed: tuple[Parameter, ...], examples: tuple[str, ...], lexicon: Lexicon) -> _Menu:
    texts = [value for each in listed for value in get_args(each.kind) if isinstance(value, str)]
    values = {spoken(value, lexicon): value for value in texts}
    frame = {word for each in listed for word in spoken(" ".join(each.words), lexicon).split()}
    links: set[str] = set()
    for example in examples:
        words = spoken(example, lexicon).split()
        taken = _places(list(_spelt(words, listed, lexicon)))
        frame |= {word for at, word in enumerate(words) if at not in taken}
        links |= {words[at + 1] for at in taken if at + 1 not in taken and at + 2 in taken} - {","}
    return _Menu(
        listed,
        SoundIndex(values, lexicon.language),
        values,
        max((len(value.split()) for value in values), default=0),
        frozenset(word for value in values for word in value.split() if word.isalpha()),
        frozenset(frame),
        frozenset(links),
    )


def _as_written(words: list[str], text: str, lexicon: Lexicon) -> str:
    """It may be said back to the visitor, so "i d" becomes "I'd" again."""
    line = f" {' '.join(words)} "
    for written in re.findall(r"[^\W\d]+['\u2019][^\W\d]+", text):
        line = line.replace(f" {spoken(written, lexicon)} ", f" {written} ")
    return line.strip().replace(" ,", ",")


def _is_slight(word: str, lexicon: Lexicon) -> bool:
    small = (lexicon.function_words, lexicon.courtesy, lexicon.negation, lexicon.murmur, ",")
    return any(says(pattern, word) for pattern in (*small, lexicon.greeting, lexicon.correction))


def _spelt(words: list[str], listed: tuple[Parameter, ...], lexicon: Lexicon) -> Iterator[_Span]:
    text = " ".join(words)
    for parameter in listed:
        for each in literals.spelled(text, parameter, lexicon):
            first, last = text.count(" ", 0, each.start), text.count(" ", 0, each.end)
            yield _Span(first, last + 1, str(each.value), each.score)


def _sounded(
    words: list[str], odd: set[int], spelt: list[_Span], menu: _Menu, lexicon: Lexicon
) -> Iterator[_Span]:
    """Each run with an odd word in it that sounds like a value. It may take in a shorter value."""
    for first in range(len(words)):
        for end in range(first + 1, min(first + menu.longest + 1, len(words)) + 1):
            places, run = set(range(first, end)), [word for word in words[first:end] if word != ","]
            inside = [each for each in spelt if places & _places([each])]
            if not places & odd or "," in (words[first], words[end - 1]):
                continue
            if not _places(inside) <= places or any(says(lexicon.negation, word) for word in run):
                continue
            alike = _alike(run, menu, lexicon)
            if not alike:
                continue
            (value, score), rival = alike[0], alike[1][1] if alike[1:] else 0
            if any(spoken(each.value, lexicon) == value for each in inside):
                continue  # The odd word only stands beside it.
            if len(_places(inside)) > 1 and _swallows(inside, value, lexicon):
                continue  # A longer value that was heard whole is likelier than its rival.
            is_short = len(phonemes(value, lexicon.language)) <= _SHORT_PHONEMES
            has_numbers = all(word in value.split() for word in run if word[0].isdigit())
            is_sure = score >= (_SAME_IF_SHORT if is_short else _SAME) and score - rival >= _LEAD
            if is_sure or not is_short or score >= _ALIKE_IF_SHORT:
                yield _Span(first, end, value, score, is_sure and has_numbers)


def _swallows(inside: list[_Span], value: str, lexicon: Lexicon) -> bool:
    return any(f" {spoken(each.value, lexicon)} " not in f" {value} " for each in inside)


def _alike(run: list[str], menu: _Menu, lexicon: Lexicon) -> list[tuple[str, float]]:
    """Words that it shares with a value would make any rest seem close, so that is judged too."""
    scored = []
    for value, score in menu.sounds.like(" ".join(run), _ALIKE):
        if _differs_by_fillers(run, value.split(), lexicon):
            scored.append((value, 1.0))
            continue
        heard = " ".join(word for word in run if word not in value.split())
        meant = " ".join(word for word in value.split() if word not in run)
        rest = similarity(heard, meant, lexicon.language)
        if rest >= _LEAST_REST:
            scored.append((value, (1 - _REST_SHARE) * score + _REST_SHARE * rest))
    return sorted(scored, key=lambda each: -each[1])


def _differs_by_fillers(run: list[str], value: list[str], lexicon: Lexicon) -> bool:
    """Whether the value only lost a word such as "a", or gained one inside it."""
    filler = vocabulary(lexicon.language).filler
    heard, meant = ([word for word in each if not says(filler, word)] for each in (run, value))
    has_gained = set(value) <= set(run) and (run[0], run[-1]) == (value[0], value[-1])
    return len(heard) > 1 and heard == meant and (has_gained or set(run) <= set(value))


def _longest(spans: list[_Span], *, by_score: bool = False) -> list[_Span]:
    """Each word is used once."""
    taken: list[_Span] = []
    for each in sorted(spans, key=lambda each: (-each.score * by_score, each.first - each.end)):
        if _places([each]).isdisjoint(_places(taken)):
            taken.append(each)
    return taken


def _places(spans: list[_Span]) -> set[int]:
    return {at for each in spans for at in range(each.first, each.end)}

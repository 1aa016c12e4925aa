"""Finds the values of a skill's `int` and `float` parameters in a sentence."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from agents.nlp.language.lexicon import Lexicon, holds, says
from agents.nlp.language.quantities.mentions import (
    Mention,
    NotUnderstood,
    afterthought,
    corrects,
    is_after,
    masked,
    only_corrects,
    settled,
)
from agents.nlp.language.quantities.numbers import number, spoken
from agents.nlp.language.quantities.vocabulary import vocabulary
from agents.nlp.responders.skills.declaration import Parameter

_REACH_CHARS = 80  # How far before its noun a count is looked for.
_FIGURES = r"(?<!\S)-?\d[\d.,:/-]*(?!\S)"  # Also "2-3" and "1/2", which are no numbers.


@dataclass(frozen=True)
class _Count:
    start: int
    end: int
    parameter: Parameter
    noun: int  # Which of the parameter's words.
    value: float | None  # None if the noun came with no count.


def counts(
    words: str,
    others: Sequence[Mention[object]],
    parameters: tuple[Parameter, ...],
    lexicon: Lexicon,
    *,
    reads_all: bool,
) -> dict[str, float]:
    """Raises NotUnderstood rather than leave out something that was counted.

    `others` are days and times, whose numbers are not spare. `reads_all` is for a skill that gets
    the words too, and so may have a use for a spare number.
    """
    said = _said(words, parameters, lexicon)
    counted = _with_afterthoughts([each for each in said if each.value is not None], words, lexicon)
    spans = [Mention[object](each.start, each.end, None) for each in (*said, *counted)]
    spare = [
        Mention(*found.span(), number(found[0]))
        for found in re.finditer(_FIGURES, masked(words, [*spans, *others]))
    ]
    found: dict[str, float] = {}
    if counted:
        for each in _standing(counted, words, lexicon):
            found[each.parameter.name] = found.get(each.parameter.name, 0) + (each.value or 0)
        is_group = len(parameters) > 1 and not reads_all
        _check_spare(spare, counted, sum(found.values()), is_group, words, lexicon)
        if not found or (is_group and _leaves_out(said, masked(words, spans), lexicon)):
            raise NotUnderstood("how_many")
    elif len(parameters) == 1 and not parameters[0].words:
        value = settled(words, spare, "how_many", lexicon)
        found = {} if value is None else {parameters[0].name: value}
    kinds = {parameter.name: parameter.kind for parameter in parameters}
    if any(kinds[name] is int and value % 1 for name, value in found.items()):
        raise NotUnderstood("how_many")
    return {name: kinds[name](value) for name, value in found.items()}


@lru_cache(maxsize=256)
def _nouns(
    parameters: tuple[Parameter, ...], lexicon: Lexicon
) -> tuple[re.Pattern[str], dict[str, tuple[Parameter, int]]]:
    known = vocabulary(lexicon.language)
    owners: dict[str, tuple[Parameter, int]] = {}
    for parameter in parameters:
        for at, word in enumerate(parameter.words or (parameter.name,)):
            noun = spoken(word, lexicon)
            singulars = [noun.removesuffix("s"), re.sub("ies$", "y", noun)]
            for form in (noun, *singulars, re.sub("(?<![aeiou])y$", "ies", noun)):
                owners.setdefault(form, (parameter, at))
    nouns = "|".join(map(re.escape, sorted(owners, key=len, reverse=True)))
    return re.compile(rf"(?<!\S)({nouns}){known.ending}?(?!\S)"), owners


def _said(words: str, parameters: tuple[Parameter, ...], lexicon: Lexicon) -> list[_Count]:
    known = vocabulary(lexicon.language)
    nouns, owners = _nouns(parameters, lexicon)
    small = (lexicon.function_words, lexicon.correction, known.plus, known.no, known.vague_count)
    adjective = rf"(?:(?!(?:{'|'.join(small)})\b)[^\W\d]+ |\d+ {known.measure} )"
    counter = re.compile(
        rf"(?:(?P<figure>{_FIGURES})"
        rf"|\b(?:(?P<vague>{known.vague_count})|(?P<none>{known.none})|{known.one})) "
        rf"{adjective}{{0,2}}$"
    )
    said: list[_Count] = []
    for noun in nouns.finditer(words):
        parameter, at = owners[noun[1]]
        if says(known.me, noun[0]):
            continue
        after = said[-1].end if said else 0
        if said and after + 1 == noun.start() and said[-1].value is not None:
            # "Two adult students" are not four people, and are not clearly either kind.
            is_same = said[-1].parameter == parameter
            said[-1] = replace(said[-1], end=noun.end())
            if is_same or holds(known.plurals, noun[0]):
                continue
            raise NotUnderstood("how_many")
        before = counter.search(words, max(after, noun.start() - _REACH_CHARS), noun.start())
        if before and before["vague"]:
            raise NotUnderstood("how_many")
        value: float | None = None
        if before and before["figure"]:
            if (value := number(before["figure"])) is None:
                raise NotUnderstood("how_many")
        elif before and before["none"]:
            value = 0
        elif before and not _is_plural(noun[0], noun[1], lexicon):
            value = None if _labels_a_figure(words, noun.end(), parameter, lexicon) else 1
        start = before.start() if before else noun.start()
        said.append(_Count(start, noun.end(), parameter, at, value))
    for word, (parameter, at) in owners.items():
        if says(known.me, word):
            speakers = re.finditer(rf"\b{known.speaker}\b", words)
            said += [_Count(*found.span(), parameter, at, 1) for found in speakers][:1]
            break
    return sorted(said, key=lambda each: each.start)


def _labels_a_figure(words: str, end: int, parameter: Parameter, lexicon: Lexicon) -> bool:
    """In "my number is 12" nothing is counted, but in "my child is 12" one of `children` is."""
    is_count = parameter.words or _is_plural(parameter.name, parameter.name, lexicon)
    return not is_count and bool(re.compile(rf" (?:\S+ )?{_FIGURES}").match(words, end))


def _is_plural(said: str, noun: str, lexicon: Lexicon) -> bool:
    if holds(vocabulary(lexicon.language).plurals, said):
        return True
    return said.endswith("s") and not (said == noun and said.endswith(("ss", "us")))


def _with_afterthoughts(counted: list[_Count], words: str, lexicon: Lexicon) -> list[_Count]:
    """The "three" of "two adults, no wait, three" counts adults too."""
    whole = []
    starts = {each.start for each in counted}
    for each in counted:
        whole.append(each)
        while (other := afterthought(words, whole[-1].end, lexicon)) and other.start not in starts:
            if (value := number(other.value or "")) is None:
                raise NotUnderstood("how_many")
            whole.append(replace(each, start=other.start, end=other.end, value=value))
    return whole


def _standing(counted: list[_Count], words: str, lexicon: Lexicon) -> list[_Count]:
    known = vocabulary(lexicon.language)
    kept: list[_Count] = []
    for each in counted:
        same = [other for other in kept if other.parameter == each.parameter]
        if is_after(known.denial, words, each.start, lexicon) and each.value:
            continue
        gap = words[kept[-1].end : each.start] if kept else ""
        # The amounts in "between 600 euros and 800 euros" are not to be added up.
        is_amount = says(rf"\S+ {known.measure}(?<!old)", words[each.start : each.end])
        is_added = holds(known.plus, gap) and not (is_amount and same)
        if only_corrects(gap, lexicon) and not same:
            # "Two adults, sorry, two students" swaps the kind. With another number, it may add.
            if kept.pop().value != each.value:
                raise NotUnderstood("how_many")
        elif same and corrects(words[same[-1].end : each.start], lexicon) and not is_added:
            twins = [other for other in same if other.noun == each.noun] or same
            kept = [other for other in kept if other not in twins]
        elif kept and (
            holds(known.either, gap) or is_after(known.being, words, each.start, lexicon)
        ):
            raise NotUnderstood("how_many")
        elif same and not is_added and (each.noun == 0 or each.noun == same[-1].noun):
            # Said again, as in "me and my wife, two adults", or else in conflict.
            if each.value != sum(other.value or 0 for other in same):
                raise NotUnderstood("how_many")
            continue
        kept.append(each)
    return kept


def _leaves_out(said: list[_Count], rest: str, lexicon: Lexicon) -> bool:
    """Whether the list holds "our kids", with no count, or "my aunt", which nothing counts."""
    known = vocabulary(lexicon.language)
    stranger = rf"{known.one} [^\W\d_]+"
    listed = rf"_(?: ,)? {known.also} {stranger}|\b{stranger} {known.also} _"
    return any(each.value is None for each in said) or re.search(listed, rest) is not None


def _check_spare(
    spare: list[Mention[float]],
    counted: list[_Count],
    total: float,
    is_group: bool,
    words: str,
    lexicon: Lexicon,
) -> None:
    """A number that counts nothing known must be taken back, a measure, or the total."""
    known = vocabulary(lexicon.language)
    for each in spare:
        following = next((other for other in counted if other.start > each.start), None)
        gap = words[each.end : following.start] if following else ""
        if only_corrects(gap, lexicon) or is_after(known.denial, words, each.start, lexicon):
            continue
        is_rival = says(rf" (?:(?:{known.either}|{known.up_to}) )?", gap)
        is_measure = re.compile(rf" {known.measure}\b(?<!old)(?! old)").match(words, each.end)
        is_added = says(rf"(?: \w+)? {known.plus} ", gap) or is_after(
            known.plus, words, each.start, lexicon
        )
        is_total = each.value == total and not is_added and each.start < counted[0].start
        if is_rival or (is_group and not is_measure and not is_total):
            raise NotUnderstood("how_many")

"""Fills a skill's typed parameters from the visitor's words, with no language model."""

import re
from contextlib import suppress
from datetime import date, time
from typing import Any, Literal, get_origin

from agents.nlp.language.lexicon import Lexicon, plain, says, starts
from agents.nlp.language.quantities import ANY_DAY, NotUnderstood, read_day
from agents.nlp.language.quantities.days import day_mentions
from agents.nlp.language.quantities.mentions import Mention, masked, settled
from agents.nlp.language.quantities.numbers import spoken
from agents.nlp.language.quantities.times import time_mentions
from agents.nlp.language.quantities.vocabulary import vocabulary
from agents.nlp.responders.skills import literals
from agents.nlp.responders.skills.counts import counts
from agents.nlp.responders.skills.declaration import Request, Skill

_DENIED = object()  # "No sugar" also takes back the sugar of an earlier question.


def arguments(skill: Skill, request: Request, earlier: str, lexicon: Lexicon) -> dict[str, Any]:
    """Those that the request gives, or else the questions that it follows up.

    Raises NotUnderstood if the request names a value that cannot be read with certainty.
    """
    today = request.now.date()
    found: dict[str, Any] = {}
    for question in _questions(earlier, lexicon):
        with suppress(NotUnderstood):  # It was asked about then.
            found |= values_in(question, skill, today, lexicon)
    found |= values_in(request.text, skill, today, lexicon)
    if text := request.text or earlier:
        found |= {
            each.name: text for each in skill.parameters if each.kind is str and not each.is_answer
        }
    return {name: value for name, value in found.items() if value is not _DENIED}


def holds_argument(text: str, skill: Skill, lexicon: Lexicon) -> bool:
    try:
        return bool(values_in(text, skill, ANY_DAY, lexicon))
    except NotUnderstood:
        return True


def _questions(earlier: str, lexicon: Lexicon) -> list[str]:
    """A topic holds a question and its follow-ups, each of which replaces what went before."""
    questions: list[str] = []
    for sentence in re.split(r"(?<=[.?!])\s+", earlier):
        if questions and not starts(lexicon.follow_up, plain(sentence)):
            questions[-1] += f" {sentence}"
        elif sentence:
            questions.append(sentence)
    return questions


def values_in(text: str, skill: Skill, today: date, lexicon: Lexicon) -> dict[str, Any]:
    kinds = {parameter.kind for parameter in skill.parameters}
    if kinds <= {str, Request}:
        return {}
    words = spoken(text, lexicon)
    taken = _choices(words, skill, lexicon)
    found = {}
    for name, values in literals.standing(taken, words, lexicon).items():
        if len(values) > 1:
            raise NotUnderstood("which_one")
        found[name] = values[0] if values else _DENIED

    spans = [Mention[object](each.start, each.end, None) for each in taken]
    rest = masked(words, spans)
    days, times = day_mentions(rest, today, lexicon), time_mentions(rest, lexicon)
    for parameter in skill.parameters:
        if parameter.kind is date and (days or not taken):
            found[parameter.name] = settled(rest, days, "which_day", lexicon) or read_day(
                text, today, lexicon
            )
        elif parameter.kind is time:
            found[parameter.name] = settled(rest, times, "which_time", lexicon)

    if numeric := tuple(each for each in skill.parameters if each.kind in (int, float)):
        if time not in kinds:  # "Around 20" is then a number.
            near = rf"{vocabulary(lexicon.language).near} [\d.]+"
            times = [each for each in times if not says(near, rest[each.start : each.end])]
        others = [Mention[object](each.start, each.end, None) for each in days]
        others += [Mention(each.start, each.end, None) for each in times]
        # A chosen value keeps its number, but may still be the noun of a count.
        words = masked(
            words, [each for each in spans if re.search(r"\d", words[each.start : each.end])]
        )
        words = masked(masked(words, days if date in kinds else []), times if time in kinds else [])
        found |= counts(words, others, numeric, lexicon, reads_all=str in kinds)
    return {name: value for name, value in found.items() if value is not None}


def _choices(words: str, skill: Skill, lexicon: Lexicon) -> list[literals.Candidate]:
    listed = [each for each in skill.parameters if get_origin(each.kind) is Literal]
    if listed and any(each.kind is time for each in skill.parameters):
        words = masked(words, time_mentions(words, lexicon))  # "At 2" is not the value 2.
    candidates = [found for each in listed for found in literals.spelled(words, each, lexicon)]
    return literals.chosen(candidates, words)

"""A skill as a visitor meets it whose language is not the kiosk's default."""

from dataclasses import replace
from typing import get_args

from agents.nlp.language.lexicon import holds, plain
from agents.nlp.matching.tables.vocabulary import vocabulary
from agents.nlp.responders.skills.declaration import Parameter, Skill, Translated


def translated_skill(skill: Skill, written_in: str, language: str) -> Skill:
    counts = sum(each.kind in (int, float) for each in skill.parameters)
    parameters = (_translated(each, written_in, language, counts) for each in skill.parameters)
    return replace(skill, parameters=tuple(parameters))


def _translated(parameter: Parameter, written_in: str, language: str, counts: int) -> Parameter:
    found = (each for each in parameter.translations if each.language == language)
    own, written = next(found, Translated(language)), vocabulary(written_in)
    # Programmers often name things in English, whatever the kiosk speaks.
    term = written.term(parameter.label) or vocabulary("en").term(parameter.label)
    names = _forms(own.label) or tuple(vocabulary(language).forms(term))
    words = parameter.words
    # A lone count with no `Words` takes any number, and would stop doing so.
    if parameter.kind in (int, float) and names and (words or counts > 1):
        words = tuple(dict.fromkeys((*(words or (parameter.name,)), *names)))
    values = (each for each in get_args(parameter.kind) if each not in own.values)
    untranslated = (
        "" if own.question else parameter.question,
        "" if names else parameter.label,
        *(each for each in values if isinstance(each, str) and each.islower()),
    )
    return replace(
        parameter,
        question=own.question or parameter.question,
        words=words,
        names=names,
        spellings=tuple((form, each) for each, text in own.values.items() for form in _forms(text)),
        is_name=holds(written.lexicon.name, plain(parameter.label)),
        untranslated=tuple(filter(None, untranslated)),
    )


def _forms(text: str) -> tuple[str, ...]:
    return tuple(each.strip() for each in text.split("|") if plain(each))

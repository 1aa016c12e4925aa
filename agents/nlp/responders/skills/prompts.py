"""What the avatar says next about a call that is being filled."""

import hashlib
import re
from datetime import date, time
from typing import Any, get_args

from babel.dates import format_date
from msgspec.structs import replace

from agents.nlp.matching.knowledge import Knowledge
from agents.nlp.matching.plan import PlanPart, to_token
from agents.nlp.matching.tables.findings import stretches
from agents.nlp.responders.skills.declaration import Parameter, Skill
from agents.nlp.responders.skills.filling import CHANGING, CONFIRMING, Call
from bus.events import Card, Option, Reply
from languages.packs import pack

_MOST_CHOICES = 6
_FINGERS = (1, 2, 3, 4)


def is_ready(call: Call, skill: Skill) -> bool:
    return call.confirmed or not (skill.acts or call.missing(skill))


def next_reply(call: Call, knowledge: Knowledge) -> Reply:
    """A question, the reading back, or the deferred reply that runs the skill."""
    skill = knowledge.skills[call.skill]
    if is_ready(call, skill):
        return _deferred(call, skill)
    if parameter := call.missing(skill):
        return _question(replace(call, asking=parameter.name), skill, parameter, knowledge)
    if call.asking == CHANGING:
        return _reply(call, skill, knowledge.phrases["what_to_change"])
    return _read_back(replace(call, asking=CONFIRMING), skill, knowledge)


def is_private(skill: Skill) -> bool:
    return any(each.is_private for each in skill.parameters)


def key_of(call: Call) -> str:
    """The same for the same values in the same dialogue, however often it is confirmed."""
    same = Call(call.skill, "", call.origin, dict(sorted(call.values.items())))
    return hashlib.sha256(same.token().encode()).hexdigest()[:32]


def _reply(call: Call, skill: Skill, text: str) -> Reply:
    pieces = stretches(text, (piece for each in skill.parameters for piece in each.untranslated))
    return Reply(text=text, pending=call.token(), private=is_private(skill), untranslated=pieces)


def _deferred(call: Call, skill: Skill) -> Reply:
    return Reply(
        answers=(skill.id,),
        level="intent",
        deferred=to_token((PlanPart(call.text, "intent", 1.0, skill.id, call=call.token()),)),
        needs=skill.needs if is_ready(call, skill) else (),
        key=key_of(call) if call.confirmed else "",
        private=is_private(skill),
    )


def _question(call: Call, skill: Skill, parameter: Parameter, knowledge: Knowledge) -> Reply:
    phrases, is_count = knowledge.phrases, parameter.kind is int
    stock = "ask_count" if is_count else "ask_own" if parameter.is_private else "ask_for"
    usual = phrases[stock].replace("{name}", parameter.label)
    text = parameter.question or usual
    if parameter.names and text in parameter.untranslated:  # It may say more than the stock words.
        text = f"{usual} {text}"
    reply = _reply(replace(call, doubt=""), skill, phrases[call.doubt] if call.doubt else text)
    values = _FINGERS if is_count else get_args(parameter.kind)
    if not 0 < len(values) <= _MOST_CHOICES:
        return reply
    options = tuple(
        Option(
            id=f"{parameter.name}:{value}",
            label=parameter.said(value),
            number=number,
            reply=_deferred(call.given({parameter.name: value}), skill),
        )
        for number, value in enumerate(values, 1)
    )
    return replace(reply, options=options, question="choice")


def _read_back(call: Call, skill: Skill, knowledge: Knowledge) -> Reply:
    phrases, found, language = knowledge.phrases, call.arguments(skill), knowledge.content.language
    stated = (each for each in skill.parameters if each.name in found)
    lines = [f"{each.label}: {_written(found[each.name], each, language)}" for each in stated]
    text = phrases["go_ahead"]
    if lines:
        text = f"{re.sub(r'{values}', lambda _: '; '.join(lines), phrases['read_back'])} {text}"
    change = _reply(replace(call, asking=CHANGING), skill, phrases["what_to_change"])
    no = change if lines else cancelled(knowledge)
    options = (
        Option(
            id="yes", label=phrases["yes"], reply=_deferred(replace(call, confirmed=True), skill)
        ),
        Option(id="no", label=phrases["no"], reply=no),
    )
    card = Card(id="read_back", title=skill.description, text="\n".join(lines))
    return replace(_reply(call, skill, text), cards=(card,), options=options, question="yes_no")


def cancelled(knowledge: Knowledge) -> Reply:
    return Reply(text=knowledge.phrases["cancelled"], pending="")


def _written(value: Any, parameter: Parameter, language: str) -> str:
    if isinstance(value, date):
        return format_date(value, "long", locale=pack(language).about.locale)
    return f"{value:%H:%M}" if isinstance(value, time) else parameter.said(value)

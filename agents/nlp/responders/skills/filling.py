"""A skill's call, filled over several turns. It travels as a token, so nlp keeps nothing."""

import re
from contextlib import suppress
from dataclasses import replace as changed
from datetime import date, time
from typing import Any, get_origin

import msgspec
from msgspec.structs import replace

from agents.nlp.language.lexicon import Lexicon, content_words, holds, plain, starts
from agents.nlp.language.quantities import NotUnderstood, read_day, read_time
from agents.nlp.language.quantities.numbers import spoken
from agents.nlp.responders.skills.arguments import arguments, values_in
from agents.nlp.responders.skills.declaration import Parameter, Request, Skill

CONFIRMING, CHANGING = "?", "!"  # In the place of the parameter that is being asked for.
_MOST_ANSWER_CHARS = 200
_MOST_NAME_WORDS = 5
_SOON_YEARS = 10  # A birthday with no year is read as the next one, which is within these.
_KIND_ASKED = {"which_day": (date,), "which_time": (time,), "how_many": (int, float)}


class Call(msgspec.Struct, frozen=True, omit_defaults=True):
    skill: str
    text: str  # The request that began it.
    origin: str = ""  # The id of the decision that did.
    values: dict[str, Any] = {}  # As JSON has them.
    asking: str = ""
    doubt: str = ""  # The stock phrase for a value that could not be read.
    misses: int = 0  # Turns in a row that did not bring it further.
    confirmed: bool = False

    def token(self) -> str:
        return msgspec.json.encode(self).decode()

    def arguments(self, skill: Skill) -> dict[str, Any]:
        """Without any that no longer fit the skill, which may have been edited meanwhile."""
        found = {}
        for each in skill.parameters:
            with suppress(KeyError, msgspec.ValidationError):
                found[each.name] = msgspec.convert(self.values[each.name], each.kind)
        return found

    def given(self, values: dict[str, Any]) -> "Call":
        return Call(self.skill, self.text, self.origin, self.values | msgspec.to_builtins(values))

    def missing(self, skill: Skill) -> Parameter | None:
        """The one that is being asked for, or else the first that has no value and needs one."""
        found = self.arguments(skill)
        needed = (
            each
            for each in skill.parameters
            if each.kind is not Request and each.required and each.name not in found
        )
        asked = next((each for each in skill.parameters if each.name == self.asking), None)
        return asked or next(needed, None)


def from_token(token: str) -> Call:
    return msgspec.json.decode(token, type=Call)


def begin(skill: Skill, request: Request, earlier: str, origin: str, lexicon: Lexicon) -> Call:
    call, text, today = Call(skill.id, request.text, origin), request.text, request.now.date()
    for each in skill.parameters:
        with suppress(NotUnderstood):
            value = _introduced(text, each, lexicon) or (
                each.is_birth and _birth(text, today, lexicon)
            )
            call = call.given({each.name: value}) if value else call
    has_birth = any(each.is_birth and each.name in call.values for each in skill.parameters)
    rest = [
        each
        for each in skill.parameters
        if not (each.is_birth or (has_birth and each.kind is date))
    ]
    while True:
        try:
            found = arguments(changed(skill, parameters=tuple(rest)), request, earlier, lexicon)
        except NotUnderstood as doubt:
            unclear = _unclear(rest, doubt.phrase, text, skill, today, lexicon)
            rest.remove(unclear)
            call = replace(
                call, asking=call.asking or unclear.name, doubt=call.doubt or doubt.phrase
            )
        else:
            return replace(call.given(found), asking=call.asking, doubt=call.doubt)


def advance(call: Call, skill: Skill, text: str, today: date, lexicon: Lexicon) -> Call | None:
    """With what the words give or correct. None if they do neither."""
    asked = next((each for each in skill.parameters if each.name == call.asking), None)
    words, found = plain(text), {}
    named = [each for each in skill.parameters if _is_named(each, words, lexicon)]
    corrects = asked is None or starts(f"(?:{lexicon.no}|{lexicon.correction})", words)
    try:
        if corrects or (asked and not asked.is_answer):
            found = _typed_values(skill, asked, named, text, today, lexicon)
    except NotUnderstood as doubt:
        target = asked or _unclear(
            [*named, *skill.parameters], doubt.phrase, text, skill, today, lexicon
        )
        return replace(call, asking=target.name, doubt=doubt.phrase, misses=call.misses + 1)
    for each in (asked, *named):
        if each and (value := _introduced(text, each, lexicon)):
            found[each.name] = value
            break
    if asked and asked.is_answer and not found and (value := _answer(text, asked, lexicon)):
        found[asked.name] = value
    if found:
        return call.given(found)
    if named and corrects:  # "The date is wrong."
        return replace(call.given({}), asking=named[-1].name)
    return None


def _typed_values(
    skill: Skill,
    asked: Parameter | None,
    named: list[Parameter],
    text: str,
    today: date,
    lexicon: Lexicon,
) -> dict[str, Any]:
    """Of several parameters of one kind, a value goes to the one that is named or asked for."""
    meant = [*named, *([asked] if asked else []), *skill.parameters]
    dates = [each for each in meant if each.kind is date]
    if births := [each for each in dates if each.is_birth]:
        is_meant = dates[0].is_birth and (dates[0] in (asked, *named) or len(set(dates)) == 1)
        try:
            if born := _birth(text, today, lexicon):
                return {births[0].name: born}
        except NotUnderstood:
            if is_meant:
                raise
    day = next((each for each in dates if not each.is_birth), None)
    clock = next((each for each in meant if each.kind is time), None)
    others = (each for each in skill.parameters if each.kind not in (date, time, str))
    part = changed(skill, parameters=(*others, *filter(None, (day, clock))))
    if asked and asked.kind is not date and (alone := _bare(asked, skill, text, today, lexicon)):
        with suppress(NotUnderstood):
            return _stated(values_in(text, part, today, lexicon)) or alone
        return alone
    return _stated(values_in(text, part, today, lexicon))


def _stated(found: dict[str, Any]) -> dict[str, Any]:
    """Without the marks for values that were only denied."""
    return {name: value for name, value in found.items() if type(value) is not object}


def _bare(
    asked: Parameter, skill: Skill, text: str, today: date, lexicon: Lexicon
) -> dict[str, Any]:
    """A value with nothing round it, such as "three", which only the question makes sense of."""
    if asked.kind is time:
        at = read_time(text, lexicon) or read_time(
            f"{spoken(text, lexicon).strip(' .,')}:00", lexicon
        )
        return {asked.name: at} if at else {}
    alone = changed(skill, parameters=(changed(asked, words=()),))
    return _stated(values_in(text, alone, today, lexicon))


def _unclear(
    among: list[Parameter], phrase: str, text: str, skill: Skill, today: date, lexicon: Lexicon
) -> Parameter:
    kinds = _KIND_ASKED.get(phrase)
    fitting = [each for each in among if (each.kind in kinds if kinds else get_origin(each.kind))]
    for each in fitting:
        try:
            values_in(text, changed(skill, parameters=(each,)), today, lexicon)
        except NotUnderstood:
            return each
    return (fitting or among)[0]


def _birth(text: str, today: date, lexicon: Lexicon) -> date | None:
    """Raises NotUnderstood without a year."""
    words = re.sub(r"\b(19|20) (?:oh |o |0 )(\d)\b", r"\g<1>0\2", spoken(text, lexicon))
    day = read_day(re.sub(r"\b(19|20) (\d\d)\b(?=$| ,| [^\d])", r"\1\2", words), today, lexicon)
    if day and day.year > today.year + _SOON_YEARS:  # Written with two digits.
        day = day.replace(year=day.year - 100)
    if day and day >= today:
        raise NotUnderstood("which_year")
    return day


def _is_named(parameter: Parameter, words: str, lexicon: Lexicon) -> bool:
    names = content_words(
        plain(" ".join((parameter.label, *parameter.names, *parameter.words))), lexicon
    ).split()
    return parameter.kind is not Request and any(holds(f"{name}s?", words) for name in names)


def _is_name(parameter: Parameter, lexicon: Lexicon) -> bool:
    return parameter.is_name or holds(lexicon.name, parameter.label)


def _introduced(text: str, parameter: Parameter, lexicon: Lexicon) -> str:
    """The name in "Hello, my name is Jo Sample, and I am here to check in"."""
    if not (parameter.is_answer and _is_name(parameter, lexicon)):
        return ""
    words = text.split()
    for at in range(1, len(words)):
        if re.search(rf"\b{lexicon.my_name_is}$", plain(" ".join(words[:at]))):
            rest = re.split(rf"[,;]|\s{lexicon.joiner}\s|(?<=\w\w)\.\s", " ".join(words[at:]))[0]
            return "" if holds(lexicon.wrong, plain(rest)) else _as_name(rest)
    return ""


def _answer(text: str, parameter: Parameter, lexicon: Lexicon) -> str:
    words = text.split()
    aside = (
        f"(?:{lexicon.murmur}|{lexicon.courtesy}|{lexicon.yes}|{lexicon.no}|{lexicon.correction})"
    )
    lead = f"(?:{aside} ?){{0,3}}(?:{lexicon.it_is}|{lexicon.my_name_is})?"
    if not _is_name(parameter, lexicon):
        return text.strip().rstrip(".")[:_MOST_ANSWER_CHARS]
    leads = range(min(len(words), 6))
    start = max(at for at in leads if re.fullmatch(lead, plain(" ".join(words[:at]))))
    return _as_name(re.sub(rf"[ ,]+{lexicon.courtesy}\W*$", "", " ".join(words[start:])))


def _as_name(text: str) -> str:
    name = text.strip(" .,!?").replace(",", "")
    if not 0 < len(name.split()) <= _MOST_NAME_WORDS or re.search(r"\d", name):
        return ""
    return name.title() if name.islower() else name

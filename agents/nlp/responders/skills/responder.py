"""Answers a part with a skill: asks for what it lacks, has it confirmed if it acts, and runs it."""

import asyncio
from collections.abc import AsyncGenerator, Mapping
from dataclasses import replace as changed
from typing import Any

from msgspec.structs import replace

from agents.nlp.matching.knowledge import Knowledge
from agents.nlp.matching.plan import PlanPart
from agents.nlp.responders.base import Occasion
from agents.nlp.responders.skills.calling import SkillCaller
from agents.nlp.responders.skills.declaration import Request, Result, Skill
from agents.nlp.responders.skills.filling import Call, begin, from_token
from agents.nlp.responders.skills.prompts import is_private, is_ready, key_of, next_reply
from bus.events import Reply

_PATIENCE_S = 2.5  # Of silence, before the visitor is told that it is still being done.
_AGAIN_S = 9  # The arbitrator gives up on a reply after 12 s with no news.
_TO_CONFIRM = "Nothing is done yet. The visitor will now be asked to confirm, so add nothing."


class SkillResponder:
    streams = False

    def __init__(self) -> None:
        self.may_act = False
        self._caller = SkillCaller()

    def takes(self, part: PlanPart, knowledge: Knowledge) -> bool:
        return part.answer in knowledge.skills

    async def respond(self, part: PlanPart, occasion: Occasion) -> AsyncGenerator[Reply]:
        knowledge, replies = occasion.knowledge, occasion.replies
        skill, request = knowledge.skills[part.answer], _request(part, occasion)
        if part.call:
            call = from_token(part.call)
        else:
            call = begin(skill, request, part.earlier, occasion.origin, knowledge.lexicon)
        if not is_ready(call, skill):
            yield replace(next_reply(call, knowledge), speed=replies.plain("").speed)
            return
        if skill.acts:
            reply = await self._act(call, skill, request, occasion)
        elif result := await self.call(skill, call.arguments(skill), part, occasion):
            reply = _said(result, skill, part, occasion)
        elif part.call:
            reply = replies.of_part(PlanPart(skill.description if is_private(skill) else call.text))
        else:
            return
        yield replace(reply, pending="" if part.call else None, private=is_private(skill))

    async def call(
        self, skill: Skill, found: Mapping[str, Any], part: PlanPart, occasion: Occasion
    ) -> Result | None:
        """A language model cannot make an acting skill run. It can only have it read back."""
        if skill.acts:
            call = Call(skill.id, part.text, occasion.origin).given(dict(found))
            occasion.closing = next_reply(call, occasion.knowledge)
            return Result(_TO_CONFIRM)
        occasion.report("tool_call", skill.id)
        request = _request(replace(part, answer=skill.id), occasion)
        deadline_s = occasion.knowledge.settings.skill_deadline_s
        return await self._caller.call(skill, found, request, deadline_s)

    async def _act(self, call: Call, skill: Skill, request: Request, occasion: Occasion) -> Reply:
        replies, part = occasion.replies, PlanPart(call.text, "intent")
        if not self.may_act:
            return _said(Result(occasion.knowledge.phrases["not_run"]), skill, part, occasion)
        occasion.report("tool_call", skill.id)
        deadline_s = occasion.knowledge.settings.act_deadline_s
        work = asyncio.ensure_future(
            self._caller.act(skill, call.arguments(skill), request, key_of(call), deadline_s)
        )
        try:
            wait_s = _PATIENCE_S
            while not (await asyncio.wait([work], timeout=wait_s))[0]:
                occasion.say(replace(replies.phrase("still_working"), level="intent"))
                wait_s = _AGAIN_S
        finally:
            work.cancel()
        if isinstance(outcome := work.result(), Result):
            return _said(outcome, skill, part, occasion)
        sorry = replies.plain(occasion.knowledge.phrases[f"act_{outcome}"], "handoff")
        return replace(sorry, expression="sorry", unanswered=(skill.description,))


def _request(part: PlanPart, occasion: Occasion) -> Request:
    sensed, needs = occasion.request.evidence, occasion.knowledge.skills[part.answer].needs
    evidence = {name: cue for name, cue in sensed.items() if name in needs}
    return changed(occasion.request, text=part.text, evidence=evidence)


def _said(result: Result, skill: Skill, part: PlanPart, occasion: Occasion) -> Reply:
    reply = occasion.replies.plain(result.text, part.level)
    return replace(reply, answers=(skill.id,), cards=result.cards, expression=result.expression)

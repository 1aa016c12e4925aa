"""Answers a part with a skill."""

from collections.abc import AsyncGenerator, Mapping
from dataclasses import replace as changed
from typing import Any

from msgspec.structs import replace

from agents.nlp.language.quantities import NotUnderstood
from agents.nlp.matching.knowledge import Knowledge
from agents.nlp.matching.plan import Part
from agents.nlp.responders.base import Occasion
from agents.nlp.responders.skills.arguments import arguments
from agents.nlp.responders.skills.calling import SkillCaller
from agents.nlp.responders.skills.declaration import Request, Result, Skill
from bus.events import Reply


class SkillResponder:
    streams = False

    def __init__(self) -> None:
        self._caller = SkillCaller()

    def takes(self, part: Part, knowledge: Knowledge) -> bool:
        return part.answer in knowledge.skills

    async def respond(self, part: Part, occasion: Occasion) -> AsyncGenerator[Reply]:
        skill, replies = occasion.knowledge.skills[part.answer], occasion.replies
        request = changed(occasion.request, text=part.text)
        try:
            found = arguments(skill, request, part.earlier, occasion.knowledge.lexicon)
        except NotUnderstood as doubt:
            yield replace(replies.phrase(doubt.phrase), level=part.level)
            return
        needed = (each for each in skill.parameters if each.required and each.kind is not Request)
        if any(parameter.name not in found for parameter in needed):
            yield replace(replies.phrase("need_details"), level=part.level)
        elif result := await self.call(skill, found, part, occasion):
            reply = replies.plain(result.text, part.level)
            yield replace(
                reply, answers=(skill.id,), cards=result.cards, expression=result.expression
            )

    async def call(
        self, skill: Skill, found: Mapping[str, Any], part: Part, occasion: Occasion
    ) -> Result | None:
        occasion.report("tool_call", skill.id)
        sensed = occasion.request.evidence
        evidence = {name: cue for name, cue in sensed.items() if name in skill.needs}
        request = changed(occasion.request, text=part.text, evidence=evidence)
        deadline_s = occasion.knowledge.settings.skill_deadline_s
        return await self._caller.call(skill, found, request, deadline_s)

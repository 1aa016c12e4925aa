"""Answers a part with a language model, clause by clause. Slow to import."""

import asyncio
from collections.abc import AsyncGenerator, Mapping
from dataclasses import replace as changed
from typing import Any

from msgspec.structs import replace

from agents.nlp.matching.knowledge import Knowledge
from agents.nlp.matching.plan import Part
from agents.nlp.responders.base import Occasion
from agents.nlp.responders.servers import LanguageModels
from agents.nlp.responders.skills.declaration import Result, Skill
from agents.nlp.responders.skills.responder import SkillResponder
from bus.events import Reply


class ModelResponder:
    streams = True

    def __init__(self, knowledge: Knowledge, skills: SkillResponder) -> None:
        content = knowledge.content
        self._models = LanguageModels(knowledge.settings, content.name, content.language)
        self._skills = skills

    def takes(self, part: Part, knowledge: Knowledge) -> bool:
        return part.level == "llm"

    async def respond(self, part: Part, occasion: Occasion) -> AsyncGenerator[Reply]:
        used: dict[str, Result] = {}
        clauses: asyncio.Queue[Reply | None] = asyncio.Queue()  # The answer's length bounds it.

        async def call(skill: Skill, found: Mapping[str, Any]) -> str | None:
            if result := await self._skills.call(skill, found, part, occasion):
                used[skill.id] = result
            return result.text if result else None

        def say(clause: str) -> None:
            cards = tuple(card for result in used.values() for card in result.cards)
            reply = occasion.replies.plain(clause, "llm")
            clauses.put_nowait(replace(reply, answers=(*used,), cards=cards))
            used.clear()

        request = changed(occasion.request, text=part.text)
        tools = [skill for skill in occasion.knowledge.skills.values() if skill.id in part.tools]
        work = asyncio.create_task(self._models.answer(request, part.passages, tools, call, say))
        work.add_done_callback(lambda _: clauses.put_nowait(None))
        try:
            while clause := await clauses.get():
                yield clause
        finally:
            work.cancel()
        if usage := work.result():
            occasion.model = usage.model
            occasion.input_tokens += usage.input_tokens
            occasion.output_tokens += usage.output_tokens

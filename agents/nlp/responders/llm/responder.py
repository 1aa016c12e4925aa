"""Answers a part with a language model, clause by clause."""

import asyncio
from collections.abc import AsyncGenerator, Mapping
from typing import Any

from msgspec.structs import replace

from agents.nlp.matching.knowledge import Knowledge
from agents.nlp.matching.plan import PlanPart
from agents.nlp.responders.base import Occasion
from agents.nlp.responders.llm.answering import Answering
from agents.nlp.responders.llm.prompt import instructions
from agents.nlp.responders.llm.servers import Server
from agents.nlp.responders.llm.tools import client_tool, skill_tool
from agents.nlp.responders.skills.declaration import Result, Skill
from agents.nlp.responders.skills.responder import SkillResponder
from bus.events import Reply

_FIRST_LISTING_S = 60  # A command such as npx may first have to fetch its server.


class ModelResponder:
    streams = True

    def __init__(self, knowledge: Knowledge, skills: SkillResponder) -> None:
        settings = knowledge.settings
        self._servers = [Server(address, settings) for address in settings.llm]
        self._skills = skills
        self._is_live = False
        self._tool_servers = []
        if settings.mcp:
            from agents.nlp.responders.llm.mcp import ToolServer

            self._tool_servers = [ToolServer(each, n) for n, each in enumerate(settings.mcp, 1)]

    def prepare(self) -> None:
        """In a running kiosk, models are loaded and tools listed before anyone asks."""
        self._is_live = True
        self.warm_up()
        for server in self._tool_servers:
            asyncio.run(server.list_tools(_FIRST_LISTING_S))

    def warm_up(self) -> None:
        for server in self._servers if self._is_live else ():
            server.warm_up()

    def takes(self, part: PlanPart, knowledge: Knowledge) -> bool:
        return part.level == "llm"

    async def respond(self, part: PlanPart, occasion: Occasion) -> AsyncGenerator[Reply]:
        used: dict[str, Result] = {}
        clauses: asyncio.Queue[Reply | None] = asyncio.Queue()  # The answer's length bounds it.

        async def call(skill: Skill, found: Mapping[str, Any]) -> str | None:
            if result := await self._skills.call(skill, found, part, occasion):
                used[skill.id] = result
            return result.text if result else None

        def say(clause: Reply) -> None:
            cards = tuple(card for result in used.values() for card in result.cards)
            reply = occasion.replies.plain(clause.text, "llm")
            clauses.put_nowait(replace(reply, answers=(*used,), cards=cards, acts=clause.acts))
            used.clear()

        knowledge, briefing = occasion.knowledge, occasion.briefing
        skills = (skill for skill in knowledge.skills.values() if skill.id in part.tools)
        tools = [skill_tool(skill, call) for skill in skills]
        for listed in await asyncio.gather(*(each.tools(occasion) for each in self._tool_servers)):
            tools += listed
        tools += [client_tool(tool, occasion) for tool in briefing.tools]
        system = instructions(knowledge, briefing, part.passages, occasion.request.now)
        answering = Answering(occasion, system, part.text, tools, say)
        work = asyncio.create_task(answering.run(self._servers))
        work.add_done_callback(lambda _: clauses.put_nowait(None))
        try:
            while clause := await clauses.get():
                yield clause
        finally:
            work.cancel()
        work.result()
        for server in self._servers:
            if self._is_live and server.is_resting:
                server.warm_up()  # Its silence may have been a load, which our leaving has ended.
        is_silent = occasion.model_failed or not occasion.model
        if knowledge.settings.mode == "agent" and is_silent and not occasion.closing:
            yield replace(occasion.replies.phrase("unavailable"), expression="sorry")

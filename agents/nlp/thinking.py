"""Works out a deferred reply, once a decision has committed to it."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from dataclasses import replace as changed
from typing import TYPE_CHECKING, Any, Literal

from msgspec.structs import replace

from agents.nlp.arguments import arguments
from agents.nlp.calling import SkillCaller
from agents.nlp.knowledge import Knowledge
from agents.nlp.plan import Part, from_token
from agents.nlp.replies import Replies
from agents.nlp.skills import Request, Result, Skill
from bus.events import Answer, Progress, Reply

if TYPE_CHECKING:
    from agents.nlp.llm import LanguageModels


class Thought:
    """One reply. Skills run side by side; a model's words are passed on as they come."""

    def __init__(
        self,
        utterance: int,
        deferred: Reply,
        request: Request,
        knowledge: Knowledge,
        caller: SkillCaller,
        models: "LanguageModels | None",
    ) -> None:
        self._utterance = utterance
        self._deferred = deferred
        self._request = request
        self._knowledge = knowledge
        self._caller = caller
        self._models = models
        self._replies = Replies(knowledge, request.now.date(), deferred.speed)
        # A model's answer is cut off at a fixed length, which bounds this.
        self._events: asyncio.Queue[Answer | Progress | None] = asyncio.Queue()
        self._has_spoken = False
        self._done = Progress(utterance=utterance, stage="done")

    async def events(self) -> AsyncIterator[Answer | Progress]:
        work = asyncio.create_task(self._work())
        work.add_done_callback(lambda _: self._events.put_nowait(None))
        try:
            while event := await self._events.get():
                yield event
            work.result()
        finally:
            work.cancel()

    async def _work(self) -> None:
        plan = from_token(self._deferred.deferred)
        self._report("thinking")
        self._report("routing", ", ".join(part.answer or part.level for part in plan))
        ready = await asyncio.gather(*map(self._without_model, plan))
        waiting: list[Reply] = []
        for part, reply in zip(plan, ready, strict=True):
            if part.level != "llm" or not await self._stream(part, waiting):
                waiting.append(reply)
        self._say(self._closing(waiting), last=True)
        self._events.put_nowait(self._done)

    async def _without_model(self, part: Part) -> Reply:
        skill = self._knowledge.skills.get(part.answer)
        if skill is None:
            return self._replies.of_part(part)
        request = changed(self._request, text=part.text)
        found = arguments(skill, request, part.earlier, self._knowledge.lexicon)
        needed = (each for each in skill.parameters if each.required and each.kind is not Request)
        if any(parameter.name not in found for parameter in needed):
            return replace(self._replies.phrase("need_details"), level=part.level)
        result = await self._call(skill, found, request)
        if result is None:
            return self._replies.of_part(part)
        reply = self._replies.plain(result.text, part.level)
        return replace(reply, answers=(skill.id,), cards=result.cards, expression=result.expression)

    async def _call(
        self, skill: Skill, found: Mapping[str, Any], request: Request
    ) -> Result | None:
        self._report("tool_call", skill.id)
        evidence = {name: cue for name, cue in request.evidence.items() if name in skill.needs}
        deadline_s = self._knowledge.settings.skill_deadline_s
        return await self._caller.call(
            skill, found, changed(request, evidence=evidence), deadline_s
        )

    async def _stream(self, part: Part, waiting: list[Reply]) -> bool:
        """Has a model answer, after the answers that are `waiting`. False if none did."""
        if self._models is None:
            return False
        request = changed(self._request, text=part.text)
        used: dict[str, Result] = {}
        if answered := [reply for reply in waiting if not reply.unanswered]:
            self._say(self._replies.joined(answered))
            waiting[:] = [reply for reply in waiting if reply.unanswered]

        async def call(skill: Skill, found: Mapping[str, Any]) -> str | None:
            if result := await self._call(skill, found, request):
                used[skill.id] = result
            return result.text if result else None

        def say(clause: str) -> None:
            cards = tuple(card for result in used.values() for card in result.cards)
            self._say(replace(self._replies.plain(clause, "llm"), answers=(*used,), cards=cards))
            used.clear()

        skills = [skill for skill in self._knowledge.skills.values() if skill.id in part.tools]
        usage = await self._models.answer(request, part.passages, skills, call, say)
        if usage:
            self._done = replace(
                self._done,
                detail=usage.model,
                input_tokens=self._done.input_tokens + usage.input_tokens,
                output_tokens=self._done.output_tokens + usage.output_tokens,
            )
        return usage is not None

    def _closing(self, waiting: list[Reply]) -> Reply:
        if not waiting:
            return self._replies.plain("")
        reply = self._replies.joined(waiting)
        if self._has_spoken and reply.level == "handoff":
            return replace(self._replies.phrase("partly"), unanswered=reply.unanswered)
        return reply

    def _say(self, reply: Reply, *, last: bool = False) -> None:
        if not self._has_spoken:
            self._report("text")
            if self._deferred.level == "split" and not last:
                reply = replace(reply, level="split")
        self._has_spoken = True
        self._events.put_nowait(Answer(utterance=self._utterance, reply=reply, last=last))

    def _report(
        self, stage: Literal["thinking", "routing", "tool_call", "text"], detail: str = ""
    ) -> None:
        self._events.put_nowait(Progress(utterance=self._utterance, stage=stage, detail=detail))

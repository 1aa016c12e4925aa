"""Works out a deferred reply, once a decision has committed to it."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing

from msgspec.structs import replace

from agents.nlp.briefing import Briefing, ToolUse
from agents.nlp.matching.knowledge import Knowledge
from agents.nlp.matching.plan import PlanPart, from_token
from agents.nlp.responders.base import Occasion, Responder
from agents.nlp.responders.sheet import Replies
from agents.nlp.responders.skills.declaration import Request
from bus.events import ToolCall
from bus.events.nlp import Act, Answer, Progress, Reply, Stage

News = Answer | Progress | ToolCall | ToolUse


class Thought:
    """One reply. Whole answers are worked out side by side; streamed ones are passed on in turn."""

    def __init__(
        self,
        utterance: int,
        deferred: Reply,
        request: Request,
        knowledge: Knowledge,
        responders: Sequence[Responder],
        briefing: Briefing,
        origin: str,
    ) -> None:
        self._utterance = utterance
        self._deferred = deferred
        self._responders = responders
        self._replies = Replies(knowledge, request.now.date(), deferred.speed)
        # A streamed answer is cut off at a fixed length, which bounds this.
        self._events: asyncio.Queue[News | None] = asyncio.Queue()
        self._occasion = Occasion(
            request,
            knowledge,
            self._replies,
            self._report,
            briefing,
            self._events.put_nowait,
            self._say,
            origin,
        )
        self._last_acts: tuple[Act, ...] = ()  # They follow the last word.
        self._has_spoken = False

    async def events(self) -> AsyncIterator[News]:
        work = asyncio.create_task(self._work())
        work.add_done_callback(lambda _: self._events.put_nowait(None))
        try:
            while event := await self._events.get():
                yield event
            work.result()
        finally:
            work.cancel()
        yield Progress(
            utterance=self._utterance,
            stage="done",
            detail=self._occasion.model,
            input_tokens=self._occasion.input_tokens,
            output_tokens=self._occasion.output_tokens,
        )

    async def _work(self) -> None:
        plan = from_token(self._deferred.deferred)
        self._report("thinking")
        self._report("routing", ", ".join(part.answer or part.level for part in plan))
        ready = await asyncio.gather(*map(self._whole, plan))
        waiting: list[Reply] = []
        for part, reply in zip(plan, ready, strict=True):
            if not await self._stream(part, waiting):
                waiting.append(reply)
        self._say(self._closing(waiting), last=True)

    def _responder(self, part: PlanPart, *, streams: bool) -> Responder | None:
        able = (each for each in self._responders if each.takes(part, self._occasion.knowledge))
        return next((each for each in able if each.streams == streams), None)

    async def _whole(self, part: PlanPart) -> Reply:
        responder = self._responder(part, streams=False)
        given = (
            [each async for each in responder.respond(part, self._occasion)] if responder else []
        )
        return given[0] if given else self._replies.of_part(part)

    async def _stream(self, part: PlanPart, waiting: list[Reply]) -> bool:
        """Says a streamed answer, after the answers that are `waiting`. False if none came."""
        responder = self._responder(part, streams=True)
        if responder is None:
            return False
        if answered := [reply for reply in waiting if not reply.unanswered]:
            self._say(self._replies.joined(answered))
            waiting[:] = [reply for reply in waiting if reply.unanswered]
        has_answered = False
        async with aclosing(responder.respond(part, self._occasion)) as pieces:
            async for piece in pieces:
                has_answered = True
                if piece.text:
                    self._say(piece)
                else:
                    self._last_acts = piece.acts
        return has_answered

    def _closing(self, waiting: list[Reply]) -> Reply:
        if self._occasion.closing:
            return self._occasion.closing
        if not waiting:
            return replace(self._replies.plain(""), acts=self._last_acts)
        reply = self._replies.joined(waiting)
        if self._has_spoken and reply.level == "handoff" and not self._deferred.key:
            return replace(self._replies.phrase("partly"), unanswered=reply.unanswered)
        return reply

    def _say(self, reply: Reply, *, last: bool = False) -> None:
        if not self._has_spoken:
            self._report("text")
            if self._deferred.level == "split" and not last:
                reply = replace(reply, level="split")
        self._has_spoken = True
        self._events.put_nowait(Answer(utterance=self._utterance, reply=reply, last=last))

    def _report(self, stage: Stage, detail: str = "") -> None:
        self._events.put_nowait(Progress(utterance=self._utterance, stage=stage, detail=detail))

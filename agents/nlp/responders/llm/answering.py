"""One answer: asks the servers in order, runs the tools that they call, and passes clauses on."""

import asyncio
import logging
import secrets
from collections.abc import Callable, Sequence
from dataclasses import replace as changed

from msgspec.structs import replace
from pydantic_ai import messages
from pydantic_ai.models import StreamedResponse

from agents.nlp.briefing import ToolUse
from agents.nlp.responders.base import Occasion
from agents.nlp.responders.llm.prompt import UNKNOWN, conversation
from agents.nlp.responders.llm.script import Script
from agents.nlp.responders.llm.servers import Server
from agents.nlp.responders.llm.tools import ModelTool
from bus.events import Line, Reply

log = logging.getLogger(__name__)

_CHARS_PER_TOKEN = 5  # Bounds the answer of a server that ignores the limit on tokens.
_MAX_RESULT_CHARS = 8000
_MOST_CALLS = 8  # In one step.
_HOLD_S = 0.25  # The first words wait this long, in case a lone </think> shows them to be thoughts.


class _NoMoreToSay(Exception):
    pass


class Answering:
    def __init__(
        self,
        occasion: Occasion,
        system: str,
        asked: str,
        tools: Sequence[ModelTool],
        say: Callable[[Reply], None],
    ) -> None:
        self._occasion = occasion
        self._settings = occasion.knowledge.settings
        self._system = system
        self._past = [*occasion.briefing.past, Line(who="visitor", text=asked)]
        # Of two with one name the first counts, so a client cannot replace the kiosk's.
        self._tools = {tool.definition.name: tool for tool in reversed(tools)}
        self._say = say
        self._now = asyncio.get_running_loop().time
        self._first_by = self._now() + self._settings.llm_deadline_s
        self._said: list[str] = []  # In this step.
        self._said_chars = 0
        self._steps = 0
        self._wordless = Reply()  # Acts that wait for the next clause.

    async def run(self, servers: Sequence[Server]) -> None:
        """Once a server has spoken, no other takes over. Until then, tools' results are kept."""
        in_order = sorted(servers, key=lambda server: server.is_resting)
        for server in in_order:
            try:
                await self._converse(server, is_last=server is in_order[-1])
            except _NoMoreToSay:
                break
            except Exception as error:  # A server can go wrong at any layer of its client.
                server.fail(error)
                self._occasion.model_failed = True
            if self._said_chars or self._now() >= self._first_by:
                break
        if self._said_chars and self._wordless.acts:
            self._say(self._wordless)

    async def _converse(self, server: Server, *, is_last: bool) -> None:
        self._occasion.model_failed = False
        while self._steps < self._settings.max_steps:
            was_roomy, self._said = server.reasons, []
            response = await self._step(server, is_last)
            self._steps += 1
            if self._said:
                self._past.append(Line(who="avatar", text=" ".join(self._said)))
            if response.finish_reason == "length":
                if self._said or was_roomy or not server.reasons:
                    return
                continue  # Its reasoning took all the tokens, and it now gets room for that.
            if not response.tool_calls:
                return
            if self._steps < self._settings.max_steps:
                self._past += await asyncio.gather(
                    *map(self._use, response.tool_calls[:_MOST_CALLS])
                )
            if self._settings.mode == "agent":
                self._first_by = self._now() + self._settings.llm_deadline_s
        self._occasion.model_failed = True

    async def _step(self, server: Server, is_last: bool) -> messages.ModelResponse:
        def next_by() -> float:
            by = self._now() + server.address.timeout_s
            if self._said_chars:
                return by
            return self._first_by if is_last and server.is_loading else min(by, self._first_by)

        script = Script(self._settings.tags)
        tools = [tool.definition for tool in reversed(self._tools.values())]
        request = server.stream(conversation(self._system, self._past), tools, roomy=server.reasons)
        async with asyncio.timeout_at(next_by()) as silence, request as stream:
            try:
                await self._listen(stream, script, server, lambda: silence.reschedule(next_by()))
            finally:
                server.starts_thinking |= script.began_in_thought
        response = stream.get()
        is_cut = response.finish_reason == "length"
        is_all_thought = is_cut and server.starts_thinking and not script.began_in_thought
        rest = script.rest(is_cut=is_cut, has_spoken=bool(self._said_chars))
        server.learn(script, response)
        self._occasion.input_tokens += response.usage.input_tokens
        self._occasion.output_tokens += response.usage.output_tokens
        self._speak([] if is_all_thought else rest, server)
        return response

    async def _listen(
        self, stream: StreamedResponse, script: Script, server: Server, on_news: Callable[[], None]
    ) -> None:
        """It wakes when the hold is over, also if the server has paused."""
        events, speak_at, chars = aiter(stream), None, 0
        most_tokens = self._settings.max_tokens + self._settings.reasoning_tokens
        coming = asyncio.ensure_future(anext(events, None))
        try:
            while chars <= most_tokens * _CHARS_PER_TOKEN:
                hold_s = speak_at - self._now() if speak_at else 0
                await asyncio.wait([coming], timeout=hold_s if hold_s > 0 else None)
                if coming.done():
                    if (event := coming.result()) is None:
                        return
                    coming = asyncio.ensure_future(anext(events, None))
                    if text := _text(event):
                        server.is_in_use = True
                        script.add(text)
                        chars += len(text)
                        speak_at = speak_at or self._now() + _HOLD_S
                is_due = speak_at and self._now() >= speak_at and not server.starts_thinking
                if script.began_in_thought or is_due:
                    self._speak(script.clauses(), server)
                on_news()
            self._speak([] if server.starts_thinking else script.clauses(), server)
            raise _NoMoreToSay
        finally:
            coming.cancel()
            await asyncio.gather(coming, return_exceptions=True)

    def _speak(self, clauses: Sequence[Reply], server: Server) -> None:
        for clause in clauses:
            if self._settings.mode != "agent" and UNKNOWN in clause.text:
                raise _NoMoreToSay
            if self._said_chars > self._settings.max_tokens * _CHARS_PER_TOKEN:
                raise _NoMoreToSay
            clause = replace(clause, acts=self._wordless.acts + clause.acts)
            if any(map(str.isalnum, clause.text)):
                self._wordless = Reply()
                self._occasion.model = server.address.model
                self._said_chars += len(clause.text)
                self._said.append(clause.text)
                self._say(clause)
            else:
                self._wordless = Reply(acts=tuple(replace(act, word=0) for act in clause.acts))

    async def _use(self, call: messages.ToolCallPart) -> ToolUse:
        # Servers repeat their ids, and some templates take only nine letters and digits.
        use = ToolUse(secrets.token_hex(5)[:9], call.tool_name, {})
        if call.tool_name not in self._tools:
            return changed(use, result="There is no such tool.")
        try:
            use = changed(use, arguments=call.args_as_dict(raise_if_invalid=True))
        except (ValueError, AssertionError):
            return changed(use, result="The arguments must be a JSON object. Try again.")
        self._occasion.emit(use)
        try:
            result = await self._tools[use.name].run(use)
        except Exception as error:  # Its own words may quote the visitor.
            log.warning("A model's tool failed (%s).", type(error).__name__)
            result = "The tool did not answer, so it is not known whether this took effect."
        use = changed(use, result=result[:_MAX_RESULT_CHARS])
        self._occasion.emit(use)
        return use


def _text(event: messages.ModelResponseStreamEvent) -> str:
    match event:
        case messages.PartStartEvent(part=messages.TextPart(content=text)):
            return text
        case messages.PartDeltaEvent(delta=messages.TextPartDelta(content_delta=text)):
            return text
    return ""

"""What a model may call: skills, and the tools that a client runs."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

import pydantic
from pydantic_ai import ToolDefinition

from agents.nlp.briefing import ToolUse
from agents.nlp.responders.base import Occasion
from agents.nlp.responders.skills.declaration import Request, Skill
from bus.events import Tool, ToolCall, ToolResult


@dataclass(frozen=True)
class ModelTool:
    definition: ToolDefinition
    run: Callable[[ToolUse], Awaitable[str]]


def define(name: str, description: str, schema: Mapping[str, Any]) -> ToolDefinition:
    whole = {"type": "object", "properties": {}, **schema}
    return ToolDefinition(
        name=name, description=description, parameters_json_schema=whole, strict=False
    )


def skill_tool(
    skill: Skill, call: Callable[[Skill, Mapping[str, Any]], Awaitable[str | None]]
) -> ModelTool:
    fields: dict[str, Any] = {
        each.name: (each.kind, ...) if each.required else (each.kind | None, None)
        for each in skill.parameters
        if each.kind is not Request
    }
    form = pydantic.create_model(skill.id, **fields)

    async def run(use: ToolUse) -> str:
        try:
            found = form(**use.arguments).model_dump(exclude_none=True)
        except pydantic.ValidationError as error:
            return f"Correct the arguments and try again: {error}"
        return await call(skill, found) or "This tool has no answer."

    return ModelTool(define(skill.id, skill.description, form.model_json_schema()), run)


def client_tool(tool: Tool, occasion: Occasion) -> ModelTool:
    async def run(use: ToolUse) -> str:
        owed = occasion.briefing.owed
        future = owed[use.id] = Future[ToolResult]()
        occasion.report("tool_call", tool.name)
        occasion.emit(ToolCall(call=use.id, name=tool.name, arguments=use.arguments))
        try:
            deadline_s = occasion.knowledge.settings.tool_deadline_s
            result = await asyncio.wait_for(asyncio.wrap_future(future), deadline_s)
        finally:
            owed.pop(use.id, None)
        return f"The tool failed: {result.text}" if result.failed else result.text or "Done."

    return ModelTool(define(tool.name, tool.description, tool.parameters), run)

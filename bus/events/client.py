"""What a client that has a brain of its own asks for, and what it is asked."""

from typing import Any, Literal

from bus.events.base import Event, Value


class Tool(Value, frozen=True, kw_only=True):
    """A function that the client runs for the language model."""

    name: str
    description: str = ""
    parameters: dict[str, Any] = {}  # A JSON Schema of its arguments.


class Introduction(Event, frozen=True, kw_only=True, tag="client.hello"):
    """What the client said of its session. It is sent again to each worker that joins."""

    context: str = ""  # For the language model.
    voice: str = ""
    language: str = ""
    participant: str = ""
    condition: str = ""
    tools: tuple[Tool, ...] = ()


class ClientCommand(Event, frozen=True, kw_only=True, tag="client.command"):
    command: Literal["say", "stop", "express", "gesture"]
    text: str = ""  # Whole clauses to say, or the name of the expression or gesture.
    stream: int = 0  # The parts of one text have one number.
    first: bool = True
    more: bool = False


class ToolCall(Event, frozen=True, kw_only=True, tag="nlp.tool_call"):
    call: str
    name: str
    arguments: dict[str, Any]


class ToolResult(Event, frozen=True, kw_only=True, tag="client.tool_result"):
    call: str
    text: str
    failed: bool = False

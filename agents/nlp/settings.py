"""The `[nlp]` table of kiosk.toml."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

Seconds = Annotated[float, Meta(gt=0, le=120)]


class ModelServer(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """An OpenAI-compatible server."""

    url: Annotated[str, Meta(pattern="^https?://.")]
    model: str
    key_env: str = ""  # The environment variable that holds its key, if it wants one.
    timeout_s: Seconds = 3.0  # Of silence from it, after which the next server is tried.
    extra: dict[str, Any] = {}  # Further fields of each request.
    starts_thinking: bool = False  # Its reasoning has no opening tag. Otherwise this is learnt.


class McpServer(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    url: Annotated[str, Meta(pattern="^https?://.")] = ""
    key_env: str = ""
    command: tuple[str, ...] = ()  # The program and its arguments.
    cwd: str = "."  # From the kiosk's folder.
    env: tuple[str, ...] = ()  # The environment variables that the command is given.
    tools: tuple[str, ...] | None = None  # Those that the model is offered. All, by default.

    def __post_init__(self) -> None:
        if bool(self.url) == bool(self.command):
            raise ValueError('An MCP server needs either "url" or "command"')


class NlpSettings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    mode: Literal["kiosk", "agent", "client"] = "kiosk"  # Who answers: content, model or client.
    threshold: Annotated[float, Meta(ge=0, le=1)] = 0.7  # The least confidence for an answer.
    names: tuple[str, ...] | None = None  # For the recogniser. Taken from the sheet by default.
    skill_deadline_s: Seconds = 3.0
    act_deadline_s: Seconds = 30.0  # For a skill that changes the world.
    llm: tuple[ModelServer, ...] = ()  # In the order to try them.
    llm_deadline_s: Seconds = 7.0  # For the first words, from all servers together.
    llm_without_passages: bool = False  # Lets a model answer when no document bears on it.
    instructions: str = ""  # Added to what a model is told. In agent mode, its whole prompt.
    max_tokens: Annotated[int, Meta(ge=1, le=8000)] = 300  # Of one answer.
    reasoning_tokens: Annotated[int, Meta(ge=0, le=32_000)] = 2000  # More, for one that reasons.
    max_steps: Annotated[int, Meta(ge=1, le=50)] = 5  # Requests to a model for one answer.
    mcp: tuple[McpServer, ...] = ()
    tool_deadline_s: Seconds = 5.0  # For a tool of an MCP server or of the client.
    expressions: tuple[str, ...] = ()  # The avatar's own, which a model's tags may name too.
    gestures: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.mode == "agent" and not self.llm:
            raise ValueError('mode = "agent" needs a [[nlp.llm]] table, with "url" and "model"')
        if self.mcp and self.mode != "agent":
            raise ValueError('[[nlp.mcp]] needs mode = "agent"')

    @property
    def tags(self) -> dict[str, Literal["express", "gesture"]]:
        faces = ("neutral", "happy", "sorry", "surprised", "puzzled", *self.expressions)
        moves = ("wave", "nod", "shake", *self.gestures)
        return {name: "express" if name in faces else "gesture" for name in (*faces, *moves)}

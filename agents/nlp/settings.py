"""The `[nlp]` table of kiosk.toml."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

Seconds = Annotated[float, Meta(gt=0, le=120)]


class ModelServer(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """An OpenAI-compatible server."""

    url: Annotated[str, Meta(pattern="^https?://.")]
    model: str
    key_env: str = ""  # The environment variable that holds its key, if it wants one.
    timeout_s: Seconds = 3.0  # Of silence from it, after which the next server is tried.


class NlpSettings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    mode: Literal["kiosk", "agent", "client"] = "kiosk"  # Who answers: content, model or client.
    threshold: Annotated[float, Meta(ge=0, le=1)] = 0.7  # The least confidence for an answer.
    names: tuple[str, ...] | None = None  # For the recogniser. Taken from the sheet by default.
    skill_deadline_s: Seconds = 3.0
    llm: tuple[ModelServer, ...] = ()  # In the order to try them.
    llm_deadline_s: Seconds = 7.0  # For the first words, from all servers together.
    llm_without_passages: bool = False  # Lets a model answer when no document bears on it.
    instructions: str = ""  # Added to what a model is told.

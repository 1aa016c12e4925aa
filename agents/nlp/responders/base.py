"""The one interface of whatever answers a question after the turn is over."""

from collections.abc import AsyncGenerator, Callable
from dataclasses import dataclass
from typing import Protocol

from agents.nlp.briefing import Briefing, ToolUse
from agents.nlp.matching.knowledge import Knowledge
from agents.nlp.matching.plan import PlanPart
from agents.nlp.responders.sheet import Replies
from agents.nlp.responders.skills.declaration import Request
from bus.events import ToolCall
from bus.events.nlp import Reply, Stage


@dataclass
class Occasion:
    """One deferred reply, as its responders see it."""

    request: Request  # With no text: each part has its own.
    knowledge: Knowledge
    replies: Replies
    report: Callable[[Stage, str], None]
    briefing: Briefing
    emit: Callable[[ToolCall | ToolUse], None]
    say: Callable[[Reply], None]  # Ahead of the reply itself.
    origin: str  # Names the decision to think, among those of all sessions.
    closing: Reply | None = None  # A question to end on, after a model's words.
    model_failed: bool = False
    # What a language model has used so far:
    model: str = ""
    input_tokens: int = 0
    output_tokens: int = 0


class Responder(Protocol):
    streams: bool
    """Its pieces are said as they come. Otherwise it gives one, to be joined with other parts'."""

    def takes(self, part: PlanPart, knowledge: Knowledge) -> bool: ...

    def respond(self, part: PlanPart, occasion: Occasion) -> AsyncGenerator[Reply]:
        """Yields nothing if it has no answer, and the part then gets what the sheet can say."""
        ...

"""How a request is to be answered. A deferred reply carries its plan, so nothing is kept for it."""

import msgspec

from agents.nlp.matching.passages import Passage
from bus.events import Level, Reply


class PlanPart(msgspec.Struct, frozen=True, omit_defaults=True):
    """One question of a request."""

    text: str
    level: Level = "handoff"
    confidence: float = 0.0
    answer: str = ""  # A row or a skill.
    earlier: str = ""  # The question that this one follows up.
    offers: tuple[str, ...] = ()  # The answers that fit well enough to be asked about, best first.
    reply: Reply | None = None  # From a table or a document.
    question_back: Reply | None = None
    call: str = ""  # Of a skill: the call so far, whose values are not read from `text`.
    is_sure: bool = True
    passages: tuple[Passage, ...] = ()
    tools: tuple[str, ...] = ()  # The skills that a language model may call.


Plan = tuple[PlanPart, ...]


def to_token(plan: Plan) -> str:
    return msgspec.json.encode(plan).decode()


def from_token(token: str) -> Plan:
    return msgspec.json.decode(token, type=Plan)

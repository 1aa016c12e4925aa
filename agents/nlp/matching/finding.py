"""A reply that was found outside the sheet."""

from dataclasses import dataclass

from bus.events import Reply


@dataclass(frozen=True)
class Finding:
    reply: Reply
    confidence: float  # The chance that it is right.
    place: str  # Where it was found, for the list of steps.
    question_back: Reply | None = None  # What to ask instead, if that chance is too low.

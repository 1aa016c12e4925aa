"""The public Python API. Skills, plug-ins and research scripts import only from here."""

from agents.nlp.skills import Request, Result, Words, skill
from bus.events import Card, Evidence, Line

__all__ = [
    "Card",
    "Evidence",
    "Line",
    "Request",
    "Result",
    "Words",
    "skill",
]

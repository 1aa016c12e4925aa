"""Runs a skill's function, and checks what comes of it."""

import asyncio
import inspect
import logging
import traceback
from collections.abc import Mapping
from typing import Any, Literal

import msgspec

from agents.nlp.responders.skills.declaration import Result, Skill

log = logging.getLogger(__name__)

Outcome = Result | Literal["failed", "unknown"]

_MAX_CHARS = 5000


class Late(BaseException):
    """Raised inside a skill at its deadline. `except Exception` lets it through."""


def run(skill: Skill, arguments: Mapping[str, Any]) -> Outcome:
    try:
        value = skill.function(**arguments)
        if inspect.iscoroutine(value):
            value = asyncio.run(value)
    except Late:
        raise
    except BaseException as error:
        # The message may quote the visitor, so only the kind and the place are logged.
        frame = traceback.extract_tb(error.__traceback__)[-1]
        place = f"{frame.filename}, line {frame.lineno}"
        log.warning("The skill %s raised %s at %s.", skill.id, type(error).__name__, place)
        return "failed"
    if value is None:
        return "failed"
    result = Result(value) if isinstance(value, str) else value
    try:
        if isinstance(result, Result):
            text = " ".join(result.text.split())[:_MAX_CHARS]
            plain = Result(text, tuple(result.cards), result.expression or "")
            return decode(encode(plain)) if text else "failed"
    except (AttributeError, TypeError, ValueError, msgspec.MsgspecError):
        pass
    log.warning("The skill %s must return text, a Result of text and Cards, or None.", skill.id)
    return "failed"


def encode(outcome: Outcome) -> bytes:
    return msgspec.json.encode(outcome)


def decode(data: bytes) -> Outcome:
    outcome: Outcome = msgspec.json.decode(data, type=Outcome)
    return outcome

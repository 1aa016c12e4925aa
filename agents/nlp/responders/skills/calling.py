"""Calls skills so that one that raises or hangs costs only its own answer."""

import asyncio
import inspect
import logging
import traceback
from collections import defaultdict
from collections.abc import Mapping
from concurrent.futures import Future
from threading import Semaphore, Thread
from typing import Any, Literal

from agents.nlp.responders.skills.declaration import Request, Result, Skill

log = logging.getLogger(__name__)

_MAX_THREADS = 16  # For each skill. A thread that hangs cannot be ended, so they must not pile up.
_MAX_CHARS = 5000


class SkillCaller:
    def __init__(self) -> None:
        self._threads: dict[str, Semaphore] = defaultdict(lambda: Semaphore(_MAX_THREADS))
        self._acts: dict[str, Future[Result | None]] = {}

    async def act(
        self,
        skill: Skill,
        arguments: Mapping[str, Any],
        request: Request,
        key: str,
        deadline_s: float,
    ) -> Result | Literal["failed", "unknown"]:
        """Runs the skill at most once for a `key`. A second call gets the first one's result."""
        given = {each.name: request for each in skill.parameters if each.kind is Request}
        new: Future[Result | None] = Future()
        new.set_running_or_notify_cancel()
        outcome = self._acts.setdefault(key, new)
        if outcome is new:
            every = {**arguments, **given}
            Thread(target=lambda: new.set_result(_result(skill, every)), daemon=True).start()
        try:
            return await asyncio.wait_for(asyncio.wrap_future(outcome), deadline_s) or "failed"
        except TimeoutError:
            return "unknown"

    async def call(
        self, skill: Skill, arguments: Mapping[str, Any], request: Request, deadline_s: float
    ) -> Result | None:
        """None if the skill has no answer, fails or is late."""
        threads = self._threads[skill.id]
        if not threads.acquire(blocking=False):
            log.warning("The skill %s is not called: its earlier calls still hang.", skill.id)
            return None
        given = {each.name: request for each in skill.parameters if each.kind is Request}
        outcome: Future[Result | None] = Future()
        outcome.set_running_or_notify_cancel()

        def run() -> None:
            result = _result(skill, {**arguments, **given})
            threads.release()
            outcome.set_result(result)

        Thread(target=run, name=f"skill {skill.id}", daemon=True).start()
        try:
            return await asyncio.wait_for(asyncio.wrap_future(outcome), deadline_s)
        except TimeoutError:
            log.warning("The skill %s took over %g s.", skill.id, deadline_s)
            return None


def _result(skill: Skill, arguments: Mapping[str, Any]) -> Result | None:
    try:
        value = skill.function(**arguments)
        if inspect.iscoroutine(value):
            value = asyncio.run(value)
    except BaseException as error:
        # The message may quote the visitor, so only the kind and the place are logged.
        frame = traceback.extract_tb(error.__traceback__)[-1]
        place = f"{frame.filename}, line {frame.lineno}"
        log.warning("The skill %s raised %s at %s.", skill.id, type(error).__name__, place)
        return None
    result = Result(value) if isinstance(value, str) else value
    if isinstance(result, Result) and isinstance(result.text, str):
        text = " ".join(result.text.split())[:_MAX_CHARS]
        return Result(text, tuple(result.cards), result.expression) if text else None
    if value is not None:
        log.warning("The skill %s must return text, a Result or None.", skill.id)
    return None

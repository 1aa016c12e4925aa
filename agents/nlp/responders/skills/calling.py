"""Calls skills so that one that raises or hangs costs only its own answer.

A kiosk's skills run in processes that can be stopped. One that was not read from a kiosk's folder
cannot be loaded there, so it runs on a thread, as all do on a system that cannot fork.
"""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Mapping
from concurrent.futures import Future
from functools import partial
from threading import Semaphore, Thread
from typing import Any

from agents.nlp.responders.skills import ledger
from agents.nlp.responders.skills.declaration import Request, Result, Skill
from agents.nlp.responders.skills.host import CAN_FORK, host_of
from agents.nlp.responders.skills.outcome import Outcome, run
from agents.nlp.responders.skills.runner import LOADING_S

log = logging.getLogger(__name__)

_MAX_THREADS = 16  # For each skill. A thread that hangs cannot be ended, so they must not pile up.


class SkillCaller:
    def __init__(self) -> None:
        self._threads: dict[str, Semaphore] = defaultdict(lambda: Semaphore(_MAX_THREADS))
        self._acts: dict[str, Future[Outcome]] = {}  # Of skills that have no folder to note them.

    async def call(
        self, skill: Skill, arguments: Mapping[str, Any], request: Request, deadline_s: float
    ) -> Result | None:
        """None if the skill has no answer, fails or is late."""
        outcome = await self._outcome(skill, arguments, request, None, deadline_s)
        return outcome if isinstance(outcome, Result) else None

    async def act(
        self,
        skill: Skill,
        arguments: Mapping[str, Any],
        request: Request,
        key: str,
        deadline_s: float,
    ) -> Outcome:
        """Runs the skill at most once for a `key`. A second call gets the first one's outcome.

        That is "failed" if it raised or returned None, and "unknown" if it was late or its process
        died. Neither cancelling this nor killing nlp stops the skill.
        """
        return await self._outcome(skill, arguments, request, key, deadline_s)

    async def _outcome(
        self,
        skill: Skill,
        arguments: Mapping[str, Any],
        request: Request,
        key: str | None,
        deadline_s: float,
    ) -> Outcome:
        given = {each.name: request for each in skill.parameters if each.kind is Request}
        arguments, host = {**arguments, **given}, host_of(skill)
        try:
            if host and CAN_FORK:
                outcome = host.submit(skill.id, arguments, deadline_s, key)
                wait_s = deadline_s + LOADING_S  # The warden keeps the deadline itself.
            else:
                outcome, wait_s = self._on_thread(skill, arguments, key), deadline_s
            return await asyncio.wait_for(asyncio.wrap_future(outcome), wait_s)
        except TimeoutError:
            log.warning("The skill %s took over %g s.", skill.id, deadline_s)
        except OSError as error:
            log.error("The skill %s could not be started (%s).", skill.id, error)
        return "unknown"

    def _on_thread(
        self, skill: Skill, arguments: Mapping[str, Any], key: str | None
    ) -> Future[Outcome]:
        outcome: Future[Outcome] = Future()
        outcome.set_running_or_notify_cancel()
        work = partial(run, skill, arguments)
        if key is not None:
            if host := host_of(skill):
                ledger.sweep(host.source.acts)
                work = partial(ledger.once, host.source.acts, key, work)
            elif self._acts.setdefault(key, outcome) is not outcome:
                return self._acts[key]
        threads = self._threads[skill.id]

        def finish() -> None:
            result = work()
            threads.release()
            outcome.set_result(result)

        if threads.acquire(blocking=False):
            Thread(target=finish, name=f"skill {skill.id}", daemon=True).start()
        else:
            log.warning("The skill %s is not called: its earlier calls still hang.", skill.id)
            outcome.set_result("unknown")
        return outcome

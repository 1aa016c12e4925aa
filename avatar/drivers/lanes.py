"""Runs jobs for the live driver, on threads, and hands their results to the event loop."""

import asyncio
import inspect
import os
import sys
import time
from collections import deque
from collections.abc import AsyncGenerator, Callable, Iterator
from threading import Condition, Thread, get_native_id
from typing import Any, cast

from bus.core import Done, Failed, Job, Part

Result = Part | Done | Failed
_Step = Callable[[], bool]  # Says whether there is more to do.


def results(job: Job) -> Iterator[Result]:
    """Does a little more of the job each time that it is advanced."""
    try:
        value = job.work()
        if isinstance(value, Iterator):
            for item in value:
                yield Part(job.name, item)
            value = None
    except (Exception, SystemExit) as error:
        yield Failed(job.name, error)
    else:
        yield Done(job.name, value)


class Lane:
    """One thread, on which owners take turns step by step, however many jobs each has."""

    def __init__(self, name: str) -> None:
        self._steps: dict[object, deque[_Step]] = {}  # By owner, the next in turn first.
        self._changed = Condition()
        self._began: float | None = None
        Thread(target=self._work, name=name, daemon=True).start()

    @property
    def busy_s(self) -> float:
        """How long the present step has been running."""
        began = self._began
        return 0 if began is None else time.monotonic() - began

    def add(self, step: _Step, owner: object = None) -> None:
        with self._changed:
            self._steps.setdefault(owner, deque()).append(step)
            self._changed.notify()

    def _next(self) -> tuple[_Step, object]:
        with self._changed:
            self._changed.wait_for(lambda: self._steps)
            owner = next(iter(self._steps))
            steps = self._steps.pop(owner)
            step = steps.popleft()
            if steps:
                self._steps[owner] = steps
            return step, owner

    def _work(self) -> None:
        while True:
            step, owner = self._next()
            self._began = time.monotonic()
            if step():
                self.add(step, owner)
            self._began = None


def idle_lane(name: str) -> Lane:
    """A lane that gets only the CPU time that nobody else wants, where the system can do that."""

    def give_way() -> bool:
        if sys.platform == "linux":  # Elsewhere this would slow the whole process.
            os.setpriority(os.PRIO_PROCESS, get_native_id(), 19)
        return False

    lane = Lane(name)
    lane.add(give_way)
    return lane


class Lanes(dict[str, Lane]):
    def __missing__(self, name: str) -> Lane:
        return self.setdefault(name, Lane(name))


class RunningJob:
    def __init__(
        self, job: Job, lanes: Lanes, deliver: Callable[[Result], None], owner: object = None
    ) -> None:
        self._loop = asyncio.get_running_loop()
        self._deliver = deliver
        self._over = False
        self._waiting: list[asyncio.TimerHandle | asyncio.Task[None]] = []
        if job.deadline_ms is not None:
            late = Failed(job.name, TimeoutError())
            self._waiting.append(self._loop.call_later(job.deadline_ms / 1000, self._take, late))
        if inspect.isasyncgenfunction(job.work):
            self._waiting.append(self._loop.create_task(self._run_on_loop(job)))
            return
        self._results = results(job)
        if job.lane is None:
            Thread(target=self._run_alone, daemon=True).start()
        else:
            lanes[job.lane].add(self._step, owner)

    def cancel(self) -> None:
        self._over = True
        for waiting in self._waiting:
            waiting.cancel()

    def _take(self, result: Result) -> None:
        if not self._over:
            if not isinstance(result, Part):
                self.cancel()
            self._deliver(result)

    def _step(self) -> bool:
        if self._over:
            return False
        result = next(self._results)
        if not self._over:  # If it was given up meanwhile, even the loop may be gone.
            self._loop.call_soon_threadsafe(self._take, result)
        return isinstance(result, Part)

    def _run_alone(self) -> None:
        while self._step():
            pass

    async def _run_on_loop(self, job: Job) -> None:
        items = cast(AsyncGenerator[Any], job.work())
        try:
            async for item in items:
                self._take(Part(job.name, item))
        except Exception as error:
            self._take(Failed(job.name, error))
        else:
            self._take(Done(job.name))
        finally:
            await items.aclose()

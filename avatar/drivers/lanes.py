"""Runs jobs for the live driver, on threads, and hands their results to the event loop."""

import asyncio
import inspect
import os
import sys
import time
from collections import deque
from collections.abc import AsyncGenerator, Callable, Iterator
from threading import Condition, Thread, get_native_id
from typing import Any, cast, get_args

from bus.core import GIVE_WAY, Done, Failed, Job, Order, Part

Result = Part | Done | Failed
_Step = Callable[[], bool | str]  # Says whether there is more to do, or gives `GIVE_WAY`.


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
    """Threads on which owners take turns, however many jobs each has."""

    def __init__(self, name: str, threads: int = 1) -> None:
        # By order, and then by owner with the next in turn first.
        self._steps: dict[Order, dict[object, deque[_Step]]] = {at: {} for at in get_args(Order)}
        self._changed = Condition()
        self._began: list[float | None] = [None] * threads
        for number in range(threads):
            Thread(target=self._work, args=(number,), name=name, daemon=True).start()

    @property
    def busy_s(self) -> float:
        """How long the oldest present step has been running."""
        return max((time.monotonic() - each for each in self._began if each), default=0)

    def add(self, step: _Step, owner: object = None, order: Order = "shared") -> None:
        with self._changed:
            self._steps[order].setdefault(owner, deque()).append(step)
            self._changed.notify()

    def _next(self) -> tuple[_Step, object, Order]:
        with self._changed:
            self._changed.wait_for(lambda: any(self._steps.values()))
            order, waiting = next(each for each in self._steps.items() if each[1])
            owner = next(iter(waiting))
            steps = waiting.pop(owner)
            step = steps.popleft()
            if steps:
                waiting[owner] = steps
            return step, owner, order

    def _work(self, thread: int) -> None:
        while True:
            step, owner, order = self._next()
            while more := self._timed(step, thread):
                if order != "whole" or more is GIVE_WAY:
                    self.add(step, owner, order)
                    break
            del step, owner  # An idle thread must not keep a visitor's sound or words.

    def _timed(self, step: _Step, thread: int) -> bool | str:
        self._began[thread] = time.monotonic()
        has_more = step()
        self._began[thread] = None
        return has_more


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
            lanes[job.lane].add(self._step, owner, job.order)

    def cancel(self) -> None:
        self._over = True
        for waiting in self._waiting:
            waiting.cancel()

    def _take(self, result: Result) -> None:
        if not self._over:
            if not isinstance(result, Part):
                self.cancel()
            self._deliver(result)

    def _step(self) -> bool | str:
        if self._over:
            return False
        result = next(self._results)
        if not self._over:  # If it was given up meanwhile, even the loop may be gone.
            self._loop.call_soon_threadsafe(self._take, result)
        return isinstance(result, Part) and (GIVE_WAY if result.value is GIVE_WAY else True)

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

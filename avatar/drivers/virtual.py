"""The replay driver: cores on a virtual clock, with no broker, and the same result every time."""

import asyncio
import heapq
import itertools
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from threading import Thread

from avatar.drivers.lanes import Result, results
from avatar.drivers.stamping import GATEWAY, Stamper, hears
from bus.core import Agent, Cancel, Failed, Input, Job, Listen, Part, Tick, Timer
from bus.events import Event, Media, decode, encode


class VirtualDriver:
    """One session. Messages take no time, and a job takes its `virtual_ms`."""

    def __init__(
        self,
        agents: Mapping[str, Agent],
        on_event: Callable[[Event], None],
        session: str = "replay",
    ) -> None:
        self.now_ms = 0
        self._listens = {name: set(agent.listens) for name, agent in agents.items()}
        self._cores = {name: agent.open() for name, agent in agents.items()}
        self._stampers = {name: Stamper(session, name) for name in (GATEWAY, *agents)}
        self._on_event = on_event
        self._undelivered: deque[Event] = deque()
        self._agenda: list[tuple[int, int, tuple[str, str], Callable[[], None]]] = []
        self._tickets = itertools.count()
        self._current: dict[tuple[str, str], int] = {}  # By agent and name; others are cancelled.

    def publish(self, event: Event, source: str = GATEWAY) -> None:
        """Puts an event on the bus now, as the gateway or as an agent that is not running."""
        if source not in self._stampers:
            self._stampers[source] = Stamper(self._stampers[GATEWAY].session, source)
        self._post(source, event)
        self._deliver()

    def run_until(self, time_ms: int) -> None:
        while self._agenda and self._agenda[0][0] <= time_ms:
            at_ms, ticket, key, action = heapq.heappop(self._agenda)
            if self._current.get(key) == ticket:
                del self._current[key]
                self.now_ms = max(self.now_ms, at_ms)
                action()
                self._deliver()
        self.now_ms = max(self.now_ms, time_ms)

    def _post(self, source: str, event: Event) -> None:
        event = self._stampers[source].stamp(event, self.now_ms)
        if not isinstance(event, Media):
            event = decode(event.type, encode(event))  # A plug-in's type becomes a cue, as live.
        self._undelivered.append(event)

    def _deliver(self) -> None:
        while self._undelivered:
            event = self._undelivered.popleft()
            self._on_event(event)
            for name, listens in self._listens.items():
                if hears(name, listens, event):
                    self._feed(name, event)

    def _feed(self, agent: str, item: Input) -> None:
        for output in self._cores[agent].handle(item, self.now_ms):
            match output:
                case Timer(name, at_ms):
                    self._schedule(agent, name, at_ms, partial(self._feed, agent, Tick(name)))
                case Job():
                    self._schedule_step(agent, output, _results(output))
                case Cancel(name):
                    self._current.pop((agent, name), None)
                case Listen(event_type, on=True):
                    self._listens[agent].add(event_type)
                case Listen(event_type):
                    self._listens[agent].discard(event_type)
                case Event():
                    self._post(agent, output)

    def _schedule(self, agent: str, name: str, at_ms: int, action: Callable[[], None]) -> None:
        ticket = self._current[agent, name] = next(self._tickets)
        heapq.heappush(self._agenda, (at_ms, ticket, (agent, name), action))

    def _schedule_step(self, agent: str, job: Job, results: Iterator[Result]) -> None:
        def step() -> None:
            result = _next_in_time(job, results)
            if isinstance(result, Part):
                self._schedule_step(agent, job, results)
            self._feed(agent, result)

        self._schedule(agent, job.name, self.now_ms + job.virtual_ms, step)


def _results(job: Job) -> Iterator[Result]:
    def work() -> object:
        value = job.work()
        return iter(asyncio.run(_collect(value))) if isinstance(value, AsyncIterator) else value

    return results(replace(job, work=work))


async def _collect(items: AsyncIterator[object]) -> list[object]:
    return [item async for item in items]


def _next_in_time(job: Job, results: Iterator[Result]) -> Result:
    if job.deadline_ms is None:
        return next(results)
    future: Future[Result] = Future()
    Thread(target=lambda: future.set_result(next(results)), daemon=True).start()
    try:
        return future.result(job.deadline_ms / 1000)
    except TimeoutError as error:
        return Failed(job.name, error)

"""Both drivers give a core the same results for the same job."""

import asyncio
import threading
from functools import partial

import pytest

from avatar.drivers.lanes import Lane, Lanes, RunningJob
from avatar.drivers.virtual import VirtualDriver
from avatar.processes.loop import run_loop
from bus.core import GIVE_WAY, Agent, Cancel, Done, Failed, Job, Part, Tick, Timer
from bus.events import Event, Status


class Scripted(Agent):
    listens = ("session.status",)

    def __init__(self, outputs):
        self.outputs, self.inputs = outputs, []

    def open(self):
        return self

    def handle(self, item, now_ms):
        if isinstance(item, Event):
            return self.outputs
        self.inputs.append((now_ms, item))
        return []


def play(*outputs):
    agent = Scripted(outputs)
    driver = VirtualDriver({"scripted": agent}, lambda _: None)
    driver.publish(Status())
    driver.run_until(1000)
    return agent.inputs


def virtually(job):
    return [item for _, item in play(job)]


def live(job):
    results = []

    async def collect():
        queue = asyncio.Queue()
        RunningJob(job, Lanes(), queue.put_nowait)
        while not results or isinstance(results[-1], Part):
            results.append(await queue.get())

    run_loop(collect())
    return results


def counting():
    yield from (1, 2)


async def counting_slowly():
    for number in (1, 2):
        yield number


@pytest.mark.parametrize("run", [virtually, live])
class TestAJob:
    def test_returns_its_value(self, run):
        assert run(Job("j", lambda: 7)) == [Done("j", 7)]

    @pytest.mark.parametrize("work", [counting, counting_slowly])
    def test_streams(self, run, work):
        assert run(Job("j", work)) == [Part("j", 1), Part("j", 2), Done("j")]

    def test_that_exits_only_fails(self, run):
        (result,) = run(Job("j", exit))
        assert isinstance(result, Failed)

    def test_that_hangs_is_given_up(self, run):
        never = threading.Event()
        (result,) = run(Job("j", never.wait, lane=None, deadline_ms=20))
        never.set()
        assert isinstance(result.error, TimeoutError)


def test_a_name_holds_one_timer_or_job():
    inputs = play(Timer("a", 10), Timer("a", 30), Job("b", lambda: 1, virtual_ms=20), Cancel("b"))
    assert inputs == [(30, Tick("a"))]


def test_the_loop_suits_mqtt_whatever_the_platforms_default(monkeypatch):
    loops = []

    async def look():
        loops.append(asyncio.get_running_loop())

    monkeypatch.setattr(asyncio.events, "new_event_loop", lambda: pytest.fail("took the default"))
    run_loop(look())
    assert isinstance(loops[0], asyncio.SelectorEventLoop)


def test_one_sessions_backlog_does_not_keep_another_waiting():
    lane, order, gate, done = Lane("test"), [], threading.Event(), threading.Event()
    lane.add(lambda: not gate.wait())
    for owner in "aaaab":
        lane.add(partial(order.append, owner), owner)
    lane.add(done.set, "a")
    gate.set()
    assert done.wait(30)
    assert "".join(order) == "abaaa"


def test_whole_jobs_are_finished_one_by_one_and_spare_ones_come_last():
    lane, order, gate, done = Lane("test"), [], threading.Event(), threading.Event()

    def twice(name):
        order.append(name)
        return order.count(name) < 2

    lane.add(lambda: not gate.wait(), order="whole")
    for name, kind in (
        ("s", "spare"),
        ("x", "shared"),
        ("y", "shared"),
        ("a", "whole"),
        ("b", "whole"),
    ):
        lane.add(partial(twice, name), name, kind)
    lane.add(lambda: len(order) < 10 or done.set(), "z", "spare")
    gate.set()
    assert done.wait(30)
    assert "".join(order) == "aabbxyxyss"


def test_a_whole_job_that_gives_way_goes_behind_those_that_wait():
    lane, order, gate, done = Lane("test"), [], threading.Event(), threading.Event()
    steps = iter([True, GIVE_WAY, False])
    lane.add(lambda: not gate.wait(), "first", "whole")
    lane.add(lambda: order.append("doubtful") or next(steps), "a", "whole")
    lane.add(lambda: order.append("clear"), "b", "whole")
    lane.add(done.set, "c", "spare")
    gate.set()
    assert done.wait(30)
    assert order == ["doubtful", "doubtful", "clear", "doubtful"]

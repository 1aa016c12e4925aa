import asyncio
import gc
import os
import random
import subprocess
import sys
import time
from datetime import datetime

import psutil
import pytest

from agents.nlp.responders.skills import ledger
from agents.nlp.responders.skills.calling import SkillCaller
from agents.nlp.responders.skills.declaration import Request, Result
from agents.nlp.responders.skills.host import host_of
from avatar.kiosk.skills import read_skills

REQUEST = Request("I am Sample Visitor", datetime(2027, 3, 2, 12))
SKILLS = '''
import asyncio, itertools, os, re, time
from pathlib import Path
from avatar.api import Card, Request, Result, skill
from ._words import WORD

COUNT = itertools.count(1)
TABLE = Path(__file__).with_name("table.csv").read_text()

@skill(examples=["Count"])
async def count(request: Request) -> Result:
    """Counts."""
    return Result(f"{WORD} {TABLE} {next(COUNT)}", (Card(id="a", title=request.text),))

@skill(examples=["Do it"])
def do(code: str, request: Request) -> str:
    """Does as it is told."""
    exec(code)
    return str(os.getpid())

@skill(examples=["Book"])
def book(name: str) -> str:
    """Books."""
    time.sleep(0.02)
    with Path(__file__).with_name("booked.txt").open("a") as file:
        print(name, file=file)
    time.sleep(0.02)
    return f"Booked {name}."
'''
CALLER = """
import asyncio, sys
from pathlib import Path
from agents.nlp.responders.skills.calling import SkillCaller
from avatar.kiosk.skills import read_skills

count, do, book = read_skills(Path(sys.argv[1]))
print(asyncio.run(SkillCaller().call(do, {"code": ""}, None, 30)).text, flush=True)
asyncio.run(SkillCaller().act(book, {"name": sys.argv[2]}, None, sys.argv[2], 30))
input()
"""


class Kiosk:
    def __init__(self, folder):
        self.folder = folder
        self.skills = {skill.id: skill for skill in read_skills(folder)}

    def call(self, name, deadline_s=30, **arguments):
        return SkillCaller().call(self.skills[name], arguments, REQUEST, deadline_s)

    def act(self, name, key, deadline_s=30, /, **arguments):
        return SkillCaller().act(self.skills[name], arguments, REQUEST, key, deadline_s)

    async def runner(self):
        return psutil.Process(int((await self.call("do", code="")).text))

    def booked(self):
        return (self.folder / "skills/booked.txt").read_text().split()


@pytest.fixture
def kiosk(tmp_path, monkeypatch):
    monkeypatch.setenv("AVATAR_STATE", str(tmp_path / "state"))
    (tmp_path / "skills").mkdir()
    for name, text in {"all.py": SKILLS, "_words.py": "WORD = 'Old'", "table.csv": "row"}.items():
        (tmp_path / "skills" / name).write_text(text)
    return Kiosk(tmp_path)


def until_ended(*processes):
    def lives(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    give_up_at = time.monotonic() + 30
    while any(map(lives, processes)):
        assert time.monotonic() < give_up_at
        time.sleep(0.01)


@pytest.mark.parametrize("code", ["while True: pass", "re.match('(a+)+$', 'a' * 99 + 'b')"])
async def test_a_spinning_skill_is_stopped_and_the_others_keep_their_variables(kiosk, code):
    first = await kiosk.call("count")
    assert (first.text, first.cards[0].title) == ("Old row 1", REQUEST.text)
    warden = (await kiosk.runner()).parent()
    assert await kiosk.call("do", 0.2, code=code) is None
    await asyncio.sleep(0.3)
    assert (await kiosk.call("count")).text == "Old row 2"
    spinning = asyncio.ensure_future(kiosk.call("do", 0.5, code=code))
    was_slowed = False
    while not spinning.done():
        was_slowed |= any(each.status() == psutil.STATUS_STOPPED for each in warden.children())
        await asyncio.sleep(0.01)
    assert was_slowed
    assert (await kiosk.call("count")).text == "Old row 3"


async def test_a_skill_that_was_late_only_through_waiting_stays_with_its_variables(kiosk):
    runner = await kiosk.runner()
    assert await kiosk.call("do", 1, code="time.sleep(9)") is None
    await asyncio.sleep(0.3)
    assert await kiosk.runner() == runner


async def test_a_killed_process_is_replaced_by_the_version_that_was_checked(kiosk, caplog):
    runner = await kiosk.runner()
    assert runner.nice() > os.nice(0)
    (kiosk.folder / "skills/_words.py").write_text("def (")
    (kiosk.folder / "skills/table.csv").unlink()
    deaf = asyncio.ensure_future(kiosk.call("do", 0.5, code="sum(range(10**15))"))
    await asyncio.sleep(0.1)
    assert (await kiosk.call("count")).text == "Old row 1"
    assert await deaf is None
    until_ended(runner)
    assert await kiosk.call("do", code="raise ValueError(request.text)") is None
    assert await kiosk.call("do", code="os._exit(1)") is None
    assert "do raised ValueError" in caplog.text
    assert "Visitor" not in caplog.text


async def test_old_skills_finish_their_calls_and_leave_no_process(kiosk):
    runner = await kiosk.runner()
    warden = runner.parent()
    booking = asyncio.ensure_future(kiosk.call("do", code="time.sleep(0.1)"))
    await asyncio.sleep(0)
    host_of(kiosk.skills["do"]).retire()
    assert await booking
    until_ended(runner, warden)
    other = Kiosk(kiosk.folder)
    runner = await other.runner()
    Kiosk(kiosk.folder)
    del other
    gc.collect()
    until_ended(runner)


async def test_an_act_runs_once_and_its_outcome_is_told_truthfully(kiosk, monkeypatch):
    cancelled = asyncio.ensure_future(kiosk.act("book", "a", name="first"))
    await asyncio.sleep(0)
    cancelled.cancel()
    again = await asyncio.gather(*(kiosk.act("book", "a", name="second") for _ in range(3)))
    assert again == [Result("Booked first.")] * 3
    swallows = "try: time.sleep(9)\nexcept BaseException: pass"
    for code, outcome in {"1/0": "failed", "os._exit(1)": "unknown", swallows: "unknown"}.items():
        assert await kiosk.act("do", code, 0.5, code=code) == outcome
        assert await kiosk.act("do", code, code="") == outcome
    acts = kiosk.folder / "state/acts"
    assert not any(path.stat().st_mode & 0o077 for path in (acts, *acts.rglob("*")))
    monkeypatch.setattr(ledger, "KEEP_S", -1)
    ledger.sweep(acts)
    assert not any(path.stat().st_size for path in acts.glob("*/*"))
    assert await kiosk.act("book", "a", name="third") == "unknown"
    assert kiosk.booked() == ["first"]


def test_an_act_runs_once_whenever_its_caller_is_killed(kiosk):
    chance, names = random.Random(1), ["a", "b", "c", "d", "e"]
    asyncio.run(kiosk.runner())
    for step, name in enumerate(names):
        command = [sys.executable, "-c", CALLER, kiosk.folder, name]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as caller:
            runner = psutil.Process(int(caller.stdout.readline()))
            warden = runner.parent()
            time.sleep(step * chance.uniform(0.005, 0.02))
            caller.kill()
        assert asyncio.run(kiosk.act("book", name, name=name)) == Result(f"Booked {name}.")
        until_ended(runner, warden)
    assert kiosk.booked() == names

"""Checks that a spinning skill does not slow another session, and leaves the CPU idle (Linux).

One visitor types a question for the spinning skill again and again, while another is timed from
the end of a spoken question to the first audible sample of its answer. The same questions are timed
with no spinning, half of them before it and half after.
"""

import argparse
import asyncio
import statistics
import sys
import tempfile
import time

from scripts.benchmarks import engines
from scripts.benchmarks.questions import FOR_A_SKILL, QUESTIONS, Question
from scripts.benchmarks.visits import Setup, ask
from tests.clients import connect
from tests.live.engine import inspectable_museum

SKILL = '''
import re
from pathlib import Path

from avatar.api import skill


@skill(examples=["Spin the wheel of fortune"])
def spin() -> str:
    """Never ends."""
    with Path(__file__).with_name("calls.txt").open("a") as calls:
        print("called", file=calls)
    {}
'''
BODIES = {"loop": "while True: pass", "regex": 're.match("(a+)+$", "a" * 99 + "b")'}
SCRIPT = (*QUESTIONS[:3], FOR_A_SKILL[0])
MOST_SLOWDOWN = 1.3
MOST_IDLE_CORES = 0.05  # Above what the engine used before.
IDLE_S = 5


async def spin(engine: engines.Engine, times: int) -> None:
    async with connect(engine.url, microphone=False) as client:
        for _ in range(times):
            client.skip()
            await client.send("text", text="Spin the wheel of fortune")
            await asyncio.sleep(3.5)  # Past the skill's deadline, so that each call runs out.


async def one_round(setup: Setup) -> list[tuple[Question, float, bool]]:
    async with setup.visit() as client:
        turns = [await ask(client, question, hear_out=False) for question in SCRIPT]
    return [(q, turn.ms, turn.right) for q, turn in zip(SCRIPT, turns, strict=True)]


async def measure(engine: engines.Engine, times: int) -> bool:
    setup = Setup("other", engine)
    await one_round(setup)  # So that no timed answer is the first of its kind.
    calm = await one_round(setup) + await one_round(setup)
    spinning, busy = asyncio.create_task(spin(engine, times)), []
    while not spinning.done():
        turns = await one_round(setup)
        busy += turns if not (busy and spinning.done()) else []
    await spinning
    calm += await one_round(setup) + await one_round(setup)
    ratios = []
    for question in SCRIPT:
        before, during = (
            statistics.median(ms for asked, ms, _ in turns if asked is question)
            for turns in (calm, busy)
        )
        ratios.append(during / before)
        print(f"{question.text:56}{before:6.0f} ms, beside it {during:6.0f} ms")
    ratio, right = statistics.median(ratios), sum(right for *_, right in busy)
    print(f"Reply time: {ratio:.2f} times (at most {MOST_SLOWDOWN}), the worst {max(ratios):.2f}")
    print(f"Right beside the spinning skill: {right} of {len(busy)}")
    return ratio <= MOST_SLOWDOWN and right == len(busy)


def idle_cores(engine: engines.Engine) -> float:
    before_s = engine.usage().cpu_s
    time.sleep(IDLE_S)
    return max(0, engine.usage().cpu_s - before_s) / IDLE_S


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--times", type=int, default=40, help="how often the skill is asked")
    parser.add_argument("--kind", choices=BODIES, default="loop")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as parent:
        folder = inspectable_museum(parent)
        (folder / "skills").mkdir(exist_ok=True)
        (folder / "skills/spin.py").write_text(SKILL.format(BODIES[arguments.kind]))
        (calls := folder / "skills/calls.txt").touch()
        with engines.ours(str(folder)) as engine:
            before = idle_cores(engine)
            is_quick = asyncio.run(measure(engine, arguments.times))
            after = idle_cores(engine)
        called = len(calls.read_text().split())
    print(f"The skill ran {called} times of {arguments.times}.")
    print(f"Idle: {before:.2f} cores before, {after:.2f} after")
    sys.exit(not (is_quick and called == arguments.times and after - before <= MOST_IDLE_CORES))


if __name__ == "__main__":
    main()

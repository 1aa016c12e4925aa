"""Harms a kiosk 1 s into an answer, and times how long one open session goes without the agent.

Each child process is killed, then frozen; then Mosquitto is restarted. The visitor goes through all
20 questions aloud, and asks again when nothing comes. Exits with 1 if an agent is not back within
2 s of a kill or 4 s of a freeze, or if a right answer takes over 10 s. Linux only.
"""

import asyncio
import itertools
import signal
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from avatar.factories import BUILT_IN
from scripts.benchmarks.outages import FROZEN_LIMIT_S, KILLED_LIMIT_S, outage_s
from scripts.benchmarks.questions import QUESTIONS, Question, questions
from tests.clients import INTERRUPT_AFTER_S, Client, connect, sleep_until
from tests.live.engine import Engine, Mosquitto

ANSWER_LIMIT_S = 10
GIVE_UP_S = 40
ASK_AGAIN_S = 1.2
REST_S = 2  # For nlp to load its further languages, which would slow the next restart.


class Blow(NamedTuple):
    name: str
    strike: Callable[[], None]
    limit_s: float


async def ask_until_answered(client: Client, question: Question) -> float:
    """When the right answer became audible."""
    asked_at = time.monotonic()

    def answered_at() -> float | None:
        right = (u for u in client.utterances.values() if u.answers == [question.answer])
        return next((u.audible_at for u in right if (u.audible_at or 0) > asked_at), None)

    while time.monotonic() < asked_at + GIVE_UP_S:
        await client.say(question.pcm)
        with suppress(TimeoutError):
            return await client.until(answered_at, ASK_AGAIN_S)
    return float("inf")


async def survive(engine: Engine, blows: list[Blow], script: Iterator[Question]) -> bool:
    good = True
    async with connect(engine.url) as client:
        for blow in blows:
            before, after = next(script), next(script)
            answered_at = await ask_until_answered(client, before)
            if answered_at == float("inf"):
                print(f"No right answer to {before.text!r}")
                return False
            await sleep_until(answered_at + INTERRUPT_AFTER_S)
            struck_at = time.monotonic()
            await asyncio.to_thread(blow.strike)
            answer_s = await ask_until_answered(client, after) - struck_at
            cost_s = await outage_s(client, struck_at)
            passed = cost_s < blow.limit_s and answer_s <= ANSWER_LIMIT_S
            good &= passed
            verdict = "" if passed else f"  FAILED, asking {after.text!r}"
            print(f"{blow.name:<22}{cost_s:10.1f} s{answer_s:11.1f} s{verdict}", flush=True)
            await asyncio.sleep(REST_S)
    return good


def strike(engine: Engine, name: str, blow: signal.Signals) -> None:
    engine.child(name).send_signal(blow)


def main() -> int:
    script = itertools.cycle(questions(len(QUESTIONS)))
    kinds = ("killed", signal.SIGKILL, KILLED_LIMIT_S), ("frozen", signal.SIGSTOP, FROZEN_LIMIT_S)
    with Engine(env={"AVATAR_LOG": "critical"}) as engine:
        print(f"{'':<22}{'serves again':>12}{'next answer':>13}")
        blows = [
            Blow(f"{name} {verb}", partial(strike, engine, name, number), limit_s)
            for verb, number, limit_s in kinds
            for name in (*BUILT_IN, "broker")
        ]
        good = asyncio.run(survive(engine, blows, script))
    with (
        tempfile.TemporaryDirectory() as folder,
        Mosquitto(folder) as broker,
        Engine("--broker", broker.url, env={"AVATAR_LOG": "critical"}) as engine,
    ):
        restart = Blow("Mosquitto restarted", broker.restart, KILLED_LIMIT_S)
        good &= asyncio.run(survive(engine, [restart], script))
    return 0 if good else 1


if __name__ == "__main__":
    sys.exit(main())

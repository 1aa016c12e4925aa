"""Harms a kiosk in mid-answer, and times how long one connection waits for its next spoken answer.

Each child process is killed, then frozen; then Mosquitto is restarted. The visitor asks aloud, and
asks again when nothing comes. Exits with 1 if any answer takes over 10 s. Linux only.
"""

import asyncio
import itertools
import signal
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from avatar.lineup import BUILT_IN
from scripts.benchmark.questions import QUESTIONS, Question, questions
from tests.clients import INTERRUPT_AFTER_S, Client, connect, sleep_until
from tests.live.engine import Engine, Mosquitto, wait_until

LIMIT_S = 10
GIVE_UP_S = 40
ASK_AGAIN_S = 1.2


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


async def survive(engine: Engine, blows: dict[str, Callable[[], None]]) -> bool:
    script = itertools.cycle(questions(len(QUESTIONS)))
    waits_s = []
    async with connect(engine.url) as client:
        for name, blow in blows.items():
            answered_at = await ask_until_answered(client, next(script))
            await sleep_until(min(answered_at, time.monotonic()) + INTERRUPT_AFTER_S)
            struck_at = time.monotonic()
            blow()
            waits_s.append(await ask_until_answered(client, next(script)) - struck_at)
            print(f"{name:<22}{waits_s[-1]:5.1f} s", flush=True)
            await asyncio.sleep(5)  # A frozen agent that speech does not need is noticed by now.
            await asyncio.to_thread(wait_until, engine.is_ready, "every agent to be back")
    return max(waits_s) <= LIMIT_S


def strike(engine: Engine, name: str, blow: signal.Signals) -> None:
    engine.child(name).send_signal(blow)


def main() -> int:
    with Engine(env={"AVATAR_LOG": "critical"}) as engine:
        blows = {
            f"{name} {verb}": partial(strike, engine, name, blow)
            for verb, blow in (("killed", signal.SIGKILL), ("frozen", signal.SIGSTOP))
            for name in (*BUILT_IN, "broker")
        }
        good = asyncio.run(survive(engine, blows))
    with (
        tempfile.TemporaryDirectory() as folder,
        Mosquitto(folder) as broker,
        Engine("--broker", broker.url, env={"AVATAR_LOG": "critical"}) as engine,
    ):
        good &= asyncio.run(survive(engine, {"Mosquitto restarted": broker.restart}))
    return 0 if good else 1


if __name__ == "__main__":
    sys.exit(main())

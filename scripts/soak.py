"""Looks for leaks and drift in a running kiosk (Linux). Exits with 1 if it finds either.

--visitors N   N visitors in a row, over the WebSocket and WebRTC in turn. Each is seen, asks
               aloud, and leaves during the answer.
--minutes M    One session, with its camera running, asks question after question.
"""

import argparse
import asyncio
import itertools
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from scripts.benchmark import engines
from scripts.benchmark.engines import Engine, Usage
from scripts.benchmark.questions import QUESTIONS, Question, facing_frames, questions
from scripts.benchmark.tally import Tally, print_table
from scripts.benchmark.visits import Setup, ask, ask_briefly
from tests.clients import connect

MOST_GROWTH = 1.10  # Of memory, and of reply time.
SPARE_HANDLES = 4  # Thread pools start their threads as they first need them.
LEAST_ANSWERED = 0.9  # With fewer, the kiosk has not been put to work.
CLOSE_S = 3  # For the last session's sockets and threads to go.
VISITOR_FRAMES = 15
PERIODS = 5


async def visit(engine: Engine, number: int, question: Question, frames: Sequence[bytes]) -> bool:
    transport = ("websocket", "webrtc")[number % 2]
    async with connect(engine.url, transport, frames=frames[:VISITOR_FRAMES]) as client:
        await client.wait_for("speech.start")  # The greeting, which the question cuts short.
        return await ask_briefly(client, question)


async def at_rest(engine: Engine, label: str) -> Usage:
    await asyncio.sleep(CLOSE_S)
    usage = engine.usage()
    print(
        f"{label:<20} PSS {usage.pss_mb:.0f} MB, RSS {usage.rss_mb:.0f} MB, "
        f"{usage.threads} threads, {usage.descriptors} descriptors",
        flush=True,
    )
    return usage


async def many_visitors(engine: Engine, count: int, frames: Sequence[bytes]) -> bool:
    warm_up = min(count, len(QUESTIONS))
    for number, question in enumerate(questions(warm_up)):
        await visit(engine, number, question, frames)
    before = await at_rest(engine, f"after {warm_up} to warm up")
    answered = 0
    for number, question in enumerate(questions(count)):
        answered += await visit(engine, number, question, frames)
    after = await at_rest(engine, f"after {count} more")
    print(f"{answered} of {count} answered rightly. PSS {after.pss_mb / before.pss_mb - 1:+.1%}")
    return (
        answered >= LEAST_ANSWERED * count
        and after.pss_mb <= MOST_GROWTH * before.pss_mb
        and after.threads <= before.threads + SPARE_HANDLES
        and after.descriptors <= before.descriptors + SPARE_HANDLES
    )


async def long_session(engine: Engine, minutes: float, frames: Sequence[bytes]) -> bool:
    script = questions(len(QUESTIONS))
    periods = {}
    async with Setup("soak", engine, frames=frames).visit() as client:
        for period in range(1, PERIODS + 1):
            tally = periods[f"to minute {minutes * period / PERIODS:g}"] = Tally()
            ends_at = time.monotonic() + minutes * 60 / PERIODS
            with tally.watching(engine):
                for question in itertools.cycle(script):  # The same ones in each period.
                    tally.turns.append(await ask(client, question))
                    if time.monotonic() >= ends_at:
                        break
    print_table("Reply time through one session", periods)
    first, *_, last = periods.values()
    print(f"Drift, last period less first: p50 {last.ms(50) - first.ms(50):+.0f} ms")
    answered = sum(turn.right for turn in last.turns) / len(last.turns)
    return answered >= LEAST_ANSWERED and last.ms(50) <= MOST_GROWTH * first.ms(50)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="the folder of evaluation data")
    parser.add_argument("--visitors", type=int, default=200, help="default 200; 0 for none")
    parser.add_argument("--minutes", type=float, default=30, help="default 30; 0 for none")
    arguments = parser.parse_args()
    frames = facing_frames(arguments.data)
    steady = True
    with engines.ours() as engine:
        if arguments.visitors:
            steady &= asyncio.run(many_visitors(engine, arguments.visitors, frames))
        if arguments.minutes:
            steady &= asyncio.run(long_session(engine, arguments.minutes, frames))
    print("Steady." if steady else "NOT steady.")
    return 0 if steady else 1


if __name__ == "__main__":
    sys.exit(main())

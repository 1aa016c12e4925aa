"""Looks for leaks and drift in a running kiosk (Linux). Exits with 1 if it finds either.

--visitors N   N visitors, a few at once, over the WebSocket and WebRTC in turn. Each is seen, asks
               aloud, and leaves during the answer. Memory must end within 5%.
--minutes M    One session, with its camera running, asks question after question.
"""

import argparse
import asyncio
import itertools
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from scripts.benchmarks import engines
from scripts.benchmarks.engines import Engine, Usage
from scripts.benchmarks.questions import QUESTIONS, Question, facing_frames, questions
from scripts.benchmarks.tally import Tally, print_table
from scripts.benchmarks.visits import GIVE_UP_S, Setup, ask, ask_briefly
from tests.clients import connect

MOST_GROWTH = 1.05  # Of memory.
MOST_DRIFT = 1.10  # Of reply time.
WARM_UP_VISITORS = 2 * len(QUESTIONS)
REPORT_EVERY = 200
SPARE_HANDLES = 4  # Thread pools start their threads as they first need them.
LEAST_ANSWERED = 0.9  # With fewer, the kiosk has not been put to work.
CLOSE_S = 3  # For the last session's sockets and threads to go.
VISITOR_FRAMES = 15
PERIODS = 5


async def visit(engine: Engine, number: int, question: Question, frames: Sequence[bytes]) -> bool:
    transport = ("websocket", "webrtc")[number % 2]
    async with connect(engine.url, transport, frames=frames[:VISITOR_FRAMES]) as client:
        with suppress(TimeoutError):
            await client.wait_for("speech.start", GIVE_UP_S)  # The greeting, which is cut short.
            return await ask_briefly(client, question)
    return False


async def crowd(engine: Engine, count: int, at_once: int, frames: Sequence[bytes]) -> int:
    """How many of them were answered rightly."""
    waiting = enumerate(questions(count))

    async def one_after_another() -> int:
        return sum([await visit(engine, number, question, frames) for number, question in waiting])

    return sum(await asyncio.gather(*(one_after_another() for _ in range(at_once))))


async def at_rest(engine: Engine, label: str) -> Usage:
    await asyncio.sleep(CLOSE_S)
    usage = engine.usage()
    print(
        f"{label:<20} PSS {usage.pss_mb:.0f} MB, RSS {usage.rss_mb:.0f} MB, "
        f"{usage.threads} threads, {usage.descriptors} descriptors",
    )
    sizes = (
        f"{child.cmdline()[-1]} {child.memory_full_info().pss / 1e6:.0f}"
        for child in engine.process.children()
    )
    print(f"{'':<20} PSS of each child: {', '.join(sizes)}", flush=True)
    return usage


async def many_visitors(engine: Engine, count: int, at_once: int, frames: Sequence[bytes]) -> bool:
    warm_up = min(count, WARM_UP_VISITORS)
    await crowd(engine, warm_up, at_once, frames)
    before = after = await at_rest(engine, f"after {warm_up} to warm up")
    answered = 0
    for done in range(0, count, REPORT_EVERY):
        more = min(REPORT_EVERY, count - done)
        answered += await crowd(engine, more, at_once, frames)
        after = await at_rest(engine, f"after {done + more} more")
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
    return answered >= LEAST_ANSWERED and last.ms(50) <= MOST_DRIFT * first.ms(50)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="the folder of evaluation data")
    parser.add_argument("--visitors", type=int, default=1000, help="default 1000; 0 for none")
    parser.add_argument("--at-once", type=int, default=4, help="visitors; default 4")
    parser.add_argument("--minutes", type=float, default=0, help="default 0, for none")
    arguments = parser.parse_args()
    frames = facing_frames(arguments.data)
    steady = True
    with engines.ours() as engine:
        if arguments.visitors:
            steady &= asyncio.run(
                many_visitors(engine, arguments.visitors, arguments.at_once, frames)
            )
        if arguments.minutes:
            steady &= asyncio.run(long_session(engine, arguments.minutes, frames))
    print("Steady." if steady else "NOT steady.")
    return 0 if steady else 1


if __name__ == "__main__":
    sys.exit(main())

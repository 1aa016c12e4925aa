"""Times replies with many sessions on one engine (Linux). Exits 1 if a crowd is too slow.

  together  voice sessions whose questions all end at the same moment: the worst case
  random    sessions with cameras, which each ask at random, 5 s on average after the last answer

Every size gets the same questions, in several rounds, so that a slow minute of the machine does not
fall on one size alone. The visitors run on the same cores as the engine.
"""

import argparse
import asyncio
import sys
from contextlib import AsyncExitStack
from pathlib import Path

from scripts.benchmarks import engines
from scripts.benchmarks.questions import facing_frames, questions
from scripts.benchmarks.tally import Tally, print_table
from scripts.benchmarks.visits import Setup, ask_at_random, ask_together

MOST_TIMES_SLOWER = {4: 1.6, 8: 2.5, 16: 5}
MEAN_GAP_S = 5


async def crowd(setup: Setup, size: int, count: int, tally: Tally) -> None:
    script = questions(count)
    async with AsyncExitStack() as stack:
        visits = (stack.enter_async_context(setup.visit()) for _ in range(size))
        clients = await asyncio.gather(*visits)
        with tally.watching(setup.engine):
            if setup.frames:
                scripts = [script[place::size] for place in range(size)]
                tally.turns += await ask_at_random(clients, scripts, MEAN_GAP_S)
            else:
                for first in range(0, count, size):
                    tally.turns += await ask_together(clients, script[first : first + size])


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="the folder of evaluation data")
    parser.add_argument("--mode", choices=("together", "random"), default="together")
    parser.add_argument("--sessions", type=int, nargs="+", default=[1, 4, 8, 16])
    parser.add_argument("--count", type=int, default=16, help="questions for each size")
    parser.add_argument("--rounds", type=int, default=3, help="times to go through the sizes")
    args = parser.parse_args()
    frames = facing_frames(args.data) if args.mode == "random" else ()
    with engines.museum(renders_ahead=True) as engine:
        setup = Setup("ours", engine, frames=frames)
        tallies = {size: Tally() for size in args.sessions}
        for size in args.sessions * args.rounds:
            asyncio.run(crowd(setup, size, args.count, tallies[size]))
    print_table(f"Sessions, asking: {args.mode}", {str(n): each for n, each in tallies.items()})
    if frames or 1 not in tallies:
        return 0
    ratios = {size: each.ms(50) / tallies[1].ms(50) for size, each in tallies.items()}
    print("p50 against one session's:", ", ".join(f"{n}: {r:.2f}" for n, r in ratios.items()))
    return any(ratios.get(size, 0) > most for size, most in MOST_TIMES_SLOWER.items())


if __name__ == "__main__":
    sys.exit(main())

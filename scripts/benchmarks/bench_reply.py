"""Times replies at the client, for this engine and for Pipecat, turn about in one run (Linux).

A reply time runs from the last voiced sample of a question, streamed in real time, to the first
audible sample of its answer. Only one engine has a session at any moment. Modes:

  kinds      one session with the camera, against Pipecat, for each kind of answer: the sheet's,
             rendered ahead or not, a skill's and a document's, and for real voices
  camera     one session with the camera, hearing each answer out, with processor time and memory
  webrtc     the same over WebRTC, against the WebSocket
  sight      with a talking face against no camera, which bounds what reading lips costs a reply
  stages     where our time goes
  languages  the museum with its four languages against the same with one, in English
  interrupt  from the onset of a word to the halt of the answer, for both engines
"""

import argparse
import asyncio
import statistics
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from scripts.benchmarks import engines
from scripts.benchmarks.kinds import QUESTIONS_A_VISIT, Kind, report_kinds, typed_replies
from scripts.benchmarks.questions import (
    EXAMPLES,
    FOR_A_DOCUMENT,
    FOR_A_SKILL,
    UNSEEN,
    facing_frames,
    orders,
    questions,
)
from scripts.benchmarks.stages import median_stages_ms
from scripts.benchmarks.tally import Tally, print_table
from scripts.benchmarks.visits import Setup, ask, interrupt

MODES = ("kinds", "camera", "webrtc", "sight", "stages", "languages", "interrupt")
COFFEE = Path(__file__).parents[1] / "kiosks" / "coffee"
STAGE_QUESTIONS = 6


async def turn_about(
    setups: Sequence[Setup], count: int, *, hear_out: bool = True
) -> dict[str, Tally]:
    tallies = {setup.name: Tally() for setup in setups}
    for first in range(0, count, QUESTIONS_A_VISIT):
        script = questions(min(QUESTIONS_A_VISIT, count - first), first)
        for setup in setups:
            tally = tallies[setup.name]
            async with setup.visit() as client:
                with tally.watching(setup.engine):
                    tally.turns += [await ask(client, each, hear_out=hear_out) for each in script]
    return tallies


async def interruptions(setup: Setup, count: int) -> Tally:
    script = questions(count + 1)
    tally = Tally()
    async with setup.visit() as client:
        with tally.watching(setup.engine):
            tally.turns = await interrupt(client, script)
    return tally


def print_ratio(name: str, ours: Tally, theirs: Tally, *percentiles: int) -> None:
    ratios = ", ".join(f"p{p} {ours.ms(p) / theirs.ms(p):.2f}" for p in percentiles)
    print(f"{name}, as a share of Pipecat's time: {ratios}")


async def measure(arguments: argparse.Namespace, voice: Setup, pipecat: Setup | None) -> None:
    modes, count = set(arguments.modes), arguments.count
    frames = facing_frames(arguments.data)
    camera = Setup("ours, camera, WebSocket", voice.engine, frames=frames)
    webrtc = Setup("ours, camera, WebRTC", voice.engine, "webrtc", frames)
    setups = [camera] if modes & {"camera", "webrtc"} else []
    setups += [webrtc] if "webrtc" in modes else []
    setups += [pipecat] if pipecat and "camera" in modes else []
    if tallies := await turn_about(setups, count):
        print_table("Reply time, one session", tallies)
    theirs = tallies.get(pipecat.name) if pipecat else None
    if theirs and "camera" in modes:
        print_ratio("With the camera", tallies[camera.name], theirs, 50, 95)
    if "webrtc" in modes:
        p50, p95 = (tallies[webrtc.name].ms(p) - tallies[camera.name].ms(p) for p in (50, 95))
        print(f"WebRTC less WebSocket: p50 {p50:+.0f} ms, p95 {p95:+.0f} ms")
    if "sight" in modes:
        pair = await turn_about([camera, voice], count, hear_out=False)
        print_table("Reply time, with and without the camera", pair)
        turns = zip(*(tally.turns for tally in pair.values()), strict=True)
        delay_ms = statistics.median(seen.ms - unseen.ms for seen, unseen in turns)
        print(f"The same question with the camera, less without: median {delay_ms:+.0f} ms")
    if "stages" in modes:
        stages = await median_stages_ms(camera, questions(min(count, STAGE_QUESTIONS)))
        print("\nOur time by stage, with the camera (medians)")
        print("\n".join(f"{name:<28}{ms:>6.0f} ms" for name, ms in stages.items()))
    if "interrupt" in modes:
        halts = {s.name: await interruptions(s, count) for s in (camera, pipecat) if s}
        print_table("Word onset to the halt of the answer", halts)


def start_kinds(stack: ExitStack, museum: engines.Engine, data: Path, count: int) -> list[Kind]:
    frames = facing_frames(data)
    rendered = Setup("rendered", museum, frames=frames)
    bare = stack.enter_context(engines.museum(renders_ahead=False))
    coffee = stack.enter_context(engines.ours(str(COFFEE)))
    return [
        Kind("sheet, rendered, examples", rendered, EXAMPLES),
        Kind("sheet, rendered, unseen", rendered, UNSEEN),
        Kind("sheet, unrendered, unseen", Setup("unrendered", bare, frames=frames), UNSEEN),
        Kind("skill, unseen", rendered, FOR_A_SKILL),
        Kind("document, unseen", rendered, FOR_A_DOCUMENT),
        Kind("skill, real voices", Setup("coffee", coffee, frames=frames), orders(data, count)),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="the folder of evaluation data")
    parser.add_argument("--modes", nargs="+", choices=MODES, default=["kinds"])
    parser.add_argument(
        "--count", "--questions", type=int, help="questions a row (default 4 with kinds, else 20)"
    )
    parser.add_argument("--alone", action="store_true", help="leave Pipecat out")
    arguments = parser.parse_args()
    arguments.count = arguments.count or (4 if "kinds" in arguments.modes else 20)
    with ExitStack() as stack:
        modes, count = set(arguments.modes), arguments.count
        voice = Setup("ours, voice", stack.enter_context(engines.museum(renders_ahead=True)))
        kinds = start_kinds(stack, voice.engine, arguments.data, count) if "kinds" in modes else []
        pipecat = None
        if not arguments.alone and modes - {"webrtc", "sight", "stages", "languages"}:
            replies = {}
            for kind in kinds:
                no_rows = [question for question in kind.questions[:count] if question.holds]
                replies |= asyncio.run(typed_replies(kind.ours.engine, no_rows))
            pipecat = Setup("Pipecat", stack.enter_context(engines.pipecat(replies)))
        if kinds:
            asyncio.run(report_kinds(kinds, pipecat, count))
        if "languages" in modes:
            one = stack.enter_context(engines.museum(renders_ahead=True, in_english_only=True))
            setups = [Setup("one language", one), Setup("four languages", voice.engine)]
            tallies = asyncio.run(turn_about(setups, count, hear_out=False))
            print_table("English reply time, one voice session", tallies)
        asyncio.run(measure(arguments, voice, pipecat))


if __name__ == "__main__":
    main()

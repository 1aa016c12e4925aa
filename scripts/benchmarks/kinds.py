"""Reply times for each kind of answer, beside Pipecat's for the same sound and the same text."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from scripts.benchmarks.engines import Engine
from scripts.benchmarks.questions import Question
from scripts.benchmarks.tally import Tally
from scripts.benchmarks.visits import Setup, ask
from tests.clients import connect

QUESTIONS_A_VISIT = 5  # Then the next setup has its turn, so a noisy spell falls on all alike.
FAVOURS = """
Pipecat always synthesises as it answers, so "rendered" favours us, and the other rows do not.
An example of the sheet favours us, since it is plainly a whole question.
The synthetic voice is clear and stops dead, which favours both. The real ones are close and clean.
Pipecat has no camera, and is handed each answer's text at no cost, which favours it. It takes the
nearest of the benchmark's own questions, so how often it is right says nothing."""


@dataclass(frozen=True)
class Kind:
    name: str
    ours: Setup
    questions: Sequence[Question]

    def script(self, first: int, end: int) -> list[Question]:
        return [self.questions[index % len(self.questions)] for index in range(first, end)]


async def typed_replies(engine: Engine, script: Sequence[Question]) -> dict[str, tuple[str, str]]:
    """What Pipecat is to say, since the length of a sentence decides its wait."""
    replies = {}
    for question in script:
        async with connect(engine.url, microphone=False) as client:
            await client.send("text", text=question.text)
            start = await client.wait_for("speech.start")
            replies[question.text] = question.answer, start["text"]
    return replies


async def report_kinds(kinds: Sequence[Kind], pipecat: Setup | None, count: int) -> None:
    # By the setup and the first question: kinds that ask the same share one row of Pipecat's.
    tallies: dict[tuple[str, str], Tally] = defaultdict(Tally)
    setups = {setup.name: setup for setup in (*(kind.ours for kind in kinds), pipecat) if setup}
    for first in range(0, count, QUESTIONS_A_VISIT):
        for setup in setups.values():
            scripts = {
                kind.questions[0].text: kind.script(first, min(first + QUESTIONS_A_VISIT, count))
                for kind in kinds
                if setup in (kind.ours, pipecat)
            }
            assert all(question.pcm.size for script in scripts.values() for question in script)
            async with setup.visit() as client:
                for key, script in scripts.items():
                    turns = [await ask(client, question, hear_out=False) for question in script]
                    tallies[setup.name, key].turns += turns
    print(f"\nReply time with the camera, in ms, over {count} questions a row")
    _print_row("", "p50", "p95", "p95/p50", "right", "Pipecat p50", "p95", "times faster")
    for kind in kinds:
        key = kind.questions[0].text
        ours, theirs = tallies[kind.ours.name, key], tallies[pipecat.name if pipecat else "", key]
        _print_row(
            kind.name,
            *(f"{ours.ms(percentile):.0f}" for percentile in (50, 95)),
            f"{ours.ms(95) / ours.ms(50):.1f}",
            f"{sum(turn.right for turn in ours.turns)}/{len(ours.turns)}",
            *(f"{theirs.ms(percentile):.0f}" for percentile in (50, 95)),
            f"{theirs.ms(50) / ours.ms(50):.1f}",
        )
    print(FAVOURS)


def _print_row(name: str, *cells: str) -> None:
    widths = (6, 6, 9, 7, 13, 6, 14)
    print(f"{name:<30}" + "".join(map(str.rjust, cells, widths)), flush=True)

"""A visitor with a stopwatch. Every time is taken at the client."""

import asyncio
import random
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from scripts.benchmarks.engines import Engine
from scripts.benchmarks.questions import WARM_UP, Question
from tests.clients import INTERRUPT_AFTER_S, RATE, Client, Utterance, connect, sleep_until

GIVE_UP_S = 20  # What never comes is counted as having taken this long.
_LONGEST_ANSWER_S = 60
_BREATH_S = 0.7  # Between an answer and the next question.
_FILLER_GAP_S = 2  # The real answer would have followed a filler by now.


@dataclass(frozen=True)
class Turn:
    ms: float
    right: bool


@dataclass(frozen=True)
class Setup:
    name: str
    engine: Engine
    transport: str = "websocket"
    frames: Sequence[bytes] = ()

    @asynccontextmanager
    async def visit(self) -> AsyncIterator[Client]:
        """A session that has been greeted, if it has a camera, and has had one turn."""
        async with connect(self.engine.url, self.transport, frames=self.frames) as client:
            if self.frames:  # No greeting would mean that the camera path is not running.
                await client.wait_for("speech.start")
                await _cut_short(client)
            await ask(client, WARM_UP, hear_out=False)
            yield client


async def ask(client: Client, question: Question, *, hear_out: bool = True) -> Turn:
    turn, answer = await _timed(client, question)
    if answer:
        await (_hear_out(client, answer) if hear_out else _cut_short(client))
    return turn


async def _timed(client: Client, question: Question) -> tuple[Turn, Utterance | None]:
    """From the question's last voiced sample to the first audible one of the real answer."""
    earlier = len(client.utterances)
    _, asked_at = await client.say(question.pcm)
    answer = await _answer(client, question, earlier, asked_at)
    if answer is None:
        return Turn(GIVE_UP_S * 1000, right=False), None
    return Turn((answer.audible_at - asked_at) * 1000, question.is_answered_by(answer)), answer


async def ask_briefly(client: Client, question: Question) -> bool:
    """Whether the right answer begins. It does not wait for its end."""
    earlier = len(client.utterances)
    _, asked_at = await client.say(question.pcm)
    answer = await _answer(client, question, earlier, asked_at)
    return answer is not None and question.is_answered_by(answer)


async def interrupt(client: Client, questions: Sequence[Question]) -> list[Turn]:
    """Asks each question over the answer to the one before: from its onset to the engine's halt."""
    turns = []
    playing = None
    for question in questions:
        if playing:
            await sleep_until(playing.audible_at + INTERRUPT_AFTER_S)
        earlier, messages = len(client.utterances), len(client.messages)
        onset_at, asked_at = await client.say(question.pcm)
        answer = await _answer(client, question, earlier, asked_at)
        if playing:
            halts = (
                message["at"] - onset_at
                for message in client.messages[messages:]
                if message["type"] in ("speech.pause", "speech.stop") and message["at"] > onset_at
            )
            right = answer is not None and question.is_answered_by(answer)
            turns.append(Turn(next(halts, GIVE_UP_S) * 1000, right))
        playing = answer if answer and answer.answers else None  # An apology is over too soon.
    return turns


async def _answer(
    client: Client, question: Question, earlier: int, asked_at: float
) -> Utterance | None:
    """The first utterance from a row, or else the apology. A false start does not count."""

    def heard() -> list[Utterance]:
        new = list(client.utterances.values())[earlier:]
        return [item for item in new if item.audible_at and item.audible_at > asked_at]

    def answer() -> Utterance | None:
        return next(
            (item for item in heard() if item.answers or question.is_answered_by(item)), None
        )

    with suppress(TimeoutError):
        await client.until(heard, GIVE_UP_S)
        if not answer():
            await _hear_out(client, heard()[-1])
        return await client.until(answer, _FILLER_GAP_S)
    return heard()[-1] if heard() else None


async def _hear_out(client: Client, utterance: Utterance) -> None:
    await client.until(lambda: utterance.ending, _LONGEST_ANSWER_S, "the end of an answer")
    await sleep_until(max(utterance.played_until, time.monotonic()) + _BREATH_S)


async def _cut_short(client: Client) -> None:
    await client.send("text", text="Stop.")
    await asyncio.sleep(_BREATH_S)
    if client.utterances:
        last = list(client.utterances.values())[-1]
        await client.until(lambda: last.ending, _LONGEST_ANSWER_S, "the end of an answer")


async def ask_together(clients: Sequence[Client], questions: Sequence[Question]) -> list[Turn]:
    """The questions end at the same moment. The answers are cut short once all have begun."""
    ends_at = time.monotonic() + max(len(each.pcm) for each in questions) / RATE + 0.1

    async def one(client: Client, question: Question) -> Turn:
        await sleep_until(ends_at - len(question.pcm) / RATE)
        return (await _timed(client, question))[0]

    turns = await asyncio.gather(*map(one, clients, questions))
    await asyncio.gather(*map(_cut_short, clients))
    return list(turns)


async def ask_at_random(
    clients: Sequence[Client], scripts: Sequence[Sequence[Question]], mean_gap_s: float
) -> list[Turn]:
    """Each hears an answer out, and then waits for a time that is drawn by chance."""

    async def keep_asking(place: int) -> list[Turn]:
        turns, chance = [], random.Random(place)
        for question in scripts[place]:
            await asyncio.sleep(chance.expovariate(1 / mean_gap_s))
            turns.append(await ask(clients[place], question))
        return turns

    each = await asyncio.gather(*map(keep_asking, range(len(clients))))
    return [turn for turns in each for turn in turns]

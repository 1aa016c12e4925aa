"""The same connection gets a spoken answer after any child dies or hangs."""

import asyncio
import signal

import httpx
import pytest

from avatar.lineup import BUILT_IN
from tests.clients import connect
from tests.live.engine import Engine, Mosquitto
from tests.visitor import speak


@pytest.fixture(scope="module")
def doomed():
    with Engine() as engine:
        yield engine


async def wait_for_outage(client, name):
    """Returns once the agent has been reported down, and then everything as up again."""
    await client.until(lambda: any(name in m.get("down", ()) for m in client.messages))
    await client.until(lambda: not [m for m in client.messages if "down" in m][-1]["down"])


async def assert_answers_aloud(client, question="What are your opening hours?", answer="hours"):
    client.skip()
    await client.say(speak(question))
    start = await client.wait_for("speech.start", answers=[answer])
    await client.until(lambda: client.utterances[start["utterance"]].audible_at)


@pytest.mark.parametrize(
    ("name", "blow"),
    [
        *((name, signal.SIGKILL) for name in (*BUILT_IN, "broker")),
        ("vision", signal.SIGSTOP),
        ("broker", signal.SIGSTOP),
    ],
)
async def test_the_conversation_survives(doomed, name, blow):
    async with connect(doomed.url) as client:
        await client.send("text", text="Where are the toilets?")
        await client.wait_for("speech.start")
        victim = doomed.child(name)
        victim.send_signal(blow)
        if name == "vision":  # Speech does not wait for it.
            await assert_answers_aloud(client, "Can I bring my dog?", "dogs")
            await client.wait_for("speech.end")  # Or the next words would go on from these.
        await wait_for_outage(client, "arbitrator" if name == "broker" else name)
        await assert_answers_aloud(client)
    assert not victim.is_running()
    metrics = await asyncio.to_thread(httpx.get, f"{doomed.url}/metrics")
    assert f'process="{name}"' in metrics.text


async def test_the_conversation_survives_a_restart_of_mosquitto(tmp_path):
    broker = Mosquitto(tmp_path)
    with broker, Engine("--broker", broker.url) as engine:
        async with connect(engine.url) as client:
            await client.send("text", text="Where are the toilets?")
            await client.wait_for("speech.start")
            broker.restart()
            await wait_for_outage(client, "arbitrator")
            await assert_answers_aloud(client)

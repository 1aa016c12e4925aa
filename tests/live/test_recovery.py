"""The same connection gets a spoken answer after any child dies or hangs."""

import asyncio
import os
import signal
from pathlib import Path

import httpx
import pytest

from avatar.factories import BUILT_IN
from tests.clients import connect
from tests.live.engine import Engine, Mosquitto, english_museum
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


@pytest.mark.parametrize("name", ["arbitrator", "broker"])
async def test_an_open_choice_survives(doomed, name):
    async with connect(doomed.url, microphone=False) as client:
        await client.send("text", text="Can I become a member?")
        shown = await client.until(lambda: [m for m in client.messages if m.get("choices")])
        client.skip()
        doomed.child(name).kill()
        await client.wait_for("show", choices=shown[-1]["choices"])
        await client.until(lambda: not [m for m in client.messages if "down" in m][-1]["down"])
        assert (await client.ask("Yes, please.")).answers == ["join"]
    assert "Traceback" not in doomed.output


def test_no_child_reads_its_orders_on_standard_input_while_it_loads(doomed):
    """On Windows that is a deadlock."""
    for name in (*BUILT_IN, "broker"):
        assert Path(f"/proc/{doomed.child(name).pid}/fd/0").readlink() == Path(os.devnull)


async def test_the_conversation_survives_a_restart_of_mosquitto(tmp_path):
    broker = Mosquitto(tmp_path)
    with broker, Engine(english_museum(), "--broker", broker.url) as engine:
        async with connect(engine.url) as client:
            await client.send("text", text="Where are the toilets?")
            await client.wait_for("speech.start")
            broker.restart()
            await wait_for_outage(client, "arbitrator")
            await assert_answers_aloud(client)

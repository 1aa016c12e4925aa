"""Rows of the priority matrix, with real pictures and sound."""

import contextlib

import pytest

from tests.agents.vision.footage import clip
from tests.clients import connect
from tests.visitor import speak


@pytest.fixture
def visitor(engine, data):
    """Gives the client, once greeted, and a function that changes what the camera sees."""
    frames = [next(clip(data / "vision/talking/bbaf2n.mpg")).jpeg]

    def show(photo):
        frames[:] = [(data / f"vision/standing/{photo}.jpg").read_bytes()]

    @contextlib.asynccontextmanager
    async def visit():
        async with connect(engine.url, frames=frames) as client:
            await client.send("inspect", on=True)
            await client.wait_for("speech.start")
            yield client, show

    return visit()


def rules(client):
    return [m["event"]["rule"] for m in client.messages if "rule" in m.get("event", ())]


async def test_an_open_palm_stops_the_answer(visitor):
    async with visitor as (client, show):
        await client.say(speak("What are your opening hours?"))
        number = (await client.wait_for("speech.start", answers=["hours"]))["utterance"]
        show("palm_01453c01")
        await client.wait_for("speech.stop", utterance=number)
        assert "stop_on_palm" in rules(client)


async def test_a_thumb_answers_yes_or_no(visitor):
    async with visitor as (client, show):
        await client.say(speak("Where can I get a coffee?"))
        await client.wait_for("speech.start", answers=["cafe"])
        show("up_06dc2d88")
        await client.wait_for("speech.start", answers=["menu"])
        assert "yes_by_thumb" in rules(client)


async def test_yes_with_a_thumb_down_is_asked_about(visitor):
    yes = speak("Yes, please.")
    async with visitor as (client, show):
        await client.send("text", text="Where is the cafe?")
        await client.wait_for("speech.start", answers=["cafe"])
        await client.wait_for("state", state="asking")
        show("down_030f9a7c")
        await client.until(lambda: any("gesture" in m.get("event", ()) for m in client.messages))
        await client.say(yes)
        assert "yes or a no" in (await client.wait_for("speech.start"))["text"]
        assert "yes_against_gesture" in rules(client)

"""Rows of the priority matrix, with real pictures and sound."""

import contextlib

import cv2
import numpy as np
import pytest

from agents.vision.crowd import Crowd
from agents.vision.sight import Scene, Sight
from models.runtime import Runtime
from tests.agents.vision.footage import frame, swaying
from tests.clients import connect
from tests.visitor import speak


@pytest.fixture
def visitor(engine, data):
    """Gives the client, once the photo's face is greeted, and a function that shows their hand."""

    @contextlib.asynccontextmanager
    async def visit(photo):
        picture = masked(cv2.imread(str(data / f"vision/standing/{photo}.jpg")))
        frames = [frame(each, 0).jpeg for each in swaying(only_the_face(picture))]
        shown = [frame(each, 0).jpeg for each in swaying(picture)]

        def show():
            frames[:] = shown

        async with connect(engine.url, frames=frames) as client:
            await client.send("inspect", on=True)
            await client.wait_for("speech.start")
            yield client, show

    return visit


def masked(picture):
    """A photo's lips cannot move, so its owner must wear a mask to be taken for the speaker."""
    (face, *_) = Sight(Runtime()).look(frame(picture, 0), Scene(), Crowd(None, ())).faces
    ears, mouth = face.points[[234, 454], :2], face.points[14, :2]
    width = int(np.linalg.norm(ears[0] - ears[1]))
    axes = (int(0.32 * width), int(0.18 * width))
    return cv2.ellipse(picture, mouth.astype(int).tolist(), axes, 0, 0, 360, (225, 200, 160), -1)


def only_the_face(picture):
    (face, *_) = Sight(Runtime()).look(frame(picture, 0), Scene(), Crowd(None, ())).faces
    left, top, width, height = cv2.boundingRect(face.points[:, :2].astype(np.int32))
    kept = np.s_[
        max(top - height // 3, 0) : top + height * 7 // 6,
        max(left - width // 6, 0) : left + width * 7 // 6,
    ]
    result = np.full_like(picture, 128)
    result[kept] = picture[kept]
    return result


def rules(client):
    return [m["event"]["rule"] for m in client.messages if "rule" in m.get("event", ())]


async def test_an_open_palm_stops_the_answer(visitor):
    async with visitor("palm_01453c01") as (client, show):
        await client.say(speak("What are your opening hours?"))
        number = (await client.wait_for("speech.start", answers=["hours"]))["utterance"]
        show()
        await client.wait_for("speech.stop", utterance=number)
        assert "stop_on_palm" in rules(client)


async def test_a_thumb_answers_yes_or_no(visitor):
    async with visitor("up_06dc2d88") as (client, show):
        await client.say(speak("Where can I get a coffee?"))
        await client.wait_for("speech.start", answers=["cafe"])
        show()
        await client.wait_for("speech.start", answers=["menu"])
        assert "yes_by_thumb" in rules(client)


async def test_yes_with_a_thumb_down_is_asked_about(visitor):
    yes = speak("Yes, please.")
    async with visitor("down_030f9a7c") as (client, show):
        await client.send("text", text="Where is the cafe?")
        await client.wait_for("speech.start", answers=["cafe"])
        await client.wait_for("state", state="asking")
        show()
        await client.until(lambda: any("gesture" in m.get("event", ()) for m in client.messages))
        await client.say(yes)
        assert "yes or a no" in (await client.wait_for("speech.start"))["text"]
        assert "yes_against_gesture" in rules(client)

"""A client with a brain of its own, and a kiosk with no sheet."""

import pytest

from avatar.api import Replayer
from tests.clients import connect
from tests.live.engine import Engine, wait_until
from tests.visitor import speak

STORY = (
    "Once upon a time, there was a lighthouse at the end of a long pier. Its keeper rose before "
    "dawn, and climbed two hundred steps. He polished the lamp until it shone. Then he slept."
)


@pytest.fixture(scope="module")
def brainless(tmp_path_factory):
    folder = tmp_path_factory.mktemp("client")
    (folder / "kiosk.toml").write_text('[nlp]\nmode = "client"\n')
    with Engine(folder, "--record", folder / "recordings") as running:
        running.recordings = folder / "recordings"
        yield running


def of(client, kind):
    return [message for message in client.messages if message["type"] == kind]


async def test_it_streams_is_interrupted_learns_where_and_the_recording_verifies(brainless):
    question = speak("What is the keeper called?")
    async with connect(brainless.url) as client, connect(brainless.url) as other:
        await client.send("express", name="happy")
        for at in range(0, len(STORY), 3):
            await client.send("say", text=STORY[at : at + 3], more=True)
        number = (await client.wait_for("speech.start"))["utterance"]
        await client.until(lambda: len(of(client, "speech.marks")) > 1)
        await client.until(lambda: len(client.utterances[number].pcm) > 60_000)
        await client.say(question)
        heard = (await client.wait_for("speech.stop", utterance=number))["heard"]
        assert heard.startswith("Once upon") and STORY.startswith(heard) and "slept" not in heard
        assert "keeper" in (await client.wait_for("turn", typed=False, gestures=[]))["text"]
        await client.send("say", text="Nobody knows.")
        await client.send("say", text="Shall I go on?")
        await client.wait_for("speech.start", text="Shall I go on?")
        await client.send("text", text="Yes")
        await client.wait_for("turn", text="Yes")
        assert [each["text"] for each in of(client, "speech.start")][1] == "Nobody knows."
        assert [each["name"] for each in of(client, "expression")] == ["neutral", "happy"]
        assert of(other, "speech.start") == of(other, "turn") == []
    (file,) = wait_until(lambda: list(brainless.recordings.glob(f"*{client.session}*")), "a file")
    wait_until(lambda: Replayer().open(file).failure() is None, "it to verify", timeout_s=10)


async def test_stop_drops_what_waits_and_bad_messages_leave_the_connection_up(brainless):
    async with connect(brainless.url, microphone=False) as client:
        for bad in ({"text": "x" * 30_000}, {"text": 3}, {"text": " "}):
            await client.send("say", **bad)
        await client.send("say", text=STORY)
        await client.send("say", text="This is never said.")
        await client.wait_for("speech.start")
        await client.send("stop")
        await client.send("gesture", name="wave")
        await client.send("say", text="Goodbye.")
        await client.wait_for("speech.start", text="Goodbye.")
    assert [each["code"] for each in of(client, "error")] == ["too_large", *["bad_message"] * 2]
    assert [each["text"] for each in of(client, "speech.start")] == [STORY, "Goodbye."]
    assert of(client, "gesture")[0]["name"] == "wave"


async def test_an_ordinary_kiosk_says_nothing_for_a_client(engine):
    async with connect(engine.url, microphone=False) as client:
        await client.send("say", text="The museum is closed.")
        assert "commands" in (await client.wait_for("error"))["message"]

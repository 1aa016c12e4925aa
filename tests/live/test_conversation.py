"""A visitor's whole path, through the real broker and the real models."""

import asyncio
import json
import subprocess
from pathlib import Path

import httpx
import jsonschema
import numpy as np
import pytest

from tests.clients import connect
from tests.live.engine import AVATAR, Engine, Mosquitto
from tests.visitor import speak


@pytest.mark.parametrize("transport", ["websocket", "webrtc"])
async def test_a_spoken_question_is_answered_aloud(engine, transport):
    async with connect(engine.url, transport) as client:
        await client.say(speak("When do you close?"))
        answer = await client.reply()
        await client.wait_for("state", state="idle")
    assert answer.answers == ["hours"]
    assert [word["word"] for word in answer.words] == answer.text.split()
    assert np.abs(answer.pcm).max() > 3000
    finals = [m["text"] for m in client.messages if m["type"] == "transcript" and m["final"]]
    # On some processors Whisper base hears this voice's "when" as "one".
    assert [text.strip("?.").split()[1:] for text in finals] == [["do", "you", "close"]]
    schema = await asyncio.to_thread(httpx.get, f"{engine.url}/v1/schema")
    validator = jsonschema.Draft202012Validator(schema.json())
    for message in client.messages:
        validator.validate(message)


async def test_a_spoken_stop_ends_the_answer(engine):
    async with connect(engine.url) as client:
        await client.send("text", text="When do you close? And how much are tickets?")
        number = (await client.wait_for("speech.start"))["utterance"]
        await client.say(speak("Stop, please."))
        await client.wait_for("speech.pause", utterance=number)
        await client.wait_for("speech.stop", utterance=number)
        assert (await client.ask("When do you close?")).answers == ["hours"]


async def test_sessions_do_not_hear_each_other(engine):
    async with connect(engine.url) as asking, connect(engine.url) as other:
        await other.send("inspect", on=True)
        await asking.send("text", text="When do you close?", session=other.session)
        await asking.wait_for("speech.start")
        await other.send("text", text="Where are the toilets?")
        await other.wait_for("speech.start")
    assert {m["event"]["session"] for m in other.messages if m["type"] == "event"} == {
        other.session
    }
    assert "close" not in json.dumps([m for m in other.messages if m["type"] == "transcript"])
    assert len(other.utterances) == 1


@pytest.fixture(scope="module")
def on_mosquitto(tmp_path_factory):
    broker = Mosquitto(tmp_path_factory.mktemp("broker"))
    with broker, Engine("--broker", broker.url) as engine:
        yield broker, engine


async def test_a_recording_plays_into_a_live_bus(on_mosquitto):
    broker, engine = on_mosquitto
    recording = Path(__file__).parents[1] / "research" / "version-1.mcap"
    async with connect(engine.url, microphone=False) as client:
        command = [*AVATAR, "replay", recording, "--broker", broker.url]
        player = await asyncio.create_subprocess_exec(*command)
        await client.wait_for("speech.start", answers=["hours"])
        assert await player.wait() == 0


async def test_mosquitto_shows_readable_events_and_takes_cues(on_mosquitto, tmp_path):
    broker, engine = on_mosquitto
    where = ["-h", broker.host, "-p", str(broker.port)]
    with (tmp_path / "bus.log").open("w") as log:
        watcher = subprocess.Popen(  # noqa: ASYNC220
            ["mosquitto_sub", *where, "-v", "-t", "avatar/v1/+/+/+"], stdout=log
        )
    async with connect(engine.url) as client:
        cue = ["-t", "avatar/v1/museum/all/vision.gesture", "-m", '{"gesture": "wave"}']
        subprocess.run(["mosquitto_pub", *where, *cue], check=True)  # noqa: ASYNC221
        assert (await client.reply()).answers == []
        await client.wait_for("state", state="idle")
        await client.say(speak("When do you close?"))
        await client.wait_for("speech.start")
    watcher.terminate()
    watcher.wait()
    lines = dict(line.split(" ", 1) for line in (tmp_path / "bus.log").read_text().splitlines())
    transcript = json.loads(lines[f"avatar/v1/museum/{client.session}/voice.transcript"])
    assert "close" in transcript["text"]
    assert 0 < transcript["start_ms"] < transcript["end_ms"] <= transcript["published_ms"]
    assert 0.5 < transcript["confidence"] <= 1
    assert json.loads(lines[f"avatar/v1/museum/{client.session}/decision"])["rule"]

"""The examples, and the JavaScript client on Node, against a real engine."""

import json
import subprocess
import sys
import wave
from pathlib import Path

import httpx
import jsonschema
import numpy as np
import pytest

from tests.visitor import speak

EXAMPLES = Path(__file__).parents[2] / "examples"
NODE = ["node", "--experimental-websocket"]


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def socket_url(engine):
    return engine.url.replace("http", "ws") + "/v1/ws"


def test_a_node_client_holds_a_conversation_in_valid_messages(engine):
    example = EXAMPLES / "node" / "converse.mjs"
    output = run(*NODE, example, socket_url(engine), "What should I see?", "#2")
    messages = [next(iter(json.loads(line).values())) for line in output.splitlines()]

    validator = jsonschema.Draft202012Validator(httpx.get(f"{engine.url}/v1/schema").json())
    assert [message for message in messages if not validator.is_valid(message)] == []
    assert not validator.is_valid({"type": "speech.start", "utterance": "one"})
    answers = [message["answers"] for message in messages if message["type"] == "speech.start"]
    assert answers == [["highlights"], ["whale"]]
    heard_ms = [message["ms"] for message in messages if message["type"] == "played"][-1]
    marks = [message for message in messages if message["type"] == "speech.marks"]
    assert heard_ms == pytest.approx(marks[-1]["visemes"][-1]["end_ms"], abs=500)


def test_the_served_client_runs_on_node(engine, tmp_path):
    (tmp_path / "client.mjs").write_text(httpx.get(f"{engine.url}/v1/client.js").text)
    (tmp_path / "main.mjs").write_text("""
        import { AvatarClient } from "./client.mjs";
        const client = new AvatarClient({ url: process.argv[2] });
        client.on("ready", () => client.send({ type: "text", text: "Where are the toilets?" }));
        client.on("speech.start", ({ answers }) => console.log(answers[0]));
        client.on("audio", ({ firstSample }) => console.log(firstSample) ?? client.close());
        client.connect();
    """)
    assert run(*NODE, tmp_path / "main.mjs", engine.url).split() == ["toilets", "0"]


def test_the_python_example_saves_the_answer_to_a_spoken_question(engine, tmp_path):
    example = EXAMPLES / "python" / "ask.py"
    question, answer = tmp_path / "question.wav", tmp_path / "answer.wav"
    with wave.open(str(question), "wb") as file:
        file.setparams((1, 2, 44_100, 0, "NONE", ""))
        file.writeframes(speak("Where are the toilets?", 44_100).tobytes())

    assert "cloakroom" in run(sys.executable, example, socket_url(engine), question, answer)
    with wave.open(str(answer)) as file:
        sound = np.frombuffer(file.readframes(file.getnframes()), np.int16)
        assert len(sound) > 3 * file.getframerate() and sound.max() > 3000
    assert len(example.read_text().splitlines()) < 60

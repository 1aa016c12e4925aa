"""The engine inside a program's own event loop, and the examples for each mode."""

import asyncio
import signal
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
import structlog

from avatar.api import Engine, InputError
from tests.agents.nlp.model_server import ModelServer, server_settings
from tests.clients import connect

EXAMPLES = Path(__file__).parents[2] / "examples" / "python"


@pytest.fixture(autouse=True)
def kiosk(tmp_path, monkeypatch):
    monkeypatch.setenv("AVATAR_STATE", str(tmp_path / "state"))
    structlog.reset_defaults()  # As in a new program. A test that captures logs configures it.
    (tmp_path / "kiosk").mkdir()
    (tmp_path / "kiosk" / "kiosk.toml").write_text('[nlp]\nmode = "client"\n')
    return tmp_path / "kiosk"


def belongings():
    handlers = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]
    return handlers, set(psutil.Process().children()), asyncio.all_tasks()


def nothing_is_added_to(before):
    """An earlier test's process may have ended meanwhile."""
    handlers, children, tasks = belongings()
    return (handlers, tasks) == (before[0], before[2]) and children <= before[1]


async def speaks_with_a_moving_face(engine, transport):
    async with connect(engine.url, transport, microphone=False) as client:
        await client.send("hello", arkit_fps=60)
        jaw = (await client.wait_for("arkit.names"))["names"].index("jawOpen")
        await client.wait_for("arkit", utterance=0)
        await client.send("say", text="Ah, hallo.")
        speech = await client.reply()
        await client.wait_for("speech.end")
        await client.wait_for("arkit", utterance=0)
        frames = [m for m in client.messages if m["type"] == "arkit" and m["utterance"]]
        assert max(frame["weights"][jaw] for frame in frames) > 0.25
        assert frames[-1]["ms"] >= speech.words[-1]["end_ms"] - 20


async def test_two_run_at_once_and_leave_nothing_behind(kiosk, capsys):
    before = belongings()
    async with Engine(kiosk) as one, Engine(str(kiosk)) as two:
        assert belongings()[0] == before[0]
        await speaks_with_a_moving_face(one, "websocket")
        await speaks_with_a_moving_face(two, "webrtc")
        with pytest.raises(RuntimeError, match="running already"):
            await one.__aenter__()
    assert nothing_is_added_to(before)
    assert capsys.readouterr().out == ""


async def test_it_starts_again_on_its_port_after_a_failed_and_a_cancelled_start(kiosk):
    before = belongings()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        engine = Engine(kiosk, port=taken.getsockname()[1])
        with pytest.raises(InputError, match="Cannot listen"):
            await engine.__aenter__()
    (kiosk / "skills.py").write_text("import a_module_that_is_missing")
    (kiosk / "kiosk.toml").write_text("")
    (kiosk / "answers.csv").write_text("id,questions,answer\nhours,When do you close?,At five.")
    with pytest.raises(InputError, match=r"skills\.py"):
        await engine.__aenter__()
    (kiosk / "skills.py").unlink()
    for patience_s in (0.001, 0.3):
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(engine.__aenter__(), patience_s)
    assert nothing_is_added_to(before)
    async with engine, connect(engine.url, microphone=False) as client:
        assert (await client.ask("When do you close?")).text == "At five."
    with pytest.raises(RuntimeError, match="not running"):
        _ = engine.url


def run_example(name, *arguments):
    assert len((EXAMPLES / name).read_text().splitlines()) < 60
    command = [sys.executable, EXAMPLES / name, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return " ".join(done.stdout.split())


def test_the_client_mode_example_answers_each_line():
    said = run_example("client_mode.py", "Hello there.", "What time is it?")
    assert said == "You said: Hello there. You said: What time is it?"


async def test_the_agent_mode_example_runs_its_tool_for_the_model(kiosk, monkeypatch):
    monkeypatch.setenv("TEST_KEY", "key")
    call = {"name": "set_lamp", "arguments": '{"colour": "red"}'}
    with ModelServer([call], ["The lamp is red now."]) as model:
        settings = f'[nlp]\nmode = "agent"\n{server_settings(model.url, timeout_s=30)}'
        (kiosk / "kiosk.toml").write_text(settings)
        async with Engine(kiosk) as engine:
            line = "Please turn the lamp red."
            said = await asyncio.to_thread(run_example, "agent_mode.py", engine.socket_url, line)
    assert said.endswith("The lamp is red now.") and "[The lamp turns red]" in said
    assert "lighthouse" in str(model.requests[-1]["messages"])
    assert '"lamp":"red"' in model.requests[-1]["messages"][-1]["content"]

"""Installs and runs the files of docs/extending.md, exactly as they are printed."""

import os
import re
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np

from avatar.api import Recording, Replayer, find_turns
from tests.clients import connect
from tests.live.engine import Engine

PAGE = Path(__file__).parents[2] / "docs" / "extending.md"
LIT, DARK = (cv2.imencode(".jpg", np.full((48, 64), v, np.uint8))[1].tobytes() for v in (200, 25))


def install(folder):
    files = dict(re.findall(r"^`([\w./-]+)`:\n\n```\w+\n(.*?)^```", PAGE.read_text(), re.M | re.S))
    assert len(files["lights/lights.py"].splitlines()) < 40
    files["my-kiosk/answers.csv"] = "id,questions,answer\nhours,When do you close?,At six."
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-index", "--no-build-isolation"]
    subprocess.run([*pip, "--target", folder / "site", folder / "lights"], check=True)
    return os.pathsep.join([str(folder / "site"), *filter(None, [os.environ.get("PYTHONPATH")])])


async def test_the_agent_is_heard_supervised_traced_and_recorded(tmp_path):
    env, frames = {"PYTHONPATH": install(tmp_path)}, [LIT]
    with Engine(tmp_path / "my-kiosk", "--record", tmp_path / "visits", env=env) as engine:
        async with connect(engine.url, microphone=False, frames=frames) as client:
            engine.child("lights").kill()
            await client.wait_for("status", down=["lights"])
            frames[0] = DARK
            assert "too dark" in (await client.wait_for("speech.start"))["text"]
    (file,) = (tmp_path / "visits").glob("*.mcap")
    (turn,) = find_turns(Recording(file).events())
    assert (turn.commit.rule, turn.hops[0].id) == ("too_dark", "lights/2/1")
    assert Replayer().open(file).failure() is None

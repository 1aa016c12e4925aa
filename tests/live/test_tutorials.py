"""Follows docs/tutorials/, exactly as they are printed."""

import contextlib
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

from tests.live.engine import Engine

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"(?:^`([\w./-]+)`:\n\n)?^```(\w+)\n(.*?)^```", re.M | re.S)


def follow(name, folder, start=None):
    """Returns what was printed. `start` stands for `avatar run`, during the command after it."""
    (folder / "examples").symlink_to(ROOT / "examples")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = os.environ | {"PATH": path, "AVATAR_STATE": str(folder / "state")}
    printed, arguments = [], None
    for file, language, text in BLOCK.findall((ROOT / f"docs/tutorials/{name}.md").read_text()):
        if file:
            (folder / file).write_text(text)
        elif language == "text":
            assert text in printed[-1]
        elif text.startswith("avatar run"):
            arguments = shlex.split(text)[2:]
        else:
            with contextlib.chdir(folder), contextlib.ExitStack() as running:
                if arguments is not None:
                    port = running.enter_context(start(*arguments)).port
                    text, arguments = text.replace("localhost:8000", f"localhost:{port}"), None
                done = subprocess.run(["sh", "-ec", text], env=env, capture_output=True, text=True)
            assert done.returncode == 0, text + done.stdout + done.stderr
            printed.append(done.stdout)
    return "".join(printed)


def test_the_operators_new_answers_pass_their_tests(tmp_path):
    assert "9 right" in follow("operator", tmp_path)


def test_the_developers_client_gets_lips(tmp_path, engine):
    assert "lips: TH" in follow("developer", tmp_path, lambda: contextlib.nullcontext(engine))


def test_the_researcher_records_replays_and_exports(tmp_path):
    printed = follow("researcher", tmp_path, Engine)
    assert "answer_request" in printed and "nod_at_a_request" in printed
    assert "Where is the whale?" in (tmp_path / "summary" / "turns.csv").read_text()
    assert "whale" in (tmp_path / "answer.TextGrid").read_text()
    assert len([*tmp_path.glob("*.html"), *tmp_path.glob("*.eaf")]) == 2

"""Installs the last commit outside the checkout, and asks the result a question aloud.

It installs from a built wheel and from a git URL, with each Python that is named, and starts the
engine in a folder that has a `models.py` of its own. It needs uv. Exits with 1 on a failure.
"""

import argparse
import asyncio
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx

from tests.clients import connect
from tests.live.engine import Engine
from tests.visitor import speak

CHECKOUT = Path(__file__).resolve().parents[2]


def run(*command: object) -> None:
    subprocess.run([str(word) for word in command], check=True)


async def answers_aloud(url: str, transport: str) -> bool:
    async with connect(url, transport) as client:
        await client.say(speak("When do you close?"))
        answer = await client.reply()
    return answer.answers == ["hours"] and answer.audible_at is not None


def works(python: str, source: str) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        (home / "models.py").write_text("raise SystemExit('The wrong `models` was imported.')\n")
        run("uv", "venv", "--quiet", "--python", python, home / "venv")
        run("uv", "pip", "install", "--quiet", "--python", home / "venv", source)
        program = ["env", "--chdir", home, home / "venv" / "bin" / "avatar"]
        with Engine(program=program, env={"AVATAR_LOG": "warning"}) as engine:
            files = ("", "avatar.glb", "static/kiosk.js")
            served = all(httpx.get(f"{engine.url}/{file}").is_success for file in files)
            heard = [asyncio.run(answers_aloud(engine.url, t)) for t in ("websocket", "webrtc")]
    return served and all(heard)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pythons", nargs="*", default=["3.11", "3.13"], help="versions or paths")
    pythons = parser.parse_args().pythons
    good = True
    with tempfile.TemporaryDirectory() as scratch:
        clone = Path(scratch, "clone")
        run("git", "clone", "--quiet", CHECKOUT, clone)
        run("uv", "build", "--quiet", "--out-dir", scratch, clone)
        (wheel,) = Path(scratch).glob("*.whl")
        for python in pythons:
            for name, source in (("wheel", str(wheel)), ("git URL", f"git+{clone.as_uri()}")):
                good &= (result := works(python, source))
                print(f"Python {python}, {name}: {'answers' if result else 'FAILS'}", flush=True)
    return 0 if good else 1


if __name__ == "__main__":
    sys.exit(main())

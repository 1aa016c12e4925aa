"""Starts and stops the engines, and reads what their processes use."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from unittest.mock import patch

import httpx
import psutil

from avatar.factories import speaker
from avatar.kiosk.content import read_content
from avatar.kiosk.folder import open_kiosk
from models.runtime import Runtime
from models.store import FOLDER_VARIABLE, Store
from scripts.benchmarks.questions import QUESTIONS, WARM_UP
from scripts.benchmarks.stock_whisper import stock_whisper
from tests.live.engine import inspectable_museum

PIPECAT_VERSION = "1.15.0"
_START_S = 900  # A first start downloads the models.
_SETTLE_S = 300
_IDLE_CORES = 0.15


@dataclass(frozen=True)
class Usage:
    """Summed over all the processes of an engine."""

    cpu_s: float
    pss_mb: float  # Counts a page that several processes share once. RSS counts it for each.
    rss_mb: float
    threads: int
    descriptors: int


@dataclass(frozen=True)
class Engine:
    url: str
    process: psutil.Process

    def usage(self) -> Usage:
        family = [self.process, *self.process.children(recursive=True)]
        memory = [process.memory_full_info() for process in family]
        return Usage(
            cpu_s=sum(sum(process.cpu_times()[:2]) for process in family),
            pss_mb=sum(item.pss for item in memory) / 1e6,
            rss_mb=sum(item.rss for item in memory) / 1e6,
            threads=sum(process.num_threads() for process in family),
            descriptors=sum(process.num_fds() for process in family),
        )

    def settle(self) -> None:
        """Waits out the work of a first start, such as rendering the answers."""
        for _ in range(_SETTLE_S):
            before_s = self.usage().cpu_s
            time.sleep(1)
            if self.usage().cpu_s - before_s < _IDLE_CORES:
                return
        print("The engine is still busy with nobody connected: that is part of what follows.")


@contextmanager
def ours(*options: str) -> Iterator[Engine]:
    command = [sys.executable, "-m", "avatar", "run", *options, "--device", "cpu", "--port"]
    with _serve(command) as engine:
        yield engine


@contextmanager
def museum(*, renders_ahead: bool, in_english_only: bool = False) -> Iterator[Engine]:
    """Its clients may ask for their events."""
    with tempfile.TemporaryDirectory() as parent:
        folder = inspectable_museum(parent, in_english_only)
        if not renders_ahead:
            with (folder / "kiosk.toml").open("a") as settings:
                settings.write("\n[speaker]\ncache_mb = 0\n")
        # Speech that the other engine rendered would otherwise be found in the shared folder.
        own_cache = {"XDG_CACHE_HOME": parent, FOLDER_VARIABLE: str(Store().folder)}
        with ExitStack() as stack:
            with patch.dict(os.environ, {} if renders_ahead else own_cache):
                engine = stack.enter_context(ours(str(folder)))
            yield engine


@contextmanager
def pipecat(replies: Mapping[str, tuple[str, str]]) -> Iterator[Engine]:
    """With the museum's Whisper and voice, as their publishers give them.

    `replies` has an id and a text for each question that no row answers.
    """
    kiosk, runtime = open_kiosk(), Runtime()
    whisper, (piper,) = stock_whisper(kiosk.settings.voice.model), speaker.models(kiosk)
    piper = replace(piper, name=f"{piper.name}-unchanged", convert=None)
    answers = {row.id: row.answer for row in read_content(kiosk).rows}
    setup = {
        "whisper": str(runtime.store.fetch(whisper)),
        "voice": str(next(runtime.store.fetch(piper).glob("*.onnx"))),
        "answers": {q.text: (q.answer, answers[q.answer]) for q in (WARM_UP, *QUESTIONS)}
        | dict(replies),
    }
    python = _pipecat_python(runtime.cache / f"pipecat-{PIPECAT_VERSION}")
    bot = Path(__file__).with_name("pipecat_bot.py")
    with _serve([str(python), "-P", str(bot), json.dumps(setup)]) as engine:
        yield engine


def _pipecat_python(folder: Path) -> Path:
    python, installed = folder / "bin" / "python", folder / "installed"
    if not installed.exists():
        print(f"Installing Pipecat {PIPECAT_VERSION} in {folder}")
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
        uv = shutil.which("uv")
        install = [uv, "pip", "install", "--python", python] if uv else None
        install = install or [sys.executable, "-m", "pip", "--python", python, "install"]
        packages = [f"pipecat-ai[whisper,piper,websocket]=={PIPECAT_VERSION}", "uvicorn"]
        subprocess.run([*install, "--quiet", *packages], check=True)
        installed.touch()
    return python


@contextmanager
def _serve(command: Sequence[str]) -> Iterator[Engine]:
    """Runs the command with a free port as its last argument."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    environment = {name: value for name, value in os.environ.items() if name != "AVATAR_TOKEN"}
    with (
        tempfile.TemporaryFile("a+") as log,
        psutil.Popen([*command, str(port)], stdout=log, stderr=log, env=environment) as process,
    ):
        try:
            engine = Engine(f"http://127.0.0.1:{port}", process)
            _wait_until_healthy(engine)
            engine.settle()
            yield engine
        except Exception:
            log.seek(0)
            print(log.read()[-3000:], file=sys.stderr)
            raise
        finally:
            with suppress(psutil.NoSuchProcess):
                process.terminate()


def _wait_until_healthy(engine: Engine) -> None:
    deadline = time.monotonic() + _START_S
    while engine.process.poll() is None and time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if httpx.get(f"{engine.url}/healthz", trust_env=False).is_success:
                return
        time.sleep(0.5)
    raise RuntimeError(f"The engine at {engine.url} did not start.")

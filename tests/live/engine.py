"""A real `avatar run`, and a real Mosquitto, for tests and benchmarks."""

import atexit
import contextlib
import functools
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

import psutil

from avatar.kiosk.folder import CONFIGS
from tests.programs import need

AVATAR = [sys.executable, "-P", "-m", "avatar"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(condition, what, timeout_s=120):
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return result


def make_certificate(folder):
    """Self-signed, for 127.0.0.1. Returns it and its key."""
    certificate, key = folder / "server.crt", folder / "server.key"
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=kiosk"]
    request += ["-addext", "subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key]
    subprocess.run(request, check=True, capture_output=True)
    return certificate, key


def inspectable_museum(folder, in_english_only=False):
    """A copy whose clients may ask for their session's events."""
    copy = Path(shutil.copytree(CONFIGS / "museum", Path(folder, "museum")))
    if in_english_only:
        lines = (copy / "kiosk.toml").read_text().splitlines(keepends=True)
        english = (line for line in lines if not re.match(r"languages|\w+_(fr|de|es) ", line))
        (copy / "kiosk.toml").write_text("".join(english))
    with (copy / "kiosk.toml").open("a") as settings:
        settings.write("\n[page]\ninspect = true\n")
    return copy


@functools.cache
def english_museum():
    """For a test that needs its own engine and no other language: it starts seconds sooner."""
    parent = tempfile.mkdtemp(prefix="avatar-test-")
    atexit.register(shutil.rmtree, parent)
    return inspectable_museum(parent, in_english_only=True)


def trusting_copy(kiosk, folder):
    """Its visits outlast a gap in the picture, which a busy test machine makes at any moment."""
    copy = Path(shutil.copytree(kiosk, Path(folder, "kiosk")))
    (copy / "matrix.toml").write_text("[rules]\nend_for_someone_else.enabled = false\n")
    return copy


class Engine:
    """`with Engine("--record", folder) as engine:` waits until it is ready, and stops it after."""

    console_token = "console-token-for-tests"

    def __init__(self, *args, env=None, prefix=(), program=AVATAR, port=None, wait=True):
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._command = [*prefix, *program, "run", "--port", str(self.port), *map(str, args)]
        self._env = env or {}
        self._wait = wait

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="avatar-test-"))
        env = {"AVATAR_CONSOLE_TOKEN": self.console_token, "AVATAR_STATE": str(self.folder)}
        self.env = os.environ | env | self._env
        with (self.folder / "output.log").open("wb") as log:
            self.process = subprocess.Popen(self._command, stdout=log, stderr=log, env=self.env)
        try:
            if self._wait:
                wait_until(self._has_started, "the engine to start", timeout_s=900)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.process.send_signal(signal.SIGINT)
        try:
            self.process.wait(20)
        finally:
            self.process.kill()
            print(self.output, end="", file=sys.stderr)
            shutil.rmtree(self.folder)

    @property
    def output(self):
        return (self.folder / "output.log").read_text()

    @property
    def processes(self):
        gateway = psutil.Process(self.process.pid)
        return [gateway, *gateway.children(recursive=True)]

    def child(self, name):
        """The process of an agent, or of the broker."""

        def find():
            for process in self.processes[1:]:
                with contextlib.suppress(psutil.Error):
                    if process.cmdline()[-1:] == [name]:
                        return process
            return None

        return wait_until(find, f"the {name} process")

    def is_ready(self):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with direct.open(f"{self.url}/healthz", timeout=5):
                return True
        except OSError:
            return False

    def _has_started(self):
        assert self.process.poll() is None, self.output
        return " is ready at " in self.output


class Mosquitto:
    """On a free port."""

    def __init__(self, folder, config="allow_anonymous true", host="127.0.0.1"):
        self.host, self.port = host, free_port()
        self.url = f"mqtt://{host}:{self.port}"
        self._file = Path(folder) / "mosquitto.conf"
        user = "user root\n" if os.geteuid() == 0 else ""
        listener = f"listener {self.port} {host}\nset_tcp_nodelay true\n"
        self._file.write_text(f"{user}{listener}{config}\n")

    def __enter__(self):
        program = need("mosquitto", also_in=["/usr/sbin"])
        self.process = subprocess.Popen([program, "-c", self._file], stderr=subprocess.DEVNULL)
        wait_until(self._listens, "Mosquitto", timeout_s=20)
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait()

    def restart(self):
        self.__exit__()
        self.__enter__()

    def _listens(self):
        with socket.socket() as probe:
            return probe.connect_ex((self.host, self.port)) == 0

"""Tries a question on the kiosk's saved content, apart from the visitors' sessions.

`avatar ask` answers in a child process, so nothing is counted and no acting skill is run. The child
starts at the first question, and ends when the content changes or nobody has asked for a while.
"""

import subprocess
import sys
import tempfile
import threading
import weakref
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

import msgspec

from avatar.errors import InputError
from avatar.kiosk.versions import Versions
from models.runtime import Runtime

_PATIENCE_S = 120  # A large sheet is slow to learn the first time.
_IDLE_S = 300  # The child holds a second copy of nlp's models.


class Tried(msgspec.Struct, frozen=True):
    text: str
    answers: list[str]
    asks: list[str]
    level: str
    confidence: float
    steps: list[str]


class Trial:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._child: _Child | None = None
        self._stamp = 0
        self._lock = threading.Lock()

    def ask(self, question: str) -> Tried:
        """Blocks."""
        with self._lock:
            stamp = Versions(self._folder, "console", Runtime(device="cpu")).folder_stamp()
            if not (self._child and self._child.end.alive and stamp == self._stamp):
                self.close()
                self._child, self._stamp = _Child(self._folder), stamp
            return self._child.ask(question)

    def close(self) -> None:
        if self._child:
            self._child.end()


class _Child:
    def __init__(self, folder: Path) -> None:
        command = [sys.executable, "-P", "-m", "avatar", "ask", "--json", f"--kiosk={folder}"]
        with ExitStack() as stack:
            self._errors = stack.enter_context(tempfile.TemporaryFile())
            pipe = subprocess.PIPE
            self._process = stack.enter_context(
                subprocess.Popen(command, bufsize=0, stdin=pipe, stdout=pipe, stderr=self._errors)
            )
            stack.callback(self._process.kill)
            self.end = weakref.finalize(self, stack.pop_all().close)
        self._timer: threading.Timer | None = None

    def ask(self, question: str) -> Tried:
        assert self._process.stdin and self._process.stdout
        self._set_timer(_PATIENCE_S, self._process.kill)
        with suppress(BrokenPipeError):  # It has ended, and said why.
            self._process.stdin.write(" ".join(question.split()).encode() + b"\n")
        for line in self._process.stdout:
            with suppress(msgspec.DecodeError, UnicodeError):  # A skill may print, too.
                tried = msgspec.json.decode(line, type=Tried)
                self._set_timer(_IDLE_S, self.end)
                return tried
        self._errors.seek(0)
        cause = self._errors.read().decode(errors="replace").strip().rpartition("\n")[2]
        self.end()
        raise InputError(cause or "The question got no reply in time. Try again.")

    def _set_timer(self, after_s: float, action: Callable[[], object]) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = threading.Timer(after_s, action)
        self._timer.daemon = True
        self._timer.start()

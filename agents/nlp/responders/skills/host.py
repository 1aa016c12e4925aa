"""nlp's end of the processes that run one version of a kiosk's skills."""

import atexit
import itertools
import logging
import os
import pickle
import socket
import subprocess
import sys
import weakref
from collections.abc import Iterable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from multiprocessing.connection import Connection
from queue import SimpleQueue
from threading import Lock, Thread
from typing import Any

from agents.nlp.responders.skills.declaration import Skill
from agents.nlp.responders.skills.outcome import Outcome
from agents.nlp.responders.skills.runner import Call, Logged, Source

CAN_FORK = hasattr(os, "fork")
_WARDEN = "agents.nlp.responders.skills.warden"
_EXIT_S = 1

_hosts: weakref.WeakKeyDictionary[object, "Host"] = weakref.WeakKeyDictionary()


def house(skills: Iterable[Skill], source: Source) -> None:
    """From now on these skills run in processes, which load them from `source`."""
    host = Host(source)
    _hosts.update({skill.function: host for skill in skills})


def host_of(skill: Skill) -> "Host | None":
    return _hosts.get(skill.function)


def hosts_of(skills: Iterable[Skill]) -> set["Host"]:
    return {host for skill in skills if (host := host_of(skill))}


class Host:
    """Its processes start with the first call, and end when it is retired or forgotten."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._lock = Lock()
        self._link: _Link | None = None
        self._is_retired = False

    def warm(self) -> None:
        if CAN_FORK:
            with self._lock, suppress(OSError):  # The first call tries again, and reports it.
                self._linked()

    def retire(self) -> None:
        """Calls that are under way still finish."""
        with self._lock:
            self._is_retired = True
            self._unlink()

    def submit(
        self, skill: str, arguments: Mapping[str, Any], deadline_s: float, key: str | None
    ) -> Future[Outcome]:
        with self._lock:
            outcome = self._linked().submit(skill, pickle.dumps(arguments), deadline_s, key)
            if self._is_retired:
                self._unlink()
            return outcome

    def _linked(self) -> "_Link":
        if not self._link or self._link.has_ended:
            self._link = _Link(self.source)
            weakref.finalize(self, self._link.outbox.put, None)
        return self._link

    def _unlink(self) -> None:
        if self._link:
            self._link.outbox.put(None)
        self._link = None


class _Link:
    """Threads send and receive, so that no event loop ever waits for the warden."""

    def __init__(self, source: Source) -> None:
        self.has_ended = False
        self.outbox: SimpleQueue[Source | Call | None] = SimpleQueue()
        self.outbox.put(source)
        self._numbers = itertools.count()
        self._pending: dict[int, Future[Outcome]] = {}
        self._lock = Lock()
        self._socket, theirs = socket.socketpair()
        self._socket.setblocking(True)
        theirs.setblocking(True)
        paths = os.pathsep.join(map(os.path.abspath, sys.path))
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", _WARDEN, str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                env={"OPENBLAS_NUM_THREADS": "1", **os.environ, "PYTHONPATH": paths},
                # Ctrl-C must not cut an act short. In a new session, niceness would not count.
                process_group=0,
            )
        atexit.register(self._hang_up)
        for work in (self._send, self._receive):
            pipe = Connection(os.dup(self._socket.fileno()))
            Thread(target=work, args=[pipe], name="skills", daemon=True).start()

    def submit(
        self, skill: str, arguments: bytes, deadline_s: float, key: str | None
    ) -> Future[Outcome]:
        outcome: Future[Outcome] = Future()
        outcome.set_running_or_notify_cancel()
        with self._lock:
            if self.has_ended:
                outcome.set_result("unknown")
            else:
                number = next(self._numbers)
                self._pending[number] = outcome
                self.outbox.put(Call(number, skill, arguments, deadline_s, key))
        return outcome

    def _send(self, pipe: Connection) -> None:
        with pipe, suppress(OSError):
            while message := self.outbox.get():
                pipe.send(message)
            pipe.send(None)

    def _receive(self, pipe: Connection) -> None:
        with pipe, suppress(EOFError, OSError):
            while True:
                match pipe.recv():
                    case Logged(logger, level, text):
                        logging.getLogger(logger).log(level, "%s", text)
                    case (number, outcome):
                        self._pending.pop(number).set_result(outcome)
        with self._lock:
            self.has_ended = True
        self.outbox.put(None)
        for outcome in self._pending.values():
            outcome.set_result("unknown")
        self._process.wait()
        atexit.unregister(self._hang_up)
        self._socket.close()

    def _hang_up(self) -> None:
        with suppress(OSError, subprocess.TimeoutExpired):  # It stays to finish an act.
            self._socket.shutdown(socket.SHUT_RDWR)
            self._process.wait(_EXIT_S)

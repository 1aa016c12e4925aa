"""Starts the engine's child processes, and starts each again when it dies or hangs."""

import asyncio
import contextlib
import logging
import os
import pickle
import secrets
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Self

import msgspec

from avatar.errors import InputError
from avatar.kiosk.folder import Kiosk
from avatar.processes.child import BROKER, Orders
from avatar.processes.stillness import Stillness
from bus.address import BrokerAddress
from models.runtime import Device

_POLL_S = 0.05
_BACK_OFF_S = (0, 0, 0.5, 1, 2, 5, 10, 30)  # By the number of early deaths in a row.
_SETTLED_S = 10  # A child that lived this long did not die early.
_LOADING_S = 300  # For the first heartbeat: a large sheet is embedded before it.
_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",  # Its idle threads spin, on cores that inference needs.
    "MALLOC_ARENA_MAX": "2",  # glibc keeps freed memory in an arena for each thread.
}

_log = logging.getLogger(__name__)


def new_worker_id(name: str) -> str:
    return f"{name}-{secrets.token_hex(4)}"


@dataclass
class _Child:
    name: str
    process: subprocess.Popen[bytes]
    worker_id: str
    born: float
    has_worked: bool = False
    stillness: Stillness | None = None  # While its heartbeat is late.


class Supervisor:
    """Leaving its `with` block ends every child."""

    def __init__(
        self, names: Iterable[str], kiosk: Kiosk, owner: str, address: BrokerAddress, device: Device
    ) -> None:
        self._names = tuple(names)
        self._kiosk = pickle.dumps(kiosk)
        self._owner = owner
        self._address = address
        self._device = device
        self._children: dict[str, _Child] = {}
        self._have_worked: set[str] = set()

    def __enter__(self) -> Self:
        try:
            for name in self._names:
                self._spawn(name)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        for child in self._children.values():
            child.process.kill()  # They store nothing that is not written in one rename.
        for child in self._children.values():
            with child.process:  # Closes its pipes, unless `_reap` has, and waits.
                pass

    def heard_from(self, worker_id: str) -> None:
        """`worker_id` is one from a heartbeat, or `BROKER`."""
        for child in self._children.values():
            if child.worker_id == worker_id:
                child.has_worked, child.stillness = True, None
                self._have_worked.add(child.name)

    def suspect(self, worker_id: str) -> None:
        """Its heartbeat is late. It is ended if it also stands still, and else given longer."""
        for child in self._children.values():
            if child.worker_id == worker_id and child.has_worked and not child.stillness:
                child.stillness = Stillness(child.process.pid)

    def hung(self, worker_id: str) -> None:
        for child in self._children.values():
            if child.worker_id == worker_id and child.has_worked and child.process.poll() is None:
                _log.error('event="a process has hung" child=%s', child.name)
                child.process.kill()

    async def run(self, on_restart: Callable[[str], None]) -> None:
        """Raises `InputError` if a child ends before it has ever worked."""
        async with asyncio.TaskGroup() as tasks:
            for name in self._names:
                tasks.create_task(self._keep_alive(name, on_restart))

    async def _keep_alive(self, name: str, on_restart: Callable[[str], None]) -> None:
        early_deaths = 0
        while True:
            child = self._children[name]
            while (status := child.process.poll()) is None:
                if not child.has_worked and time.monotonic() - child.born > _LOADING_S:
                    child.process.kill()
                if child.stillness and child.stillness.is_frozen(time.monotonic()):
                    child.stillness = None
                    self.hung(child.worker_id)
                await asyncio.sleep(_POLL_S)
            cause = _reap(child.process)
            if status > 0 and name not in self._have_worked:
                raise InputError(cause or f"The {name} process could not start: see above.")
            _log.error('event="a process ended" child=%s status=%d cause=%r', name, status, cause)
            settled = child.has_worked and time.monotonic() - child.born > _SETTLED_S
            early_deaths = 0 if settled else min(early_deaths + 1, len(_BACK_OFF_S) - 1)
            await asyncio.sleep(_BACK_OFF_S[early_deaths])
            self._spawn(name)
            on_restart(name)

    def _spawn(self, name: str) -> None:
        worker_id = BROKER if name == BROKER else new_worker_id(name)
        process = subprocess.Popen(
            # -P keeps a `models.py` in the working folder from standing in for our package.
            [sys.executable, "-P", "-m", "avatar.processes.child", name],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            env=_ENVIRONMENT | dict(os.environ),
        )  # In our own session: Linux shares the CPU evenly among sessions, whatever the niceness.
        self._children[name] = _Child(name, process, worker_id, time.monotonic())
        is_restart = name in self._have_worked
        orders = Orders(
            worker_id, self._kiosk, self._owner, self._address, self._device, is_restart
        )
        assert process.stdin
        with contextlib.suppress(BrokenPipeError):  # Dead already, which `_keep_alive` will see.
            process.stdin.write(msgspec.json.encode(orders) + b"\n")


def _reap(process: subprocess.Popen[bytes]) -> str:
    """Closes an ended child's pipes, and returns the cause that it gave."""
    with process:
        assert process.stdout
        return process.stdout.read().decode(errors="replace") if process.wait() == 2 else ""

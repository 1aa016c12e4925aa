"""Worker processes that take one item at a time, so that a crash costs only that item."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

Item = TypeVar("Item")
Value = TypeVar("Value")
_GRACE_S = 5  # For a worker to remove what it has half written.


def each_done(
    work: Callable[[Item], Value], items: Iterable[Item], jobs: int
) -> Generator[tuple[int, Value | None], None, None]:
    """Each item's number with what `work` made of it, or None if its process died."""
    waiting = enumerate(items)
    busy: dict[Any, tuple[_Worker, int]] = {}

    def start_next(worker: _Worker | None) -> None:
        if numbered := next(waiting, None):
            number, item = numbered
            worker = worker or _Worker(work)
            busy[worker.pipe] = worker, number
            with suppress(OSError):  # It has died, which the next `recv` will show.
                worker.pipe.send(item)
        elif worker:
            worker.stop()

    try:
        for _ in range(jobs):
            start_next(None)
        while busy:
            for pipe in wait(list(busy)):
                worker, number = busy.pop(pipe)
                try:
                    value = worker.pipe.recv()
                except (EOFError, OSError):
                    worker.stop()
                    start_next(None)
                    yield number, None
                else:
                    start_next(worker)
                    yield number, value
    finally:
        for worker, _ in busy.values():
            worker.process.terminate()
        for worker, _ in busy.values():
            worker.stop()


class _Worker:
    def __init__(self, work: Callable[[Any], object]) -> None:
        context = multiprocessing.get_context("spawn")  # A fork would copy other threads' locks.
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(work, theirs))
        self.process.start()
        theirs.close()

    def stop(self) -> None:
        self.pipe.close()
        self.process.join(_GRACE_S)
        self.process.kill()
        self.process.join()


def _serve(work: Callable[[Any], object], pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent hears Ctrl-C, and ends us.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        while True:
            pipe.send(work(pipe.recv()))


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)

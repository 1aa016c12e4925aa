"""The event loop that every process runs on."""

import asyncio
import selectors
import time
from collections import deque
from collections.abc import Coroutine
from typing import Any

_BUSY_READS, _BUSY_WITHIN_S = 120, 0.5  # About what five microphones cause.
_NAP_S = 0.008


class NappingSelector(selectors.DefaultSelector):
    """In a crowd it lets messages gather, since waking up costs more than a small message does."""

    def __init__(self) -> None:
        super().__init__()
        self._reads_s = deque([-_BUSY_WITHIN_S] * _BUSY_READS, _BUSY_READS)

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        is_busy = timeout != 0 and time.monotonic() - self._reads_s[0] < _BUSY_WITHIN_S
        ready = super().select(0 if is_busy else timeout)
        if is_busy and not ready:
            time.sleep(min(timeout or _NAP_S, _NAP_S))
            ready = super().select(0)
        self._reads_s.extend([time.monotonic()] * len(ready))
        return ready


def run_loop(main: Coroutine[Any, Any, None]) -> None:
    # aiomqtt needs `add_reader`, which the default loop on Windows lacks.
    loop = asyncio.SelectorEventLoop(NappingSelector())
    with asyncio.Runner(loop_factory=lambda: loop) as runner:
        runner.run(main)

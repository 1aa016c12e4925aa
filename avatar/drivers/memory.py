"""Gives back the memory that ended sessions left behind."""

import asyncio
import ctypes
import gc
import platform
from collections.abc import Sized

_CLOSING_S = 1  # For a session's connection and jobs to end.


def release_when_idle(sessions: Sized) -> None:
    """It takes some milliseconds, so it is left out if there is a session by then."""
    asyncio.get_running_loop().call_later(_CLOSING_S, _release, sessions)


def _release(sessions: Sized) -> None:
    if len(sessions):
        return
    gc.collect()  # A WebRTC connection is a cycle of objects that hold codecs' buffers.
    trim_heap()


def trim_heap() -> None:
    if platform.libc_ver()[0] == "glibc":  # It keeps the gaps between blocks that are in use.
        ctypes.CDLL(None).malloc_trim(0)

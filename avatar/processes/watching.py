"""Follows the files in a folder."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, suppress
from pathlib import Path

_SETTLE_S = 0.25  # A file that has not changed for so long is taken to be written.
_UNANNOUNCED_S = 2  # Network drives, and links to files elsewhere, report no changes.
_STEP_MS = 100


async def changes(folder: Path, stamp: Callable[[], int], known: int) -> AsyncGenerator[None]:
    """Yields whenever `stamp`, which sums up the files that matter, settles on a new value."""
    async with aclosing(_hints(folder)) as hints:
        async for _ in hints:
            earlier, seen = known, await asyncio.to_thread(stamp)
            while seen != earlier:
                await asyncio.sleep(_SETTLE_S)
                earlier, seen = seen, await asyncio.to_thread(stamp)
            if seen != known:
                known = seen
                yield


async def _hints(folder: Path) -> AsyncGenerator[None]:
    """Yields when something may have changed."""
    from watchfiles import awatch  # Not at the top, so that a restart does not wait for it.

    while True:
        yield
        # The folder may be missing for now, or the system may have no watches left.
        with suppress(OSError, RuntimeError):
            events = awatch(
                folder,
                watch_filter=None,
                debounce=int(_SETTLE_S * 1000),
                step=_STEP_MS,
                rust_timeout=int(_UNANNOUNCED_S * 1000),
                yield_on_timeout=True,
                force_polling=False,  # Its polling would go through recordings too.
                ignore_permission_denied=True,
            )
            async with aclosing(events):
                async for _ in events:
                    yield
        await asyncio.sleep(_UNANNOUNCED_S)

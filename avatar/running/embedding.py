"""Runs a kiosk inside another program's event loop."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any, Self

from avatar.errors import InputError
from avatar.running.launch import Options, Plan, launch
from models.runtime import Device
from models.store import ModelError

_Place = str | PathLike[str] | None


class Engine:
    """`async with Engine(folder) as engine:` serves a kiosk at `engine.url` until the block ends.

    The arguments are the options of `avatar run`, but the port is a free one unless it is given.
    Entering waits until the kiosk is ready, and raises `InputError` if it cannot start.
    """

    def __init__(
        self,
        kiosk: _Place = None,
        *,
        host: str = "127.0.0.1",
        port: int = 0,
        record: _Place = None,
        device: Device = "auto",
        tls_cert: _Place = None,
        tls_key: _Place = None,
        proxy: str | None = None,
    ) -> None:
        if device not in ("auto", "cpu", "cuda"):
            raise InputError(f"{device!r} is not a device. Use auto, cpu or cuda.")
        if not (isinstance(port, int) and 0 <= port <= 65535):
            raise InputError(f"{port!r} is not a port. Use a number up to 65535, or 0 for any.")
        self._options = Options(
            kiosk=_path(kiosk),
            host=host,
            port=port,
            record=_path(record),
            device=device,
            certificate=_path(tls_cert),
            key=_path(tls_key),
            proxy=proxy,
        )
        self._running: contextlib.AbstractAsyncContextManager[Plan] | None = None
        self._plan: Plan | None = None

    @property
    def url(self) -> str:
        """Of the kiosk page, such as `http://127.0.0.1:41234`."""
        return self._started().url

    @property
    def socket_url(self) -> str:
        """Of the client protocol's WebSocket."""
        return f"ws{self.url.removeprefix('http')}/v1/ws"

    @property
    def console_url(self) -> str:
        """It holds the console's token, so keep it out of logs."""
        return self._started().console_url

    async def __aenter__(self) -> Self:
        if self._running:
            raise RuntimeError("This Engine is running already. Make another for a second kiosk.")
        self._running = _run(self._options)
        try:
            self._plan = await self._running.__aenter__()
        except BaseException:
            self._running = None
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        assert self._running
        try:
            await self._running.__aexit__(None, None, None)
        finally:
            self._running = self._plan = None

    def _started(self) -> Plan:
        if self._plan is None:
            raise RuntimeError("This Engine is not running. Use it inside `async with`.")
        return self._plan


@contextlib.asynccontextmanager
async def _run(options: Options) -> AsyncIterator[Plan]:
    with contextlib.ExitStack() as closing:
        plan = await _finish(asyncio.create_task(asyncio.to_thread(_launch, options, closing)))
        from avatar.running.engine import serve

        ready, stopping = asyncio.Event(), asyncio.Event()
        serving = asyncio.create_task(serve(plan, lambda _: ready.set(), stopping))
        serving.add_done_callback(lambda _: ready.set())
        try:
            await ready.wait()
            if serving.done():
                serving.result()
            yield plan
        finally:
            stopping.set()
            await _finish(serving)


def _launch(options: Options, closing: contextlib.ExitStack) -> Plan:
    try:
        plan = closing.enter_context(launch(options))
    except ModelError as error:
        raise InputError(str(error)) from error
    import_module("avatar.running.engine")  # Here, so that the program's loop does not wait for it.
    return plan


async def _finish(task: asyncio.Task[Any]) -> Any:
    """Waits for it even when cancelled, so that no process or port is left behind."""
    try:
        return await asyncio.shield(task)
    finally:
        await asyncio.wait([task])


def _path(place: _Place) -> Path | None:
    return None if place is None else Path(place).expanduser()

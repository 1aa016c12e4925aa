"""Puts a running kiosk together: the gateway in this process, and the rest as its children."""

import asyncio
import contextlib
import gc
import signal
import socket
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import uvicorn
from starlette.applications import Starlette

from avatar import logs
from avatar.console import Console
from avatar.errors import InputError
from avatar.gateway.access import Access
from avatar.gateway.hub import Hub
from avatar.gateway.routes import build_app
from avatar.kiosk.folder import Kiosk
from avatar.pages import page_routes
from avatar.processes.content_status import ContentStatus
from avatar.processes.supervisor import Supervisor
from avatar.telemetry.metrics import Metrics
from avatar.telemetry.tracing import open_tracer
from avatar.telemetry.turnlog import TurnLog
from bus.address import BrokerAddress
from models.store import Store

_PING_S = 10  # A client that answers no ping for as long again has vanished.


@dataclass(frozen=True)
class Plan:
    kiosk: Kiosk
    listener: socket.socket
    access: Access
    certificate: Path | None
    key: Path | None
    broker: BrokerAddress
    record: Path | None
    console_token: str
    suggestions: tuple[str, ...]  # Until nlp reports its own.


class _Server(uvicorn.Server):
    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Leaves signals to `serve`, which ends visits before the sockets close."""
        yield


async def serve(plan: Plan, supervisor: Supervisor, on_ready: Callable[[Hub], None]) -> None:
    """Runs until SIGINT or SIGTERM."""
    logs.configure_structlog()
    hub = Hub(plan.kiosk, plan.broker, supervisor)
    metrics = Metrics()
    hub.on_drop = metrics.dropped
    content = ContentStatus(lambda: hub.roster.beats, plan.suggestions)
    console = Console(
        plan.kiosk, plan.console_token, hub.health, hub.command, content_fault=content.fault
    )
    hub.observers.members += [metrics, console, TurnLog()]
    pages = [*console.routes, *page_routes(plan.kiosk, content.suggestions)]
    server = _server(plan, build_app(hub, plan.kiosk.settings, plan.access, metrics.render, pages))
    stopping = _stop_signal()
    gc.freeze()  # A full collection would otherwise walk every imported module in mid-turn.
    with contextlib.ExitStack() as closing:
        _add_optional_observers(plan, hub, closing)
        try:
            async with asyncio.TaskGroup() as group:
                group.create_task(server.serve([plan.listener]))
                work = (
                    hub.bus.run(),
                    hub.beat(),
                    content.follow(),
                    supervisor.run(metrics.restarted),
                )
                tasks = [group.create_task(each) for each in (*work, _announce(hub, on_ready))]
                await stopping.wait()
                await hub.close_sessions()
                server.should_exit = True
                for task in tasks:
                    task.cancel()
        except* InputError as errors:
            raise _first(errors) from None


def _add_optional_observers(plan: Plan, hub: Hub, closing: contextlib.ExitStack) -> None:
    if plan.record:
        from avatar.research.recorder import Recorder

        recorder = Recorder(plan.record, plan.kiosk, Store(), on_drop=hub.on_drop)
        closing.callback(recorder.close)
        hub.observers.members.append(recorder)
        hub.is_recording = lambda: recorder.active
    if tracer := open_tracer():
        closing.callback(tracer.close)
        hub.observers.members.append(tracer)


def _server(plan: Plan, app: Starlette) -> _Server:
    config = uvicorn.Config(
        app,
        ws="websockets-sansio",
        ws_max_size=plan.kiosk.settings.limits.message_bytes,
        ws_per_message_deflate=False,  # Sound and JPEG do not shrink.
        ws_ping_interval=_PING_S,
        ws_ping_timeout=_PING_S,
        lifespan="off",
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=1,
        ssl_certfile=plan.certificate,
        ssl_keyfile=plan.key,
    )
    try:
        config.load()
    except OSError as error:
        raise InputError(
            f"{plan.certificate} and its key cannot be used ({error}). Name a matching PEM pair."
        ) from error
    return _Server(config)


def _stop_signal() -> asyncio.Event:
    stopping, loop = asyncio.Event(), asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stopping.set))
    return stopping


async def _announce(hub: Hub, on_ready: Callable[[Hub], None]) -> None:
    while not hub.is_ready:  # noqa: ASYNC110
        await asyncio.sleep(0.05)
    on_ready(hub)


def _first(error: BaseException) -> BaseException:
    return _first(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error

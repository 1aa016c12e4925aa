"""Puts a running kiosk together: the gateway in this process, and the rest as its children."""

import asyncio
import contextlib
import socket
from collections.abc import Callable, Iterator

import structlog
import uvicorn
from starlette.applications import Starlette

from avatar.console import Console
from avatar.errors import InputError
from avatar.gateway.hub import Hub
from avatar.gateway.pages import page_routes
from avatar.gateway.routes import build_app
from avatar.notifying.notifier import Notifier
from avatar.notifying.routes import alert_routes
from avatar.notifying.targets import open_targets
from avatar.processes import logs
from avatar.processes.content_status import ContentStatus
from avatar.running.launch import Plan
from avatar.telemetry.metrics import Metrics
from avatar.telemetry.tracing import open_tracer
from avatar.telemetry.turnlog import TurnLog
from bus.connection import BrokerError, probe
from models.store import Store

_PING_S = 10  # A client that answers no ping for as long again has vanished.


class _Server(uvicorn.Server):
    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Leaves signals to the program: `serve` ends visits before the sockets close."""
        yield

    async def serve(self, sockets: list[socket.socket] | None = None) -> None:
        self.servers = []
        try:
            await super().serve(sockets)
        finally:  # When cancelled, uvicorn leaves its socket registered with the loop.
            for server in self.servers:
                server.close()


async def serve(plan: Plan, on_ready: Callable[[Hub], None], stopping: asyncio.Event) -> None:
    """Runs until `stopping` is set."""
    if not structlog.is_configured():  # By a program that embeds us. Its default is to print.
        logs.configure_structlog()
    if plan.options.broker:
        try:
            await probe(plan.broker, plan.kiosk.id)
        except BrokerError as error:
            raise InputError(str(error)) from error
    supervisor = plan.supervisor
    hub = Hub(plan.kiosk, plan.broker, supervisor)
    metrics = Metrics()
    hub.on_drop = metrics.dropped
    content = ContentStatus(lambda: hub.roster.beats, plan.suggestions)
    console = Console(
        plan.kiosk, plan.console_token, hub.health, hub.command, content_fault=content.fault
    )
    targets = open_targets(plan.kiosk.settings.notify, plan.options.broker)
    notifier = Notifier(plan.kiosk, targets, plan.url, hub.tell)
    hub.observers.members += [metrics, console, notifier, TurnLog()]
    pages = [*console.routes, *page_routes(plan.kiosk, content.suggestions)]
    pages += alert_routes(notifier, plan.console_token)
    server = _server(plan, build_app(hub, plan.kiosk.settings, plan.access, metrics.render, pages))
    with contextlib.ExitStack() as closing:
        _add_optional_observers(plan, hub, closing)
        try:
            async with asyncio.TaskGroup() as group:
                group.create_task(server.serve([plan.listener]))
                work = (
                    hub.bus.run(),
                    hub.beat(),
                    content.follow(),
                    notifier.run(),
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
    if plan.options.record:
        from avatar.research.recorder import Recorder

        recorder = Recorder(plan.options.record, plan.kiosk, Store(), on_drop=hub.on_drop)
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
        ssl_certfile=plan.options.certificate,
        ssl_keyfile=plan.options.key,
    )
    try:
        config.load()
    except OSError as error:
        raise InputError(
            f"{plan.options.certificate} and its key cannot be used ({error}). "
            "Name a matching PEM pair."
        ) from error
    return _Server(config)


async def _announce(hub: Hub, on_ready: Callable[[Hub], None]) -> None:
    while not hub.is_ready:  # noqa: ASYNC110
        await asyncio.sleep(0.05)
    on_ready(hub)


def _first(error: BaseException) -> BaseException:
    return _first(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error

"""`avatar run`"""

import contextlib
import gc
import os
import signal
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from avatar.commands.options import (
    BrokerOption,
    DeviceChoice,
    DeviceOption,
    KioskArgument,
    reachable_broker,
)
from avatar.errors import InputError

if TYPE_CHECKING:
    from avatar.gateway.hub import Hub
    from avatar.running.launch import Plan
    from bus.events.workers import Heartbeat


def run(
    kiosk: KioskArgument = None,
    host: Annotated[str, typer.Option(help="Beyond loopback: token and TLS.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
    record: Annotated[Path | None, typer.Option(help="Record each visit in this folder.")] = None,
    broker: BrokerOption = None,
    device: DeviceOption = DeviceChoice.AUTO,
    tls_cert: Annotated[Path | None, typer.Option(help="The certificate, as PEM.")] = None,
    tls_key: Annotated[Path | None, typer.Option(help="Its private key, as PEM.")] = None,
    proxy: Annotated[
        str | None, typer.Option(metavar="URL", help="The address at which a proxy serves this.")
    ] = None,
    workers: Annotated[
        bool, typer.Option(help="Run the agents here, or leave that to `avatar agent`.")
    ] = True,
) -> None:
    """Start a kiosk, and print its page's address."""
    from avatar.processes import logs
    from avatar.processes.loop import run_loop
    from avatar.running.launch import Options, launch

    logs.configure("gateway")
    if not (workers or broker):
        raise InputError("--no-workers needs --broker, through which the workers are found.")
    options = Options(
        kiosk=kiosk,
        host=host,
        port=port,
        record=record,
        device=device.device,
        certificate=tls_cert,
        key=tls_key,
        proxy=proxy,
        broker=reachable_broker(broker) if broker else None,
        workers=workers,
    )
    with launch(options) as plan, _console_hint(plan) as hint:
        run_loop(_serve_until_signal(plan, hint))


async def _serve_until_signal(plan: "Plan", console_hint: str) -> None:
    import asyncio

    from avatar.running.engine import serve  # Imported while the children load.

    def announce(hub: "Hub") -> None:
        gc.freeze()  # A full collection would otherwise walk every imported module in mid-turn.
        suffix = "#token=<AVATAR_TOKEN>" if plan.access.token else ""
        print(f"{plan.kiosk.name} is ready at {plan.url}/{suffix}")
        print(f"Models run on: {_devices(hub.roster.beats)}. Console: {console_hint}", flush=True)

    stopping, loop = asyncio.Event(), asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stopping.set))
    await serve(plan, announce, stopping)


def _devices(beats: Iterable["Heartbeat"]) -> str:
    """Names the agents only if they differ, as in "cpu (nlp), cuda (vision)"."""
    agents: dict[str, list[str]] = {}
    for device, agent in sorted({(beat.device, beat.agent) for beat in beats if beat.device}):
        agents.setdefault(device, []).append(agent)
    if len(agents) < 2:
        return "".join(agents)
    return ", ".join(f"{device} ({', '.join(names)})" for device, names in agents.items())


@contextlib.contextmanager
def _console_hint(plan: "Plan") -> Iterator[str]:
    """What to print. Only a terminal gets the secret: other output may be a log."""
    from avatar.running.launch import CONSOLE_VARIABLE

    if os.environ.get(CONSOLE_VARIABLE):
        yield f"{plan.url}/console"
    elif sys.stdout.isatty():
        yield plan.console_url
    else:
        with tempfile.NamedTemporaryFile("w", prefix="avatar-console-", suffix=".txt") as file:
            print(plan.console_url, file=file, flush=True)
            yield f"its address is in {file.name}"

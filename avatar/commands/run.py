"""`avatar run`"""

import contextlib
import os
import secrets
import socket
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from urllib.parse import quote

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

_CONSOLE_VARIABLE = "AVATAR_CONSOLE_TOKEN"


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
    from avatar import logs
    from avatar.fetching import fetch_models
    from avatar.gateway.access import Access
    from avatar.kiosk.content import suggestions
    from avatar.kiosk.folder import open_kiosk
    from avatar.kiosk.versions import Versions, first_version
    from avatar.lineup import agent_names, kiosk_models
    from avatar.loop import run_loop
    from avatar.processes.child import BROKER
    from avatar.processes.supervisor import Supervisor
    from bus.address import BrokerAddress
    from models.runtime import Runtime
    from models.store import Store

    logs.configure("gateway")
    opened = open_kiosk(kiosk, claim=True)
    version = first_version(opened)  # A fault is reported once, before any download.
    access = Access.choose(host, tls_cert, proxy, opened.settings.network.origins)
    if not (workers or broker):
        raise InputError("--no-workers needs --broker, through which the workers are found.")
    address = reachable_broker(broker) if broker else BrokerAddress.embedded()
    agents = agent_names(opened) if workers else ()
    children = agents if broker else (BROKER, *agents)
    with _listen(host, port) as listener, contextlib.ExitStack() as closing:
        fetch_models(kiosk_models(opened, agents), Store())
        url = access.proxy or _url(host, listener.getsockname()[1], tls=bool(tls_cert))
        owner = "{}-{}".format(*listener.getsockname())
        versions = Versions(opened.folder, owner, Runtime())
        closing.callback(versions.discard)
        versions.accept(version)
        offered = suggestions(version.content)
        del version  # The gateway need not hold a large sheet for as long as it runs.
        with (
            Supervisor(children, opened, owner, address, device.device) as supervisor,
            _console_token(url) as (token, console_hint),
        ):
            from avatar.engine import Plan, serve  # Imported while the children load.

            def announce(hub: "Hub") -> None:
                devices = sorted({beat.device for beat in hub.roster.beats} - {""})
                suffix = "#token=<AVATAR_TOKEN>" if access.token else ""
                print(f"{opened.name} is ready at {url}/{suffix}")
                print(f"Models run on: {', '.join(devices)}. Console: {console_hint}", flush=True)

            plan = Plan(
                opened, listener, access, tls_cert, tls_key, address, record, token, offered
            )
            run_loop(serve(plan, supervisor, announce))


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such host"
        raise InputError(
            f"Cannot listen on {host} port {port}: {cause}. Choose another --port or --host."
        ) from error
    # asyncio sets this only on sockets of its own making. Accepted ones inherit it.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _url(host: str, port: int, *, tls: bool) -> str:
    if host in ("0.0.0.0", "::"):
        host = socket.gethostname()
    return f"{'https' if tls else 'http'}://{f'[{host}]' if ':' in host else host}:{port}"


@contextlib.contextmanager
def _console_token(url: str) -> Iterator[tuple[str, str]]:
    """The token, and what to print. Only a terminal gets the secret: other output may be a log."""
    if token := os.environ.get(_CONSOLE_VARIABLE):
        yield token, f"{url}/console"
        return
    token = secrets.token_urlsafe(16)
    address = f"{url}/console#token={quote(token)}"
    if sys.stdout.isatty():
        yield token, address
        return
    with tempfile.NamedTemporaryFile("w", prefix="avatar-console-", suffix=".txt") as file:
        print(address, file=file, flush=True)
        yield token, f"its address is in {file.name}"

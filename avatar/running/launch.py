"""All that comes before a kiosk is served: its checks, its port, its models and its processes."""

import contextlib
import os
import secrets
import socket
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

from avatar.errors import InputError
from avatar.factories import agent_names, kiosk_models
from avatar.factories.fetching import fetch_models
from avatar.factories.voices import fetch_new_voices
from avatar.gateway.access import Access
from avatar.kiosk.content import Suggestions, suggestions
from avatar.kiosk.folder import Kiosk, open_kiosk
from avatar.kiosk.versions import Versions, first_version
from avatar.processes.child import BROKER
from avatar.processes.supervisor import Supervisor
from bus.address import BrokerAddress
from models.runtime import Device, Runtime
from models.store import Store

CONSOLE_VARIABLE = "AVATAR_CONSOLE_TOKEN"


@dataclass(frozen=True, kw_only=True)
class Options:
    """Those of `avatar run`."""

    kiosk: Path | None
    host: str
    port: int
    record: Path | None
    device: Device
    certificate: Path | None
    key: Path | None
    proxy: str | None
    broker: BrokerAddress | None = None
    workers: bool = True


@dataclass(frozen=True)
class Plan:
    options: Options
    kiosk: Kiosk
    listener: socket.socket
    url: str
    access: Access
    broker: BrokerAddress
    supervisor: Supervisor
    console_token: str = field(repr=False)
    suggestions: Suggestions  # Until nlp reports its own.

    @property
    def console_url(self) -> str:
        return f"{self.url}/console#token={quote(self.console_token)}"


@contextlib.contextmanager
def launch(options: Options) -> Iterator[Plan]:
    """Leaving the block ends the processes and frees the port."""
    kiosk, host = open_kiosk(options.kiosk, claim=True), options.host
    version = first_version(kiosk)  # A fault is reported once, before any download.
    access = Access.choose(host, options.certificate, options.proxy, kiosk.settings.network.origins)
    agents = agent_names(kiosk) if options.workers else ()
    children = agents if options.broker else (BROKER, *agents)
    with _listen(host, options.port) as listener, contextlib.ExitStack() as closing:
        address = options.broker or closing.enter_context(BrokerAddress.embedded())
        fetch_models(kiosk_models(kiosk, agents), Store())
        if options.workers:
            fetch_new_voices(kiosk, Store())
        port = listener.getsockname()[1]
        url = access.proxy_url or _url(host, port, tls=bool(options.certificate))
        owner = "{}-{}".format(*listener.getsockname())
        versions = Versions(kiosk.folder, owner, Runtime())
        closing.callback(versions.discard)
        versions.accept(version)
        offered = suggestions(version.content)
        del version  # The gateway need not hold a large sheet for as long as it runs.
        token = os.environ.get(CONSOLE_VARIABLE) or secrets.token_urlsafe(16)
        with Supervisor(children, kiosk, owner, address, options.device) as supervisor:
            yield Plan(options, kiosk, listener, url, access, address, supervisor, token, offered)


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

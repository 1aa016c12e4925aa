"""Where a broker is, and how to sign in to it."""

import os
import secrets
import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from urllib.parse import quote, unquote, urlsplit

PASSWORD_VARIABLE = "AVATAR_BROKER_PASSWORD"
_AUTHORITY_VARIABLE = "AVATAR_BROKER_CA"
_PORTS = {"mqtt": 1883, "mqtts": 8883}


@dataclass(frozen=True)
class BrokerAddress:
    host: str
    port: int
    tls: bool = False
    username: str | None = None
    password: str | None = field(default=None, repr=False)

    @classmethod
    def parse(cls, url: str) -> "BrokerAddress":
        """Raises a ValueError that does not repeat the URL, which may hold a password."""
        try:
            parts = urlsplit(url if "://" in url else f"mqtt://{url}")
            port = parts.port or _PORTS[parts.scheme]
            valid = parts.scheme in _PORTS and bool(parts.hostname)
        except (KeyError, ValueError):
            valid = False
        if not valid:
            raise ValueError("Write the broker as mqtt://HOST:PORT or mqtts://USER@HOST:PORT.")
        return cls(
            host=str(parts.hostname),
            port=port,
            tls=parts.scheme == "mqtts",
            username=parts.username and unquote(parts.username),
            password=unquote(parts.password or "") or os.environ.get(PASSWORD_VARIABLE),
        )

    @classmethod
    @contextmanager
    def embedded(cls) -> Iterator["BrokerAddress"]:
        """A loopback port, and a password made for this run.

        The port is held throughout, or the system could give it away while no broker runs.
        """
        with bound_socket("127.0.0.1", 0) as holder:
            host, port = holder.getsockname()
            yield cls(host, port, username="engine", password=secrets.token_urlsafe())

    def __str__(self) -> str:
        """The URL without its password, fit for a log or a command line."""
        user = f"{quote(self.username, safe='')}@" if self.username else ""
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{'mqtts' if self.tls else 'mqtt'}://{user}{host}:{self.port}"

    def tls_context(self) -> ssl.SSLContext | None:
        if not self.tls:
            return None
        return ssl.create_default_context(cafile=os.environ.get(_AUTHORITY_VARIABLE))


def bound_socket(host: str, port: int) -> socket.socket:
    """It shares the port with others that this function makes. One of them may listen."""
    made = socket.socket(proto=socket.IPPROTO_TCP)  # asyncio looks at that, to set TCP_NODELAY.
    made.setsockopt(socket.SOL_SOCKET, getattr(socket, "SO_REUSEPORT", socket.SO_REUSEADDR), 1)
    made.bind((host, port))
    return made

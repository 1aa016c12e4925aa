"""Who may connect: the Host and Origin of every request, and the token."""

import hmac
import ipaddress
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from avatar.errors import InputError

TOKEN_VARIABLE = "AVATAR_TOKEN"


@dataclass(frozen=True)
class Access:
    token: str | None = field(default=None, repr=False)
    any_host: bool = False  # Served over TLS, so the certificate vouches for the name.
    proxy: str = ""  # The origin at which a proxy serves us.
    proxy_path: str = ""  # And below which path, as /kiosk.
    origins: tuple[str, ...] = ()  # Other pages that may connect.

    @classmethod
    def choose(
        cls, host: str, certificate: Path | None, proxy: str | None, origins: tuple[str, ...]
    ) -> "Access":
        token = os.environ.get(TOKEN_VARIABLE) or None
        local = _is_loopback(host)
        if not token and (proxy or not local):
            raise InputError(
                f"Serving beyond this machine needs a token. Set {TOKEN_VARIABLE} to a long secret."
            )
        if not (local or certificate or proxy):
            raise InputError(
                f"Browsers give no camera to {host} without TLS. Pass --tls-cert and --tls-key, "
                "or --proxy https://NAME if a proxy provides it."
            )
        return cls(
            token=token,
            any_host=bool(certificate) and not local,
            proxy=_origin(proxy) if proxy else "",
            proxy_path=_path(proxy) if proxy else "",
            origins=tuple(_origin(origin) for origin in origins),
        )

    @property
    def proxy_url(self) -> str:
        return self.proxy + self.proxy_path

    def admits(self, token: str | None) -> bool:
        if self.token is None:
            return True
        return hmac.compare_digest((token or "").encode(errors="replace"), self.token.encode())

    def refusal(self, headers: Headers) -> str | None:
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        # Under any other name, a web page may have pointed its own domain at this machine.
        name = _name(host)
        if not (self.any_host or _is_loopback(name) or (name and name == _name(self.proxy))):
            return "This kiosk is not served under that host name."
        allowed = (f"http://{host}", f"https://{host}", self.proxy, *self.origins)
        if origin and origin not in allowed:
            return "That page may not use this kiosk. List it under [network] origins."
        return None


def bearer(headers: Headers) -> str | None:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    return token if scheme.lower() == "bearer" else None


class OriginCheck:
    """Middleware that turns away other sites' pages."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app = app
        self._access = access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._access.refusal(Headers(scope=scope))
        if refusal is None:
            await self._app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})  # Before the handshake, this is a 403.
        else:
            await PlainTextResponse(refusal, 403)(scope, receive, send)


def _origin(url: str) -> str:
    """As a browser writes it."""
    scheme, _, rest = url.strip().lower().partition("://")
    host = rest.partition("/")[0]
    if scheme not in ("http", "https") or not _name(host):
        raise InputError(f"{url!r} is not a page's address. Write it as https://NAME[:PORT].")
    return f"{scheme}://{host.removesuffix(':443' if scheme == 'https' else ':80')}"


def _path(url: str) -> str:
    found = re.fullmatch(r"[^/]+//[^/?#]+((?:/(?!\.+(?:/|$))[\w.~%-]+)*)/*", url.strip())
    if not found:
        raise InputError(
            "--proxy takes an address with no ? or #, as https://NAME[:PORT][/PATH]. "
            "The path may have letters, digits and -._~ between its slashes."
        )
    return found[1]


def _name(host_or_url: str) -> str:
    try:
        return urlsplit(host_or_url if "//" in host_or_url else f"//{host_or_url}").hostname or ""
    except ValueError:
        return ""


def _is_loopback(name: str) -> bool:
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return name == "localhost"

"""Decides whether an HTTP request follows the proxy variables. What is local never does."""

import ipaddress
import socket
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

_LOCAL_ENDINGS = (".localhost", ".local", ".lan", ".internal", ".home.arpa")


def proxy_for(url: str) -> str | None:
    """None for a direct connection. Where a proxy is set, it may block to look the name up."""
    parts, proxies = urlsplit(url), getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    host = (parts.hostname or "").removesuffix(".")
    is_local_name = host.endswith(_LOCAL_ENDINGS) or not ("." in host or ":" in host)
    if not proxy or is_local_name or proxy_bypass(parts.netloc.rpartition("@")[2]):
        return None
    try:
        found = socket.getaddrinfo(host, None)
    except (OSError, UnicodeError):
        # Behind a proxy, outside names are often unknown. But so are inside ones while the network
        # starts, so the proxy gets the request only if it cannot read it.
        is_outside = parts.scheme == "https"
    else:
        is_outside = all(ipaddress.ip_address(address[0]).is_global for *_, address in found)
    if not is_outside:
        return None
    return proxy if "://" in proxy else f"http://{proxy}"

import socket

import pytest

from bus.proxies import proxy_for

PROXY = "http://proxy.example:3128"
ADDRESSES = {"api.example.org": "93.184.216.34", "gpu.example.org": "10.0.0.7"}


@pytest.mark.parametrize(
    ("url", "wanted"),
    [
        ("http://127.0.0.1:11434/v1", None),
        ("http://[::1]:8080/v1", None),
        ("http://localhost/v1", None),
        ("http://gpu-box.local/v1", None),
        ("https://gpu.example.org/v1", None),
        ("http://unknown.example.org/v1", None),
        ("https://exempt.example.org/v1", None),
        ("https://unknown.example.org/v1", PROXY),
        ("https://api.example.org/v1", PROXY),
    ],
)
def test_only_what_is_outside_goes_through_the_proxy(monkeypatch, url, wanted):
    def look_up(host, _):
        if host.endswith(".org") and host not in ADDRESSES:
            raise socket.gaierror
        return [(0, 0, 0, "", (ADDRESSES.get(host, host), 0))]

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    monkeypatch.setenv("ALL_PROXY", PROXY)
    monkeypatch.setenv("NO_PROXY", "exempt.example.org")
    assert proxy_for(url) == wanted

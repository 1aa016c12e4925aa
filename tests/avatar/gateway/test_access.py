from pathlib import Path

import httpx
import pytest
from starlette.datastructures import Headers

from avatar.errors import InputError
from avatar.gateway.access import Access
from avatar.gateway.routes import build_app
from avatar.kiosk.settings import Settings


@pytest.mark.parametrize(
    ("host", "origin", "admitted"),
    [
        ("127.0.0.1:8000", None, True),
        ("localhost:8000", "http://localhost:8000", True),
        ("[::1]:8000", "http://[::1]:8000", True),
        ("localhost:8000", "http://localhost:5173", True),
        ("localhost:8000", "http://localhost:9999", False),
        ("localhost:8000", "https://other.example", False),
        ("localhost:8000", "null", False),
        ("other.example:8000", "http://other.example:8000", False),
        ("localhost.other.example", None, False),
        ("", None, False),
    ],
)
def test_only_our_own_and_listed_pages_reach_a_local_kiosk(host, origin, admitted):
    access = Access.choose("127.0.0.1", None, None, ("HTTP://localhost:5173/",))
    headers = Headers({"host": host} | ({"origin": origin} if origin else {}))
    assert (access.refusal(headers) is None) == admitted


def test_serving_beyond_loopback_needs_a_token_and_tls(monkeypatch):
    monkeypatch.delenv("AVATAR_TOKEN", raising=False)
    for host, proxy in (("0.0.0.0", None), ("127.0.0.1", "https://kiosk.example")):
        with pytest.raises(InputError, match="AVATAR_TOKEN"):
            Access.choose(host, Path("cert.pem"), proxy, ())
    monkeypatch.setenv("AVATAR_TOKEN", "secret")
    with pytest.raises(InputError, match="TLS"):
        Access.choose("0.0.0.0", None, None, ())


def test_a_proxy_lends_its_name(monkeypatch):
    monkeypatch.setenv("AVATAR_TOKEN", "secret")
    access = Access.choose("0.0.0.0", None, "https://kiosk.example:443/", ())
    assert not access.refusal(Headers({"host": "kiosk.example", "origin": "https://kiosk.example"}))
    assert access.refusal(Headers({"host": "other.example"}))
    assert [access.admits(token) for token in ("secret", "sécret", None)] == [True, False, False]


async def test_a_proxy_may_serve_it_below_a_path_and_pass_that_on_or_not(monkeypatch):
    monkeypatch.setenv("AVATAR_TOKEN", "secret")
    access = Access.choose("127.0.0.1", None, "https://Kiosk.example/hall/Desk/", ())
    assert access.proxy_url == "https://kiosk.example/hall/Desk"
    transport = httpx.ASGITransport(build_app(None, Settings(), access, bytes, []))
    async with httpx.AsyncClient(transport=transport, base_url=access.proxy) as client:
        for path in ("/metrics", "/hall/Desk/metrics"):
            assert (await client.get(path)).status_code == 401
            assert (await client.get(path, headers={"Authorization": "Bearer secret"})).is_success
    for end in ("/#token=secret", "?a", "/{name}", "/../a"):
        with pytest.raises(InputError, match="--proxy takes"):
            Access.choose("127.0.0.1", None, f"https://kiosk.example{end}", ())

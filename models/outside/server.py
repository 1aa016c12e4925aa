"""One endpoint of an audio server, which is given little time, and a rest when it fails."""

import logging
import os
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from functools import cache
from threading import Thread
from typing import Any, Generic, TypeVar
from urllib.parse import urlsplit

import httpx2

log = logging.getLogger(__name__)

_REST_S = 30  # So that one visitor waits for a server that is down, not all.
_MOST_BYTES = 16 * 10**6  # Over 40 s of sound in any usual format.
_Value = TypeVar("_Value")


class ServerError(Exception):
    """Its words are ours, so it may be logged. Any other may quote the visitor or the key."""

    def __init__(self, cause: str, status: int = 0) -> None:
        super().__init__(cause)
        self.status = status


@dataclass(frozen=True)
class Answer:
    content_type: str
    body: bytes


Post = Callable[..., Answer]  # Takes httpx's `json`, or `data` and `files`.


class Server:
    def __init__(
        self,
        url: str,
        endpoint: str,
        *,
        key_env: str,
        timeout_s: float,
        proxy_for: Callable[[str], str | None],
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        parts = urlsplit(url)
        path = parts.path.rstrip("/").removesuffix(endpoint) + endpoint
        self.url = parts._replace(path=path).geturl()
        self._endpoint = endpoint
        key = os.environ.get(key_env, "").strip()
        if key_env and not key:
            log.warning("The key for the server of %s is not in the environment.", endpoint)
        self._headers = {"Authorization": f"Bearer {key}"} if key else {}
        self._timeout_s = timeout_s
        self._proxy_for = proxy_for
        self._clock = clock
        self._resting_until = float("-inf")
        self._client = cache(_client)

    def ask(self, exchange: Callable[[Post], _Value]) -> "Asking[_Value]":
        """Starts it on a thread, since no socket's timeout covers a name look-up or a trickle."""
        future: Future[_Value] = Future()
        deadline = time.monotonic() + self._timeout_s

        def run() -> None:
            try:
                future.set_result(exchange(lambda **request: self._post(deadline, request)))
            except Exception as error:  # A server can go wrong at any layer.
                future.set_exception(error)

        if self._clock() < self._resting_until:
            future.cancel()
        else:
            Thread(target=run, daemon=True).start()
        return Asking(future, deadline, self._rest)

    def _rest(self, error: Exception) -> None:
        self._resting_until = self._clock() + _REST_S
        cause = error if isinstance(error, ServerError) else type(error).__name__
        log.warning(
            "The server of %s failed (%s). The local model takes over for %d s.",
            self._endpoint,
            cause,
            _REST_S,
        )

    def _post(self, deadline: float, request: dict[str, Any]) -> Answer:
        client = self._client(self._proxy_for(self.url))
        with client.stream(
            "POST", self.url, headers=self._headers, timeout=self._timeout_s, **request
        ) as response:
            if not response.is_success:
                raise ServerError(f"status {response.status_code}", response.status_code)
            body = bytearray()
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > _MOST_BYTES:
                    raise ServerError("the answer is too large")
                if time.monotonic() > deadline:
                    raise TimeoutError
            return Answer(response.headers.get("content-type", "").lower(), bytes(body))


@dataclass(frozen=True)
class Asking(Generic[_Value]):
    _future: Future[_Value]
    _deadline: float
    _on_failure: Callable[[Exception], None]

    @property
    def has_failed(self) -> bool:
        if not self._future.done():
            return time.monotonic() > self._deadline
        return self._future.cancelled() or self._future.exception() is not None

    def result(self) -> _Value | None:
        """Waits no longer than the server is allowed. None if it failed or is resting."""
        if self._future.cancelled():
            return None
        try:
            return self._future.result(max(self._deadline - time.monotonic(), 0))
        except Exception as error:
            self._on_failure(error)
            return None


def _client(proxy: str | None) -> httpx2.Client:
    # Given a transport, it reads no proxy variable, but still trusts SSL_CERT_FILE.
    return httpx2.Client(transport=httpx2.HTTPTransport(proxy=proxy))

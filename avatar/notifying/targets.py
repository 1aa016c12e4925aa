"""Where alerts go: a webhook, or an MQTT topic."""

import asyncio
import base64
import dataclasses
import logging
import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import aiomqtt
import httpx2
import msgspec

from avatar.errors import InputError
from avatar.kiosk.settings import NotifySettings
from bus.address import BrokerAddress
from bus.proxies import proxy_for

ATTEMPT_S = 15  # Generous, as a receiver that is only slow would get the alert again.
_RECONNECT_S = 1
_KEEPALIVE_S = 15
_TRY_LATER = (408, 425, 429)
_MOST_WAITING_REPLIES = 100

_log = logging.getLogger(__name__)
Acknowledge = Callable[[str, str], object]  # Takes an alert's id and its secret.


class NotAccepted(Exception):
    """Its message is logged, so it never holds an address or a secret."""

    def __init__(self, cause: str, *, is_final: bool = False) -> None:
        super().__init__(cause)
        self.is_final = is_final


class Target:
    def __init__(self, settings: NotifySettings, number: int) -> None:
        self.settings = settings
        self.number = number
        self.place = f"kiosk.toml, [[notify]] number {number}"

    async def send(self, message: dict[str, Any]) -> None:
        """Returns only if the message was accepted."""
        raise NotImplementedError

    async def run(self, acknowledge: Acknowledge) -> None:
        """Keeps up whatever connection it needs."""

    def _secret(self, variable: str) -> str:
        value = os.environ.get(variable, "").strip()
        if variable and not (value and value.isprintable()):
            raise InputError(f"{self.place} needs the environment variable {variable}. Set it.")
        return value


class Webhook(Target):
    def __init__(self, settings: NotifySettings, number: int) -> None:
        super().__init__(settings, number)
        self._url = httpx2.URL()
        with suppress(httpx2.InvalidURL):
            self._url = httpx2.URL(settings.url or self._secret(settings.url_env))
        if self._url.scheme not in ("http", "https") or not self._url.host:
            raise InputError(f"{self.place} has no usable address. Write it as https://HOST/PATH.")
        self._headers = {}
        if key := self._secret(settings.key_env):
            self._headers["Authorization"] = f"Bearer {key}"
        elif self._url.userinfo:
            pair = f"{self._url.username}:{self._url.password}".encode()
            self._headers["Authorization"] = f"Basic {base64.b64encode(pair).decode()}"

    async def send(self, message: dict[str, Any]) -> None:
        headers = self._headers | {"Idempotency-Key": message["id"]}
        request = httpx2.Request("POST", self._url, json=message, headers=headers)
        # A client would log the address, which is often the secret.
        async with await asyncio.to_thread(self._transport) as transport:
            response = await transport.handle_async_request(request)
            await response.aclose()
        if not response.is_success:
            status = response.status_code
            raise NotAccepted(f"HTTP {status}", is_final=status < 500 and status not in _TRY_LATER)

    def _transport(self) -> httpx2.AsyncHTTPTransport:
        return httpx2.AsyncHTTPTransport(proxy=proxy_for(str(self._url)))


class _Reply(msgspec.Struct):
    id: str
    secret: str


class Topic(Target):
    def __init__(self, settings: NotifySettings, number: int, ours: BrokerAddress | None) -> None:
        """`ours` is the engine's broker, unless it is the embedded one, which nobody can join."""
        super().__init__(settings, number)
        try:
            address = BrokerAddress.parse(settings.broker) if settings.broker else ours
        except ValueError as error:
            raise InputError(f"{self.place}: {error}") from None
        if address is None:
            raise InputError(
                f"{self.place}: nobody can listen on the embedded broker. "
                'Add broker = "mqtt://HOST", or run with --broker.'
            )
        if settings.broker:  # The password of the engine's own broker must not go to another.
            password = self._secret(settings.key_env) or None
            address = dataclasses.replace(address, password=password)
        self._address = address
        self._reply_topic = settings.reply_topic or f"{settings.topic}/acknowledge"
        self._client: aiomqtt.Client | None = None

    async def send(self, message: dict[str, Any]) -> None:
        if self._client is None:
            raise NotAccepted("no connection to the broker")
        message = message | {"acknowledge": message["acknowledge"] | {"topic": self._reply_topic}}
        await self._client.publish(self.settings.topic, msgspec.json.encode(message), qos=1)

    async def run(self, acknowledge: Acknowledge) -> None:
        task, has_warned = asyncio.current_task(), False
        while task and not task.cancelling():  # In Python 3.11 aiomqtt can swallow a cancellation.
            try:
                async with self._connect() as client:
                    await client.subscribe(self._reply_topic, qos=1)
                    if task.cancelling():
                        return
                    self._client, has_warned = client, False
                    async for message in client.messages:
                        with suppress(msgspec.DecodeError, UnicodeError, RecursionError):
                            reply = msgspec.json.decode(message.payload, type=_Reply)
                            acknowledge(reply.id, reply.secret)
            except (aiomqtt.MqttError, OSError):
                if not has_warned:
                    _log.warning('event="no connection to a notify broker" target=%d', self.number)
                has_warned = True
            finally:
                self._client = None
            await asyncio.sleep(_RECONNECT_S)

    def _connect(self) -> aiomqtt.Client:
        return aiomqtt.Client(
            self._address.host,
            self._address.port,
            username=self._address.username,
            password=self._address.password,
            tls_context=self._address.tls_context(),
            keepalive=_KEEPALIVE_S,
            timeout=ATTEMPT_S,
            max_queued_incoming_messages=_MOST_WAITING_REPLIES,
        )


def open_targets(
    settings: tuple[NotifySettings, ...], broker: BrokerAddress | None
) -> list[Target]:
    return [
        Topic(each, number, broker) if each.topic else Webhook(each, number)
        for number, each in enumerate(settings, 1)
    ]

"""The embedded broker: amqtt on loopback, for clients that know this run's password."""

import asyncio
import hmac
import logging
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from amqtt.adapters import ReaderAdapter, StreamWriterAdapter, WriterAdapter
from amqtt.broker import Broker
from amqtt.plugins.base import BaseAuthPlugin
from amqtt.session import Session

from bus.address import BrokerAddress, bound_socket
from bus.packets import READ_BYTES, Packet, message_packet, take_packet


class PasswordCheck(BaseAuthPlugin):  # type: ignore[misc]
    @dataclass
    class Config:
        password: str = field(default="", repr=False)

    async def authenticate(self, *, session: Session) -> bool:
        expected = self._get_config_option("password")
        return hmac.compare_digest((session.password or "").encode(), expected.encode())


class _Filters(dict[str, list[tuple[Session, int]]]):
    """amqtt awaits inside its loops over these, while other clients subscribe or leave."""

    def __iter__(self) -> Iterator[str]:
        return iter(list(self.keys()))


class _ClientReader(ReaderAdapter):  # type: ignore[misc]
    """Gives a client's plain messages to the broker as they come, and other packets to amqtt.

    amqtt cancels a read when the client is quiet for long, so no half packet is held in one.
    """

    def __init__(self, reader: asyncio.StreamReader, broker: "_Broker") -> None:
        self.session: Session | None = None  # Until it is set, every packet goes to amqtt.
        self._reader = reader
        self._broker = broker
        self._arrived = bytearray()
        self._for_amqtt = bytearray()

    async def read(self, n: int = -1) -> bytes:
        while len(self._for_amqtt) < n:
            if packet := take_packet(self._arrived):
                await self._sort(packet)
            elif more := await self._reader.read(READ_BYTES):
                self._arrived += more
            else:
                raise asyncio.IncompleteReadError(bytes(self._for_amqtt), n)
        data = bytes(self._for_amqtt[:n])
        del self._for_amqtt[:n]
        return data

    def feed_eof(self) -> None:
        self._reader.feed_eof()

    async def _sort(self, packet: Packet) -> None:
        if not (self.session and packet.is_plain_message):
            self._for_amqtt += packet.data
            return
        self._broker.pass_on(packet.topic, packet.unretained())
        if packet.retains:
            await self._broker.retain_message(self.session, packet.topic, packet.payload, 0)


class _Broker(Broker):  # type: ignore[misc]
    """Passes a message on as it arrives, with no acknowledgement, as our clients subscribe.

    amqtt's own way takes several tasks for each, and writes a log line for every other filter.
    """

    def __init__(self, config: dict[str, Any]) -> None:
        super().__init__(config)
        self._subscriptions = _Filters()
        self._wildcards: set[str] = set()
        self._unsent: dict[WriterAdapter, list[bytes]] = {}

    async def add_subscription(self, subscription: tuple[str, int], session: Session) -> int:
        result: int = await super().add_subscription(subscription, session)
        name, _ = subscription
        if name in self._subscriptions and ("+" in name or "#" in name):
            self._wildcards.add(name)
        return result

    def pass_on(self, topic: str, packet: bytes) -> None:
        """All that one turn of the loop brings for a client goes to it in one write."""
        for name in (topic, *(each for each in self._wildcards if self._matches(topic, each))):
            for subscriber, _ in self._subscriptions.get(name, ()):
                handler = self._get_handler(subscriber)
                if handler and handler.writer and subscriber.transitions.state == "connected":
                    if not self._unsent:
                        self._loop.call_soon(self._send)
                    self._unsent.setdefault(handler.writer, []).append(packet)

    def _send(self) -> None:
        unsent, self._unsent = self._unsent, {}
        for writer, packets in unsent.items():
            with suppress(RuntimeError):  # It is just leaving.
                writer.write(b"".join(packets))

    async def _create_server_instance(
        self, listener_name: str, _type: object, address: str, port: int, _tls: object
    ) -> asyncio.Server:
        async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            packets = _ClientReader(reader, self)
            await self.external_connected(packets, StreamWriterAdapter(writer), listener_name)

        return await asyncio.start_server(serve, sock=bound_socket(address, port))

    async def _handle_client_session(
        self, reader: _ClientReader, writer: WriterAdapter, session: Session, *rest: object
    ) -> None:
        reader.session = session  # amqtt reads nothing more unless it accepts the password.
        await super()._handle_client_session(reader, writer, session, *rest)

    async def _broadcast_message(
        self, session: Session | None, topic: str, data: bytes, force_qos: int | None = None
    ) -> None:
        self.pass_on(topic, message_packet(topic, data))

    def _del_subscription(self, a_filter: str, session: Session) -> int:
        """amqtt would keep every past session's filters."""
        deleted: int = super()._del_subscription(a_filter, session)
        if not self._subscriptions.get(a_filter, True):
            del self._subscriptions[a_filter]
            self._wildcards.discard(a_filter)
        return deleted

    async def _del_all_subscriptions(self, session: Session) -> None:
        for name in self._subscriptions:
            self._del_subscription(name, session)


async def start(address: BrokerAddress) -> Broker:
    # It reports every client that leaves without a goodbye, which the supervisor does already.
    for name in ("amqtt", "transitions"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    broker = _Broker(
        {
            "listeners": {"default": {"type": "tcp", "bind": f"{address.host}:{address.port}"}},
            "plugins": {f"{__name__}.PasswordCheck": {"password": address.password}},
            "session_expiry_interval": 1,
        }
    )
    await broker.start()
    return broker


async def serve(address: BrokerAddress) -> None:
    await start(address)
    await asyncio.Event().wait()

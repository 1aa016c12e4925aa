"""The embedded broker: amqtt on loopback, for clients that know this run's password."""

import asyncio
import hmac
import logging
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from amqtt.adapters import ReaderAdapter, WriterAdapter
from amqtt.broker import Broker
from amqtt.mqtt.protocol.broker_handler import BrokerProtocolHandler
from amqtt.mqtt.publish import PublishPacket
from amqtt.plugins.base import BaseAuthPlugin
from amqtt.session import Session

from bus.address import BrokerAddress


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


class _Handler(BrokerProtocolHandler):  # type: ignore[misc]
    broker: "_Broker"

    async def handle_publish(self, publish_packet: PublishPacket) -> None:
        if publish_packet.qos:
            await super().handle_publish(publish_packet)
            return
        topic, data = publish_packet.topic_name, publish_packet.data
        await self.broker._broadcast_message(self.session, topic, data)
        if publish_packet.retain_flag:
            await self.broker.retain_message(self.session, topic, data, 0)


class _Broker(Broker):  # type: ignore[misc]
    """Passes a message on as it arrives, with no acknowledgement, as our clients subscribe.

    amqtt's own way takes several tasks for each, and writes a log line for every other filter.
    """

    def __init__(self, config: dict[str, Any]) -> None:
        super().__init__(config)
        self._subscriptions = _Filters()
        self._wildcards: set[str] = set()

    async def add_subscription(self, subscription: tuple[str, int], session: Session) -> int:
        result: int = await super().add_subscription(subscription, session)
        name, _ = subscription
        if name in self._subscriptions and ("+" in name or "#" in name):
            self._wildcards.add(name)
        return result

    async def _init_handler(
        self, session: Session, reader: ReaderAdapter, writer: WriterAdapter
    ) -> _Handler:
        handler = _Handler(self.plugins_manager, loop=self._loop)
        handler.broker = self
        handler.attach(session, reader, writer)
        return handler

    async def _broadcast_message(
        self, session: Session | None, topic: str, data: bytes, force_qos: int | None = None
    ) -> None:
        packet = PublishPacket.build(topic, data, None, False, 0, False).to_bytes()
        for name in (topic, *(each for each in self._wildcards if self._matches(topic, each))):
            for subscriber, _ in self._subscriptions.get(name, ()):
                handler = self._get_handler(subscriber)
                if handler and handler.writer and subscriber.transitions.state == "connected":
                    with suppress(RuntimeError):  # It is just leaving.
                        handler.writer.write(packet)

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

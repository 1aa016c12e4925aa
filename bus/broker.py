"""The embedded broker: amqtt on loopback, for clients that know this run's password."""

import asyncio
import hmac
import logging
from collections.abc import ItemsView, Iterator
from dataclasses import dataclass, field

from amqtt.broker import Broker
from amqtt.plugins.base import BaseAuthPlugin
from amqtt.session import Session

from bus.address import BrokerAddress

_SWEEP_S = 5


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

    def items(self) -> ItemsView[str, list[tuple[Session, int]]]:  # type: ignore[override]
        return dict(super().items()).items()


async def start(address: BrokerAddress) -> Broker:
    # It reports every client that leaves without a goodbye, which the supervisor does already.
    for name in ("amqtt", "transitions"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    broker = Broker(
        {
            "listeners": {"default": {"type": "tcp", "bind": f"{address.host}:{address.port}"}},
            "plugins": {f"{__name__}.PasswordCheck": {"password": address.password}},
            "session_expiry_interval": 1,
        }
    )
    broker._subscriptions = _Filters()
    await broker.start()
    return broker


async def serve(address: BrokerAddress) -> None:
    broker = await start(address)
    while True:
        await asyncio.sleep(_SWEEP_S)
        # amqtt keeps every filter ever subscribed to and tries each on every message, so each
        # past session would slow it down for good.
        for name in [name for name, clients in broker.subscriptions.items() if not clients]:
            del broker.subscriptions[name]

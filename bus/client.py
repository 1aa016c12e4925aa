"""An aiomqtt client that sends at once, and loses its broker without a traceback in the log."""

import logging
import socket
from asyncio import Queue
from threading import get_ident
from typing import Any

import aiomqtt

from bus.address import BrokerAddress

_KEEPALIVE_S = 5
_TIMEOUT_S = 5

_paho_log = logging.getLogger("mqtt")
_paho_log.setLevel(logging.CRITICAL)  # It logs each lost connection, as `Connection` does already.


class Client(aiomqtt.Client):
    def __init__(
        self,
        address: BrokerAddress,
        will: aiomqtt.Will | None = None,
        queue_type: type[Queue[aiomqtt.Message]] | None = None,
    ) -> None:
        super().__init__(
            address.host,
            address.port,
            username=address.username,
            password=address.password,
            tls_context=address.tls_context(),
            will=will,
            logger=_paho_log,
            queue_type=queue_type,
            keepalive=_KEEPALIVE_S,
            timeout=_TIMEOUT_S,
            # Nagle's algorithm would add up to 40 ms to every small message.
            socket_options=[(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)],
        )
        self._thread = get_ident()
        # If a publication fails first, nobody reads this error, and asyncio would log it.
        self._disconnected.add_done_callback(lambda lost: lost.cancelled() or lost.exception())

    def _on_socket_register_write(self, client: Any, userdata: Any, sock: Any) -> None:
        """As aiomqtt's, which does not see that the socket may close before it is watched."""

        def write() -> None:
            try:
                client.loop_write()
            except Exception as error:
                if not self._disconnected.done():
                    self._disconnected.set_exception(error)

        def watch() -> None:
            if sock.fileno() >= 0 and client.want_write():
                self._loop.add_writer(sock.fileno(), write)

        # Waiting to be told that the socket has room costs a message more than the rest together.
        # But paho connects on another thread, and cannot write from inside one of its callbacks.
        if get_ident() == self._thread and not client._in_callback_mutex.locked():
            write()
            watch()
        else:
            self._loop.call_soon_threadsafe(watch)

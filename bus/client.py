"""An aiomqtt client that sends at once, and loses its broker without a traceback in the log.

paho takes three system calls and a turn of the event loop to read each message. In a crowd that
time is taken from recognition, so plain messages go past it.
"""

import asyncio
import io
import logging
import socket
from collections.abc import Callable
from threading import get_ident
from typing import Any

import aiomqtt

from bus.address import BrokerAddress
from bus.packets import READ_BYTES, Packet, take_packet

_KEEPALIVE_S = 5
_TIMEOUT_S = 5

_paho_log = logging.getLogger("mqtt")
_paho_log.setLevel(logging.CRITICAL)  # It logs each lost connection, as `Connection` does already.


class Client(aiomqtt.Client):
    def __init__(
        self,
        address: BrokerAddress,
        will: aiomqtt.Will | None = None,
        on_message: Callable[[Packet], None] | None = None,
    ) -> None:
        """Given `on_message`, what is subscribed to with QoS 0 goes there, not to `messages`.

        That queue has no bound. Without it, a backlog waits in the socket.
        """
        super().__init__(
            address.host,
            address.port,
            username=address.username,
            password=address.password,
            tls_context=address.tls_context(),
            will=will,
            logger=_paho_log,
            keepalive=_KEEPALIVE_S,
            timeout=_TIMEOUT_S,
            # Nagle's algorithm would add up to 40 ms to every small message.
            socket_options=[(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)],
        )
        self._thread = get_ident()
        # If a publication fails first, nobody reads this error, and asyncio would log it.
        self._disconnected.add_done_callback(lambda lost: lost.cancelled() or lost.exception())
        self._drained = asyncio.Event()
        if on_message:
            self._client.loop_read = _SocketReader(self._client, on_message).read  # type: ignore[method-assign,assignment]

    async def send(self, packets: bytes | bytearray) -> None:
        """Takes any number from `message_packet`, and waits only if the socket is full."""
        self._client._packet_queue(0, packets, 0, 0)
        if self._client.want_write():
            self._drained.clear()
            await self._wait_for(self._drained.wait(), _TIMEOUT_S)

    def _on_socket_register_write(self, client: Any, userdata: Any, sock: Any) -> None:
        """As aiomqtt's, which does not see that the socket may close before it is watched."""

        def write() -> None:
            try:
                client.loop_write()
            except Exception as error:
                if not self._disconnected.done():
                    self._disconnected.set_exception(error)
            if not client.want_write():
                self._drained.set()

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


class _SocketReader:
    """Reads the socket in paho's place, and hands paho each packet that is no plain message."""

    def __init__(self, paho: Any, on_message: Callable[[Packet], None]) -> None:
        self._paho = paho
        self._on_message = on_message
        self._arrived = bytearray()
        self._receive, self._let_paho_read = paho._sock_recv, paho.loop_read

    def read(self) -> None:
        try:
            data = self._receive(READ_BYTES)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        if not data:
            self._hand_over(b"")  # By which it knows that the connection is lost.
        self._arrived += data
        while packet := take_packet(self._arrived):
            if packet.is_plain_message:
                self._on_message(packet)
            else:
                self._hand_over(packet.data)

    def _hand_over(self, data: bytes) -> None:
        self._paho._sock_recv = io.BytesIO(data).read
        self._let_paho_read()

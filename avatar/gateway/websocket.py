"""The WebSocket transport: `/v1/ws`."""

import asyncio
import contextlib
import struct

import msgspec
from starlette.websockets import WebSocket, WebSocketDisconnect

from avatar.gateway import protocol
from avatar.gateway.access import Access, bearer
from avatar.gateway.client_input import ClientInput, Refusal, parse
from avatar.gateway.hub import Busy, Hub
from avatar.gateway.playout import SpeechChunk
from avatar.kiosk.settings import Limits

_HELLO_S = 10
_BACKLOG = 1_000  # Messages, about half a minute of speech. A client this far behind is dropped.
_FLUSH_S = 1
_SPEECH_HEADER = struct.Struct("<BII")
_GOING_AWAY = 1001
_POLICY_VIOLATION = 1008
_TRY_AGAIN_LATER = 1013


class _SocketLink:
    def __init__(self, socket: WebSocket) -> None:
        self.closed = asyncio.Event()
        self._socket = socket
        self._outbox: asyncio.Queue[str | bytes] = asyncio.Queue(_BACKLOG)

    def send(self, item: protocol.Message | SpeechChunk) -> None:
        if self._outbox.full():
            self.close()
        elif isinstance(item, SpeechChunk):
            header = _SPEECH_HEADER.pack(protocol.SPEECH, item.utterance, item.first_sample)
            self._outbox.put_nowait(header + item.pcm)
        else:
            self._outbox.put_nowait(msgspec.json.encode(item).decode())

    def close(self) -> None:
        self.closed.set()

    async def write(self) -> None:
        with contextlib.suppress(WebSocketDisconnect, RuntimeError):
            while True:
                frame = await self._outbox.get()
                key = "text" if isinstance(frame, str) else "bytes"
                await self._socket.send({"type": "websocket.send", key: frame})
        self.close()

    async def read(self, intake: ClientInput) -> None:
        try:
            while (frame := await _next_frame(self._socket)) is not None:
                intake.receive(frame)
                await asyncio.sleep(0)  # A flood of waiting frames must not starve other sessions.
        finally:
            self.close()


async def serve_socket(socket: WebSocket, hub: Hub, access: Access, limits: Limits) -> None:
    await socket.accept()
    try:
        hello = await asyncio.wait_for(_await_hello(socket), _HELLO_S)
    except TimeoutError:
        error = protocol.Error("bad_message", f"No `hello` came within {_HELLO_S} s.")
        await _close(socket, _POLICY_VIOLATION, error)
        return
    if hello is None:
        return
    if not access.admits(hello.token or bearer(socket.headers)):
        error = protocol.Error("unauthorised", "`token` is missing or wrong.")
        await _close(socket, _POLICY_VIOLATION, error)
        return
    link = _SocketLink(socket)
    try:
        async with hub.session(link) as session:
            intake = ClientInput(session, limits, hello.rate)
            intake.greet(hello)
            tasks = [asyncio.create_task(work) for work in (link.write(), link.read(intake))]
            try:
                await link.closed.wait()
            finally:
                for task in tasks:
                    task.cancel()
    except Busy as busy:
        await _close(socket, _TRY_AGAIN_LATER, protocol.Error("busy", str(busy)))
    else:
        await _close(socket, _GOING_AWAY)


async def _await_hello(socket: WebSocket) -> protocol.Hello | None:
    while (frame := await _next_frame(socket)) is not None:
        error = protocol.Error("bad_message", "The first message must have the `type` hello.")
        try:
            if isinstance(frame, str) and isinstance(message := parse(frame), protocol.Hello):
                return message
        except Refusal as refusal:
            error = refusal.error
        with contextlib.suppress(WebSocketDisconnect):
            await socket.send_text(msgspec.json.encode(error).decode())
    return None


async def _next_frame(socket: WebSocket) -> str | bytes | None:
    message = await socket.receive()
    frame: str | bytes | None = message.get("text")
    return message.get("bytes") if frame is None else frame


async def _close(socket: WebSocket, code: int, error: protocol.Error | None = None) -> None:
    # starlette raises RuntimeError if the client has closed first.
    with contextlib.suppress(WebSocketDisconnect, RuntimeError, TimeoutError):
        async with asyncio.timeout(_FLUSH_S):
            if error:
                await socket.send_text(msgspec.json.encode(error).decode())
            await socket.close(code)

"""The real pages and console, served beside a WebSocket whose messages a test writes."""

import asyncio
import contextlib
import json
import socket
import threading

import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.routing import WebSocketRoute

from avatar.console import Console
from avatar.gateway import protocol
from avatar.gateway.pages import page_routes
from avatar.kiosk.folder import Kiosk, open_kiosk
from avatar.kiosk.settings import Settings
from avatar.notifying.notifier import Notifier
from avatar.notifying.routes import alert_routes


def museum(**settings):
    kiosk = open_kiosk()
    return Kiosk.at(kiosk.folder, msgspec.convert({"name": kiosk.name} | settings, Settings))


class Scripted:
    token = "console-token"

    def __init__(self, kiosk, port=0):
        self.messages = []  # From the page, each checked against the protocol.
        self.touches = 0  # These and pings are left out of `messages`.
        self.frozen = False
        self.content_fault = ""
        self.frame_kinds = set()
        self.commands = []
        self.workers = {"arbitrator": 1, "nlp": 1, "speaker": 1, "vision": 1, "voice": 1}
        self.refusal = None
        self.console = Console(
            kiosk, self.token, lambda: self.workers, self._command, lambda: self.content_fault
        )
        self.cues = []
        self.notifier = Notifier(kiosk, [], "", lambda _, cue: self.cues.append(cue.type))
        routes = [WebSocketRoute("/v1/ws", self._serve), *page_routes(kiosk)]
        routes += [*alert_routes(self.notifier, self.token), *self.console.routes]
        config = uvicorn.Config(Starlette(routes=routes), ws="websockets-sansio", log_config=None)
        self._server = uvicorn.Server(config)
        self._listener = socket.create_server(("127.0.0.1", port))
        self.port = self._listener.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        self._thread = threading.Thread(target=self._server.run, args=([self._listener],))
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._server.should_exit = True
        self._thread.join()
        self.console.trial.close()

    def send(self, *messages):
        for message in messages:
            self._run(self._socket.send_text(msgspec.json.encode(message).decode()))

    def hang_up(self):
        self._run(self._socket.close())

    def _run(self, coroutine):
        asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    def _command(self, session, command):
        self.commands.append((command.command, command.text, command.visit))
        self.console.saw(msgspec.structs.replace(command, session=session))
        return True

    async def _serve(self, websocket):
        self._socket, self._loop = websocket, asyncio.get_running_loop()
        await websocket.accept()
        with contextlib.suppress(KeyError, RuntimeError):  # Either side hung up.
            while True:
                frame = await websocket.receive()
                if frame.get("bytes"):
                    self.frame_kinds.add(frame["bytes"][0])
                else:
                    await self._receive(json.loads(frame["text"]), websocket)

    async def _receive(self, fields, websocket):
        match msgspec.convert(fields, protocol.ClientMessage):
            case protocol.Ping():
                if not self.frozen:
                    await websocket.send_text(msgspec.json.encode(protocol.Pong()).decode())
            case protocol.Touch():
                self.touches += 1
            case message:
                self.messages.append(message)
        if fields["type"] == "hello":
            answer = self.refusal or protocol.Ready("scripted")
            await websocket.send_text(msgspec.json.encode(answer).decode())
            if self.refusal:
                await websocket.close()

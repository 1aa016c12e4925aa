"""Runs the engine inside this program, which decides what the avatar says. See docs/client-mode.md.

python examples/python/client_mode.py "Hello there." "What time is it?"

Each argument is typed as a visitor's line. A client that sends a microphone, as ask.py does, gets
the same `turn` for spoken words.
"""

import asyncio
import json
import sys
import tempfile
from pathlib import Path

from websockets.asyncio.client import connect

from avatar.api import Engine


async def think(text):
    """Your own agent goes here. It may give its reply in pieces of any size."""
    yield "You said: "
    yield text


async def converse(socket, lines):
    async def send(kind, **fields):
        await socket.send(json.dumps({"type": kind, **fields}))

    await send("hello")
    async for frame in socket:
        match json.loads(frame) if isinstance(frame, str) else frame:
            case {"type": "ready" | "speech.end"}:
                if not lines:
                    return
                await send("text", text=lines.pop(0))
            case {"type": "turn", "text": text}:
                await send("express", name="happy")
                async for piece in think(text):
                    await send("say", text=piece, more=True)
                await send("say", more=False)
            case {"type": "speech.start" | "speech.text", "text": text}:
                print(text)
            case bytes():
                pass  # frame[9:] is the voice, as mono 16-bit samples: play it here.
            case {"type": "error", "message": message}:
                raise RuntimeError(message)


async def main(kiosk, lines):
    async with Engine(kiosk) as engine, connect(engine.socket_url, proxy=None) as socket:
        await converse(socket, lines)


with tempfile.TemporaryDirectory() as folder:
    Path(folder, "kiosk.toml").write_text('id = "client-example"\n[nlp]\nmode = "client"\n')
    asyncio.run(main(folder, sys.argv[1:] or sys.exit(__doc__)))

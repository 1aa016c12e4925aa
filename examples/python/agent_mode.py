"""Gives a kiosk's language model some context, and a tool that runs in this program.

Start a kiosk in agent mode with `avatar run`, as docs/agent-mode.md describes. Then:

python examples/python/agent_mode.py ws://localhost:8000/v1/ws "Please turn the lamp red."
"""

import asyncio
import json
import os
import sys

from websockets.asyncio.client import connect

CONTEXT = {"place": "a lighthouse", "lamp": "white"}
SET_LAMP = {
    "name": "set_lamp",
    "description": "Changes the colour of the lamp.",
    "parameters": {
        "type": "object",
        "properties": {"colour": {"type": "string"}},
        "required": ["colour"],
    },
}


def set_lamp(arguments):
    """A model can get arguments wrong, so check them before you act."""
    if (colour := arguments.get("colour")) not in ("white", "red", "green"):
        return {"error": "The lamp can be white, red or green."}
    print(f"[The lamp turns {colour}]")
    return {"result": {"lamp": colour}}


async def main(url, *lines):
    lines = list(lines)
    async with connect(url, proxy=None) as socket:

        async def send(kind, **fields):
            await socket.send(json.dumps({"type": kind, **fields}))

        await send("hello", context=CONTEXT, tools=[SET_LAMP], token=os.environ.get("AVATAR_TOKEN"))
        async for frame in socket:
            match json.loads(frame) if isinstance(frame, str) else frame:
                case {"type": "ready" | "speech.end"}:
                    if not lines:
                        return
                    await send("text", text=lines.pop(0))
                case {"type": "tool.call", "id": call, "name": "set_lamp", "arguments": arguments}:
                    await send("tool.result", id=call, **set_lamp(arguments))
                case {"type": "speech.start" | "speech.text", "text": text}:
                    print(text)
                case {"type": "error", "message": message}:
                    sys.exit(message)


asyncio.run(main(*sys.argv[1:]) if len(sys.argv) > 2 else sys.exit(__doc__))

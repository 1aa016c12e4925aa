"""Asks a running engine a question, typed or from a WAV file, and saves the spoken answer.

python examples/python/ask.py ws://localhost:8000/v1/ws "When do you close?" answer.wav
python examples/python/ask.py ws://localhost:8000/v1/ws question.wav answer.wav
"""

import asyncio
import json
import os
import sys
import wave
from contextlib import AsyncExitStack

from websockets.asyncio.client import connect


def read_wav(name):
    with wave.open(name) as file:
        if (file.getnchannels(), file.getsampwidth()) != (1, 2):
            sys.exit(f"{name} must be mono and 16-bit.")
        return file.getframerate(), file.readframes(file.getnframes())


async def microphone(socket, pcm, rate):
    """In real time, and then silence, by which the engine knows that the question is over."""
    size = 2 * (rate // 50)
    while True:
        await socket.send(b"\x01" + pcm[:size].ljust(size, b"\0"))
        pcm = pcm[size:]
        await asyncio.sleep(0.02)


async def main(url, question, answer):
    rate, pcm = read_wav(question) if question.lower().endswith(".wav") else (16000, None)
    async with connect(url, proxy=None) as socket, AsyncExitStack() as closing:  # Never by a proxy.
        hello = {"type": "hello", "rate": rate, "token": os.environ.get("AVATAR_TOKEN")}
        await socket.send(json.dumps(hello))
        async for frame in socket:
            match json.loads(frame) if isinstance(frame, str) else frame:
                case {"type": "ready"} if pcm is None:
                    await socket.send(json.dumps({"type": "text", "text": question}))
                case {"type": "ready"}:
                    speaking = asyncio.create_task(microphone(socket, pcm, rate))
                    closing.callback(speaking.cancel)
                case {"type": "speech.start", "text": text, "rate": speech_rate}:
                    speech = bytearray()
                    print(text)
                case bytes():
                    speech += frame[9:]  # After the kind, the utterance and the first sample.
                case {"type": "speech.end"}:
                    with wave.open(answer, "wb") as file:
                        file.setparams((1, 2, speech_rate, 0, "NONE", ""))
                        file.writeframes(speech)
                    return
                case {"type": "error", "message": message}:
                    sys.exit(message)


asyncio.run(main(*sys.argv[1:]) if len(sys.argv) == 4 else sys.exit(__doc__))

"""Clients of a running engine, for live tests and benchmarks. Times are `time.monotonic()`.

async with connect("http://127.0.0.1:8000", "webrtc") as client:
    await client.say(speak("When do you close?"))
    answer = await client.reply()
"""

import asyncio
import itertools
import json
import struct
import time
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

import numpy as np
import websockets

from avatar.gateway.protocol import CAMERA, MICROPHONE

RATE = 16_000
BLOCK = 320  # 20 ms of microphone.
FRAMES_PER_S = 10  # As the page sends them.
AUDIBLE = 300  # Of 32,767.
HISS = 8  # No real microphone gives zeros.
PATIENCE_S = 60
INTERRUPT_AFTER_S = 1  # Into an answer: so early that the words might go on from its question.
_SPEECH_HEADER = struct.Struct("<BII")


@dataclass
class Utterance:
    number: int
    text: str
    answers: list
    rate: int
    words: list = field(default_factory=list)
    visemes: list = field(default_factory=list)
    chunks: list = field(default_factory=list)
    audible_at: float | None = None  # When a player with no buffer would first make a sound.
    played_until: float = 0.0
    ending: str | None = None  # "speech.end" or "speech.stop"

    @property
    def pcm(self):
        return np.concatenate([np.zeros(0, np.int16), *self.chunks])

    def add_sound(self, pcm):
        starts_at = max(time.monotonic(), self.played_until)
        self.played_until = starts_at + len(pcm) / self.rate
        self.chunks.append(pcm)
        if self.audible_at is None and (audible := audible_samples(pcm)).size:
            self.audible_at = starts_at + audible[0] / self.rate


def audible_samples(pcm):
    return np.flatnonzero(np.abs(pcm.astype(np.int32)) >= AUDIBLE)


class Microphone:
    """Gives a block each time one has been "recorded": what was queued, over a faint hiss."""

    def __init__(self):
        self._queued = np.zeros(0, np.int16)
        self._block_at = None  # When the next block begins in the room.
        self._hiss = itertools.cycle(
            np.random.default_rng(0).normal(0, HISS, (199, BLOCK)).astype("<i2")
        )

    def queue(self, pcm):
        """Returns when its first sample sounds in the room."""
        self._block_at = self._block_at or time.monotonic()
        starts_at = self._block_at + len(self._queued) / RATE
        self._queued = np.concatenate([self._queued, pcm])
        return starts_at

    async def next_block(self):
        sound, self._queued = self._queued[:BLOCK], self._queued[BLOCK:]
        self._block_at = (self._block_at or time.monotonic()) + BLOCK / RATE
        await sleep_until(self._block_at)
        if not len(sound):
            return next(self._hiss)
        block = next(self._hiss).astype(np.int32)
        block[: len(sound)] += sound
        return block.clip(-32768, 32767).astype("<i2")


async def sleep_until(moment):
    await asyncio.sleep(moment - time.monotonic())


class Client:
    """What both transports share. Each message is kept, with its arrival time under "at"."""

    def __init__(self, send_text):
        self.session = None
        self.messages = []
        self.utterances = {}
        self.microphone = Microphone()
        self._send_text = send_text
        self._read = 0
        self._news = asyncio.Event()
        self._closed = False

    async def send(self, type, **fields):
        await self._send_text(json.dumps({"type": type, **fields}))

    async def ask(self, text):
        """Types a question, and returns the reply."""
        self.skip()
        await self.send("text", text=text)
        return await self.reply()

    async def say(self, pcm):
        """Speaks 16 kHz audio in real time. Returns the times of its first and last sound."""
        starts_at = self.microphone.queue(pcm)
        await sleep_until(starts_at + len(pcm) / RATE)
        audible = audible_samples(pcm)
        return tuple(starts_at + audible[[0, -1]] / RATE) if audible.size else None

    def skip(self):
        """Later waits pass over all that has come so far."""
        self._read = len(self.messages)

    async def wait_for(self, type, within_s=PATIENCE_S, **fields):
        """The next message of this type that has these fields, after the last one waited for."""
        wanted = {"type": type, **fields}.items()

        def find():
            for index in range(self._read, len(self.messages)):
                if wanted <= self.messages[index].items():
                    self._read = index + 1
                    return self.messages[index]
            return None

        return await self.until(find, within_s, dict(wanted))

    async def reply(self, within_s=PATIENCE_S):
        """The next utterance, once all of it has been sent or it has been stopped."""
        start = await self.wait_for("speech.start", within_s)
        utterance = self.utterances[start["utterance"]]
        await self.until(lambda: utterance.ending, within_s, f"the end of {utterance.text!r}")
        return utterance

    async def until(self, condition, within_s=PATIENCE_S, what="the condition"):
        """Tries the condition whenever something arrives, and returns its first true value."""
        try:
            async with asyncio.timeout(within_s):
                while not (result := condition()):
                    if self._closed:
                        raise ConnectionError(f"Closed while waiting for {what}")
                    self._news.clear()
                    await self._news.wait()
        except TimeoutError:
            latest = [message["type"] for message in self.messages[-12:]]
            raise TimeoutError(f"Waited in vain for {what}. The last to come: {latest}") from None
        return result

    async def greet(self, token):
        await self.send("hello", rate=RATE, **({"token": token} if token else {}))
        self.session = (await self.wait_for("ready"))["session"]

    def on_message(self, text):
        message = json.loads(text) | {"at": time.monotonic()}
        self.messages.append(message)
        number = message.get("utterance")
        utterance = self.utterances.get(number)
        match message["type"]:
            case "speech.start":
                details = message["text"], message["answers"], message["rate"]
                self.utterances[number] = Utterance(number, *details)
            case "speech.text" if utterance:
                utterance.text = f"{utterance.text} {message['text']}".strip()
            case "speech.marks" if utterance:
                utterance.words += message["words"]
                utterance.visemes += message["visemes"]
            case "speech.end" | "speech.stop" if utterance:
                utterance.ending = message["type"]
        self._news.set()

    def on_sound(self, utterance, pcm):
        utterance.add_sound(pcm)
        self._news.set()

    def on_close(self):
        self._closed = True
        self._news.set()


def connect(url, transport="websocket", *, microphone=True, frames=(), token=None):
    """An async context manager that gives a `Client`, once the engine is `ready`.

    The microphone runs all the time. `frames` are JPEGs, which the camera shows in a loop.
    """
    if transport == "websocket":
        return _websocket(url, microphone, frames, token)
    from tests.webrtc_client import webrtc

    return webrtc(url, microphone, frames, token)


@asynccontextmanager
async def running(*coroutines):
    tasks = [asyncio.create_task(coroutine) for coroutine in coroutines]
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


@asynccontextmanager
async def _websocket(url, microphone, frames, token):
    address = f"{url.rstrip('/').replace('http', 'ws', 1)}/v1/ws"
    async with websockets.connect(address, compression=None, max_size=None, proxy=None) as socket:
        client = Client(socket.send)
        async with running(_receive(socket, client)):
            await client.greet(token)
            senders = [_send_sound(socket, client.microphone)] if microphone else []
            senders += [_send_frames(socket, frames)] if frames else []
            async with running(*senders):
                yield client


async def _receive(socket, client):
    try:
        async for data in socket:
            if isinstance(data, str):
                client.on_message(data)
            else:
                _, number, _ = _SPEECH_HEADER.unpack_from(data)
                pcm = np.frombuffer(data, "<i2", offset=_SPEECH_HEADER.size)
                client.on_sound(client.utterances[number], pcm)
    finally:
        client.on_close()


async def _send_sound(socket, microphone):
    while True:
        await socket.send(bytes([MICROPHONE]) + (await microphone.next_block()).tobytes())


async def _send_frames(socket, frames):
    """`frames` is read afresh each time, so a test can change the scene in place."""
    started_at, sent = time.monotonic(), 0
    while True:
        await socket.send(bytes([CAMERA]) + frames[sent % len(frames)])
        sent += 1
        await sleep_until(started_at + sent / FRAMES_PER_S)

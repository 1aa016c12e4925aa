"""Adds ARKit frames to what a client is sent, if it has asked for them."""

import asyncio
import math
import random
from collections import deque
from collections.abc import Callable, Mapping

from avatar.gateway import protocol
from avatar.gateway.blendshapes import Face, Weights, mouth_at
from avatar.gateway.playout import SpeechChunk
from avatar.gateway.presenter import Send
from bus.events import Viseme

_KEPT_MS = 500  # Of marks whose audio was sent: a pause finds the listener this far back at most.


class Animator:
    """Watches what goes to the client. `tick` is to be called once a frame."""

    def __init__(
        self, send: Send, now_ms: Callable[[], float], own_faces: Mapping[str, Weights]
    ) -> None:
        self.fps = 0
        self._send = send
        self._now_ms = now_ms
        self._own_faces = own_faces
        self._face: Face | None = None
        self._state, self._expression, self._gaze = "idle", "neutral", (0.0, 0.0)
        self._visemes: deque[Viseme] = deque()
        self._sent_ms = 0.0  # Into the utterance.
        self._heard_at_ms = 0.0  # When all of that will have been played.
        self._held_ms = 0.0  # What a pause has kept from being played.

    def set_rate(self, fps: int) -> None:
        self.fps = fps
        if not fps:
            self._face = None
        elif not self._face:
            self._face = Face(self._own_faces, random.Random())
            self._send(protocol.ArkitNames(self._face.names))

    def send(self, item: protocol.Message | SpeechChunk) -> None:
        match item:
            case SpeechChunk():
                self._accompany(item)
            case protocol.SpeechStart():
                self._visemes.clear()
                self._sent_ms = self._held_ms = 0
            case protocol.SpeechMarks():
                self._visemes += item.visemes
            case protocol.SpeechPause() | protocol.SpeechStop():
                self._halt()
            case protocol.SpeechResume():
                self._heard_at_ms, self._held_ms = self._now_ms() + self._held_ms, 0
            case protocol.AvatarState():
                self._state = item.state
            case protocol.Expression():
                self._expression = item.name
            case protocol.Gaze():
                self._gaze = (item.x, item.y)
        self._send(item)

    def tick(self) -> None:
        if self._now_ms() >= self._heard_at_ms:
            self._frame(0, 0, None)

    def _accompany(self, chunk: SpeechChunk) -> None:
        first, end = chunk.first_sample, chunk.first_sample + len(chunk.pcm) // 2
        while self._visemes and self._visemes[0].end_ms < 1000 * first / chunk.rate - _KEPT_MS:
            self._visemes.popleft()
        self._sent_ms = 1000 * end / chunk.rate
        starts_ms = max(self._heard_at_ms, self._now_ms())
        self._heard_at_ms = starts_ms + 1000 * (end - first) / chunk.rate
        for number in range(*(math.ceil(at * self.fps / chunk.rate) for at in (first, end))):
            at_ms = 1000 * number / self.fps
            self._frame(chunk.utterance, round(at_ms), mouth_at(self._visemes, at_ms))

    def _halt(self) -> None:
        now_ms = self._now_ms()
        if self._heard_at_ms > now_ms:
            self._held_ms, self._heard_at_ms = self._heard_at_ms - now_ms, now_ms
            if self._face:  # It closes from the shape last seen, not from the one last sent.
                self._face.mouth = mouth_at(self._visemes, self._sent_ms - self._held_ms)

    def _frame(self, utterance: int, ms: int, mouth: Weights | None) -> None:
        if self._face:
            mood = self._state, self._expression, self._gaze
            weights = self._face.advance(1000 / self.fps, mouth, *mood)
            self._send(protocol.Arkit(utterance, ms, weights))


async def keep_ticking(animator: Animator) -> None:
    """On a fixed beat. Beats that a busy engine has missed are skipped, not sent in a burst."""
    loop = asyncio.get_running_loop()
    beat_s = loop.time()
    while True:
        animator.tick()
        beat_s = max(beat_s + 1 / animator.fps, loop.time())
        await asyncio.sleep(beat_s - loop.time())

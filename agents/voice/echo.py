"""Takes the avatar's own voice out of the microphone's sound."""

from collections import deque

import numpy as np
from pywebrtc_audio import EchoCanceller

from agents.voice.frame import SAMPLES_PER_MS, Samples, from_pcm
from bus.events import SAMPLE_RATE, PlayedAudio

BLOCK_SAMPLES = 10 * SAMPLES_PER_MS  # The canceller takes no other size.
_ECHO_MS = 600  # The latest that an echo arrives, and the room's reverberation after it.
_WAITING_CHUNKS = 500  # Kept for a microphone that lags, or is off.
_JITTER_MS = 2  # Stamps are rounded, so chunks this close are one sound.


class Loudspeaker:
    """What the avatar played, by time."""

    def __init__(self) -> None:
        self._chunks: deque[tuple[int, Samples]] = deque(maxlen=_WAITING_CHUNKS)
        self._end = 0

    def add(self, played: PlayedAudio) -> None:
        start = played.start_ms * SAMPLES_PER_MS
        if abs(start - self._end) <= _JITTER_MS * SAMPLES_PER_MS:
            start = self._end
        samples = from_pcm(played.pcm)
        self._chunks.append((start, samples))
        self._end = start + len(samples)

    def block_at(self, start: int) -> Samples:
        """Forgets what was played before the sample `start`."""
        block = np.zeros(BLOCK_SAMPLES, np.float32)
        while self._chunks and self._chunks[0][0] + len(self._chunks[0][1]) <= start:
            self._chunks.popleft()
        for chunk_start, samples in self._chunks:
            offset = chunk_start - start
            if offset >= BLOCK_SAMPLES:
                break
            part = samples[max(-offset, 0) : BLOCK_SAMPLES - offset]
            block[max(offset, 0) :][: len(part)] = part
        return block


class EchoFilter:
    def __init__(self, half_duplex: bool) -> None:
        self._half_duplex = half_duplex
        self._canceller = EchoCanceller(SAMPLE_RATE)
        self._since_played_ms = _ECHO_MS

    def clean(self, heard: Samples, played: Samples) -> Samples:
        self._since_played_ms = 0 if played.any() else self._since_played_ms + 10
        if self._since_played_ms >= _ECHO_MS:
            return heard
        if self._half_duplex:
            return np.zeros_like(heard)
        return self._canceller.process(heard, played)

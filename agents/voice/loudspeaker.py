"""The avatar's voice, laid out on the microphone's clock."""

from collections import deque

import numpy as np

from agents.voice.frame import SAMPLES_PER_MS, Samples, from_pcm
from bus.events import PlayedAudio
from models.silero import FRAME_SAMPLES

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
        block = np.zeros(FRAME_SAMPLES, np.float32)
        while self._chunks and self._chunks[0][0] + len(self._chunks[0][1]) <= start:
            self._chunks.popleft()
        for chunk_start, samples in self._chunks:
            offset = chunk_start - start
            if offset >= FRAME_SAMPLES:
                break
            part = samples[max(-offset, 0) : FRAME_SAMPLES - offset]
            block[max(offset, 0) :][: len(part)] = part
        return block

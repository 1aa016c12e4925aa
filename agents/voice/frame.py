"""The unit in which sound is judged."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bus.events import SAMPLE_RATE
from models.silero import FRAME_SAMPLES

Samples = NDArray[np.float32]

SAMPLES_PER_MS = SAMPLE_RATE // 1000
FRAME_MS = FRAME_SAMPLES // SAMPLES_PER_MS
SILENCE_DB = -100.0


@dataclass(frozen=True)
class Frame:
    start_ms: int
    samples: Samples
    speech: float  # The detector's probability.
    level_db: float
    room_db: float  # The level of the background at the time.
    is_echo: bool = False  # The avatar's own voice could account for all of it.
    echo_delay_ms: int | None = None  # Set while an echo is being taken out.
    recent_room_db: float = math.inf  # The lowest that the background has lately been.

    @property
    def end_ms(self) -> int:
        return self.start_ms + FRAME_MS

    @property
    def over_room_db(self) -> float:
        return self.level_db - self.room_db

    @property
    def over_recent_room_db(self) -> float:
        """Long speech with no gaps, as in a hall, comes to be taken for the background."""
        return self.level_db - min(self.room_db, self.recent_room_db)


def from_pcm(pcm: bytes) -> Samples:
    return np.frombuffer(pcm, "<i2").astype(np.float32) / np.float32(32768)


def level_db(samples: Samples) -> float:
    """Relative to full scale, leaving out a microphone's constant offset."""
    centred = samples - samples.sum() / len(samples)  # `var` takes several times as long.
    return 10 * math.log10(centred.dot(centred) / len(samples) + 10 ** (SILENCE_DB / 10))

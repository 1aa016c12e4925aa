"""Whether someone may have spoken while no voice agent was listening. It keeps no sound."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from bus.events import Audio

_KEPT_CHUNKS = 1000  # Half a minute, or more.
_QUIETEST_SPEECH_DB = 40.0  # Over one step of a sample: 50 dB below full scale.
_OVER_ROOM_DB, _ROOM_QUANTILE = 12.0, 0.2
_OVER_ECHO_DB, _ECHO_QUANTILE = 6.0, 0.8
_ECHO_CHUNKS = 10  # Fewer tell nothing about the echo.


class _Chunk(NamedTuple):
    start_ms: int
    end_ms: int
    level_db: float
    has_echo: bool


class Loudness:
    def __init__(self) -> None:
        self._chunks: deque[_Chunk] = deque(maxlen=_KEPT_CHUNKS)

    def hear(self, audio: Audio, *, has_echo: bool) -> None:
        sound = np.frombuffer(audio.pcm, "<i2").astype(float)
        count = len(sound) or 1  # `var` takes several times as long as these two sums.
        level_db = 10 * math.log10(sound.dot(sound) / count - (sound.sum() / count) ** 2 + 1)
        self._chunks.append(_Chunk(audio.start_ms, audio.end_ms, level_db, has_echo))

    def loud_ms(self, from_ms: int, until_ms: int) -> int:
        """For how long the sound stood out from the room, and from the avatar's own voice."""
        if not self._chunks:
            return 0
        room_db = np.quantile([chunk.level_db for chunk in self._chunks], _ROOM_QUANTILE)
        bar_db = echo_bar_db = max(_QUIETEST_SPEECH_DB, float(room_db) + _OVER_ROOM_DB)
        if len(echo := [chunk.level_db for chunk in self._chunks if chunk.has_echo]) > _ECHO_CHUNKS:
            echo_bar_db = max(bar_db, float(np.quantile(echo, _ECHO_QUANTILE)) + _OVER_ECHO_DB)
        return sum(
            chunk.end_ms - chunk.start_ms
            for chunk in self._chunks
            if from_ms <= chunk.start_ms < until_ms
            and chunk.level_db >= (echo_bar_db if chunk.has_echo else bar_db)
        )

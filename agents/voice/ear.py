"""One session's signal path, from the microphone's chunks to judged frames. It runs in jobs."""

from collections import deque
from collections.abc import Iterable

import numpy as np

from agents.voice.echo import BLOCK_SAMPLES, EchoFilter, Loudspeaker
from agents.voice.frame import FRAME_MS, SAMPLES_PER_MS, SILENCE_DB, Frame, from_pcm, level_db
from bus.events import Audio, PlayedAudio
from models.silero import FRAME_SAMPLES, SileroStream

_ROOM_MS = 5000
_ROOM_QUANTILE = 0.2
_ASSUMED_QUIET_MS = 200
_SLIP_MS = 20  # Stamps further than this from the count of samples set the clock anew.


class Ear:
    def __init__(self, detector: SileroStream, half_duplex: bool) -> None:
        self._detector = detector
        self._loudspeaker = Loudspeaker()
        self._echo = EchoFilter(half_duplex)
        self._raw = self._clean = np.zeros(0, np.float32)
        self._position = 0  # On the session's clock, in samples: where `_raw` starts.
        self._last_start_ms = -1
        self._levels_db = deque(
            [SILENCE_DB] * (_ASSUMED_QUIET_MS // FRAME_MS), maxlen=_ROOM_MS // FRAME_MS
        )

    def hear(self, chunks: Iterable[Audio | PlayedAudio]) -> list[Frame]:
        frames = []
        for chunk in chunks:
            if isinstance(chunk, PlayedAudio):
                self._loudspeaker.add(chunk)
                continue
            self._append(chunk)
            while len(self._raw) >= BLOCK_SAMPLES:
                self._clean_block()
                if len(self._clean) >= FRAME_SAMPLES:
                    frames.append(self._cut_frame())
        return frames

    def _append(self, chunk: Audio) -> None:
        stamped = chunk.start_ms * SAMPLES_PER_MS - len(self._raw)
        if chunk.gap or abs(stamped - self._position) > _SLIP_MS * SAMPLES_PER_MS:
            self._position = stamped
        self._raw = np.concatenate([self._raw, from_pcm(chunk.pcm)])

    def _clean_block(self) -> None:
        block, self._raw = self._raw[:BLOCK_SAMPLES], self._raw[BLOCK_SAMPLES:]
        played = self._loudspeaker.block_at(self._position)
        self._clean = np.concatenate([self._clean, self._echo.clean(block, played)])
        self._position += BLOCK_SAMPLES

    def _cut_frame(self) -> Frame:
        start_ms = (self._position - len(self._clean)) // SAMPLES_PER_MS
        # Sound that comes in a burst is stamped on top of itself, but its order must hold.
        start_ms = self._last_start_ms = max(start_ms, self._last_start_ms + 1)
        samples, self._clean = self._clean[:FRAME_SAMPLES], self._clean[FRAME_SAMPLES:]
        level = level_db(samples)
        if not self._echo.expects_echo:  # The canceller makes the room seem quieter than it is.
            self._levels_db.append(level)
        room_db = sorted(self._levels_db)[int(_ROOM_QUANTILE * len(self._levels_db))]
        return Frame(start_ms, samples, self._detector.speech_probability(samples), level, room_db)

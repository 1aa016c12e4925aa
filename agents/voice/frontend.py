"""One session's signal path, from the microphone's chunks to judged frames. It runs in jobs."""

from collections import deque
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from agents.voice.echo import EchoFilter
from agents.voice.frame import (
    FRAME_MS,
    SAMPLES_PER_MS,
    SILENCE_DB,
    Frame,
    Samples,
    from_pcm,
    level_db,
)
from agents.voice.loudspeaker import Loudspeaker
from bus.events import Audio, PlayedAudio
from models.silero import FRAME_SAMPLES, SileroStream

_ROOM_MS = 5000
_ROOM_QUANTILE = 0.2
_ASSUMED_QUIET_MS = 200
_SETTLED_MS = 1500  # From here, the assumed quiet no longer sets the level of the room.
_QUIET_DB = 3.0  # Over the room.
_LOUD_DB = 6.0  # No voice begins or goes on below this.
_LULL_MS = 600
_MOST_UNJUDGED = 16
_SLIP_MS = 20  # Stamps further than this from the count of samples set the clock anew.


class Frontend:
    def __init__(self, detector: SileroStream, half_duplex: bool) -> None:
        self._detector = detector
        self._loudspeaker = Loudspeaker()
        self._echo = EchoFilter(half_duplex)
        self._raw = np.zeros(0, np.float32)
        self._position = 0  # On the session's clock, in samples: where `_raw` starts.
        self._last_start_ms = -1
        self._unjudged: list[Samples] = []
        self._loud_ms = 0
        self._levels_db = deque(
            [SILENCE_DB] * (_ASSUMED_QUIET_MS // FRAME_MS), maxlen=_ROOM_MS // FRAME_MS
        )
        self._rooms_db: deque[float] = deque(maxlen=_ROOM_MS // FRAME_MS)

    def hear(self, chunks: Iterable[Audio | PlayedAudio]) -> list[Frame]:
        frames = []
        for chunk in chunks:
            if isinstance(chunk, PlayedAudio):
                self._loudspeaker.add(chunk)
                continue
            self._append(chunk)
            while len(self._raw) >= FRAME_SAMPLES:
                frames.append(self._cut_frame())
        self._unjudged += (frame.samples for frame in frames)
        if any(frame.over_recent_room_db >= _LOUD_DB for frame in frames):
            self._loud_ms = frames[-1].end_ms
        # A quiet room needs no verdict, so the detector takes it in fewer and cheaper calls.
        is_lull = not frames or frames[-1].end_ms - self._loud_ms > _LULL_MS
        if is_lull and (not frames or len(self._unjudged) < _MOST_UNJUDGED):
            return frames
        chances = self._detector.speech_probabilities(self._unjudged)[-len(frames) :]
        self._unjudged = []
        return [replace(frame, speech=each) for frame, each in zip(frames, chances, strict=True)]

    def _append(self, chunk: Audio) -> None:
        stamped = chunk.start_ms * SAMPLES_PER_MS - len(self._raw)
        if chunk.gap or abs(stamped - self._position) > _SLIP_MS * SAMPLES_PER_MS:
            self._position = stamped
        self._raw = np.concatenate([self._raw, from_pcm(chunk.pcm)])

    def _cut_frame(self) -> Frame:
        # Sound that comes in a burst is stamped on top of itself, but its order must hold.
        start_ms = max(self._position // SAMPLES_PER_MS, self._last_start_ms + 1)
        self._last_start_ms = start_ms
        heard, self._raw = self._raw[:FRAME_SAMPLES], self._raw[FRAME_SAMPLES:]
        heard_db = level_db(heard)
        is_quiet = heard_db < min(self._rooms_db, default=SILENCE_DB) + _QUIET_DB
        played = self._loudspeaker.block_at(self._position)
        samples = self._echo.clean(heard, played, is_quiet=is_quiet)
        self._position += FRAME_SAMPLES
        level = heard_db if samples is heard else level_db(samples)
        if not self._echo.is_muted:
            whole = self._echo.unsuppressed
            self._levels_db.append(heard_db if whole is heard else level_db(whole))
        room_db = sorted(self._levels_db)[int(_ROOM_QUANTILE * len(self._levels_db))]
        if len(self._levels_db) * FRAME_MS >= _SETTLED_MS:
            self._rooms_db.append(room_db)
        return Frame(
            start_ms,
            samples,
            0.0,
            level,
            room_db,
            self._echo.is_echo,
            self._echo.delay_ms,
            recent_room_db=min(self._rooms_db, default=room_db),
        )

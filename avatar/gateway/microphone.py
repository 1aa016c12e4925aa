"""Turns a client's sound, at any rate and in any pieces, into stamped chunks for the bus."""

import math

from avatar.gateway.resampler import Resampler
from bus.events import Audio
from bus.events.session import SAMPLE_RATE

_FRAME_MS = 32  # What the voice detector takes at once, so holding back the rest delays nothing.
_FRAME_BYTES = _FRAME_MS * 2 * SAMPLE_RATE // 1000
_LONGEST_CHUNK_BYTES = 3 * _FRAME_BYTES
_CROWDS = (4, 8)  # Sessions. Past each, messages cost a reply more than one more frame's wait does.
_GAP_MS = 1_000  # Sound that is this late follows a break, not a slow network.
_WINDOW_MS = 1_000
_DRIFT_MS = 60  # When no chunk of a window is less late than this, the client's clock is slow.


class Microphone:
    """Sound is timed by its samples, which do not jitter, and is held to the session's clock."""

    def __init__(self, rate: int) -> None:
        self.rate = rate
        self.gap = False
        self._resampler = Resampler(SAMPLE_RATE)
        self._half_sample = b""
        self._pcm = b""
        self._end_ms: int | None = None
        self._window_start_ms = 0
        self._least_late_ms = math.inf

    def hear(self, pcm: bytes, now_ms: int, sessions: int = 1) -> list[Audio]:
        """With many `sessions`, it holds sound back a little to make fewer messages of it."""
        pcm = self._half_sample + pcm
        whole = len(pcm) - len(pcm) % 2
        pcm, self._half_sample = pcm[:whole], pcm[whole:]
        self._pcm += pcm if self.rate == SAMPLE_RATE else self._resampler.convert(pcm, self.rate)
        ready = len(self._pcm) - len(self._pcm) % _FRAME_BYTES
        if ready < _FRAME_BYTES * (1 + sum(sessions > crowd for crowd in _CROWDS)):
            return []
        start_ms = self._place(_duration_ms(len(self._pcm)), now_ms)
        pcm, self._pcm = self._pcm[:ready], self._pcm[ready:]
        chunks = []
        for offset in range(0, ready, _LONGEST_CHUNK_BYTES):
            piece = pcm[offset : offset + _LONGEST_CHUNK_BYTES]
            # Sound sent faster than it was spoken is squeezed: none of it lies in the future.
            self._end_ms = min(start_ms + _duration_ms(len(piece)), now_ms)
            chunks.append(Audio(pcm=piece, gap=self.gap, start_ms=start_ms, end_ms=self._end_ms))
            start_ms, self.gap = self._end_ms, False
        return chunks

    def _place(self, duration_ms: int, now_ms: int) -> int:
        latest_start_ms = max(0, now_ms - duration_ms)
        if self._end_ms is None:
            self._window_start_ms = now_ms
            return latest_start_ms
        late_ms = latest_start_ms - self._end_ms
        if late_ms > _GAP_MS:
            self.gap = True
            self._window_start_ms, self._least_late_ms = now_ms, math.inf
            return latest_start_ms
        self._least_late_ms = min(self._least_late_ms, late_ms)
        if now_ms - self._window_start_ms < _WINDOW_MS:
            return self._end_ms
        drift_ms = int(self._least_late_ms)
        self._window_start_ms, self._least_late_ms = now_ms, math.inf
        return self._end_ms + (drift_ms if drift_ms > _DRIFT_MS else 0)


def _duration_ms(size_bytes: int) -> int:
    return size_bytes * _FRAME_MS // _FRAME_BYTES

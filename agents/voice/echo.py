"""Takes the avatar's own voice out of the microphone's sound.

The echo is found, then subtracted. Some is always left, so its power is predicted in each band, and
only sound that exceeds the prediction is let through.
"""

import numpy as np
from numpy.typing import NDArray

from agents.voice.echo_delay import SEARCH_SAMPLES, DelayFinder
from agents.voice.echo_path import PATH_SAMPLES, EchoPath
from agents.voice.frame import FRAME_MS, SAMPLES_PER_MS, Samples
from models.silero import FRAME_SAMPLES

_ECHO_MS = 600  # The latest that an echo arrives.
_TAIL_MS = 1400  # How long a room may ring after it.
_FINDING_FRAMES = 8  # About the longest that it takes to find an echo.
_BINS = FRAME_SAMPLES + 1
_EDGES = np.unique(np.geomspace(12, _BINS + 8, 22).astype(int) - 8)  # From 60 Hz, wider upwards.
_CENTRES = (_EDGES[:-1] + _EDGES[1:]) / 2
_WINDOW = np.sqrt(np.hanning(FRAME_SAMPLES) * 2).astype(np.float32)

_CANCELLED_SHARE, _CANCELLED_RATE = 0.7, 0.3  # With less left than this, subtraction is working.
_UNFOUND_ECHO = 1e-3  # What a client's own canceller may leave, as a share of the played power.
_DISTORTION = 0.01  # The share of the echo that no linear path explains: in its own band,
_SPREAD = 0.0005  # and in each other one.
_RING = 0.75  # The power that is left of those a frame later.
_LATE_SHARE, _LATE_RING = 0.0003, 0.9  # Reverberation that outlasts the path.
_MARGIN = 4.0
_SCALE_UP, _SCALE_DOWN = 1.12, 0.97  # These balance where a fifth of the frames exceed the scale.
_SCALE_LIMITS = (0.3, 30.0)
_VOICE_SHARE = 0.25  # Of a frame's power must be unexplained for a voice to begin,
_VOICE_BANDS = 3  # in this many bands.
_HOLD_FRAMES = 6  # Bridges the soft sounds inside a word.
_MUTED = 0.01


class EchoFilter:
    def __init__(self, half_duplex: bool) -> None:
        self._half_duplex = half_duplex
        self._played = np.zeros(SEARCH_SAMPLES + PATH_SAMPLES, np.float32)
        self._heard = np.zeros(_FINDING_FRAMES * FRAME_SAMPLES, np.float32)
        self._silent_ms = _ECHO_MS + _TAIL_MS
        self._finder = DelayFinder()
        self._path: EchoPath | None = None
        self._ringing = self._late = np.zeros(len(_CENTRES))
        self._scale = np.ones(len(_CENTRES))
        self._previous = np.zeros(FRAME_SAMPLES, np.float32)
        self._hold_frames = 0
        self._saved_power = 0.0
        self.unsuppressed = self._previous  # The last frame, with the room's noise still in it.
        self.is_echo = False  # The last frame held nothing that the echo does not explain.

    @property
    def delay_ms(self) -> int | None:
        """Of the echo, if there is one and it may be heard now."""
        if self._finder.delay is None or self._silent_ms >= _ECHO_MS + _TAIL_MS:
            return None
        return self._finder.delay // SAMPLES_PER_MS

    @property
    def is_muted(self) -> bool:
        return self._half_duplex and self._silent_ms < _ECHO_MS

    @property
    def _is_cancelled(self) -> bool:
        return self._path is not None and self._saved_power > 0

    def clean(self, heard: Samples, played: Samples, *, is_quiet: bool = False) -> Samples:
        """No echo is looked for in a frame that `is_quiet`: no louder than the room."""
        self._silent_ms = 0 if played.any() else self._silent_ms + FRAME_MS
        self.is_echo, self.unsuppressed = False, heard
        if self._half_duplex or self._silent_ms >= _ECHO_MS + _TAIL_MS:
            return np.zeros_like(heard) if self.is_muted else heard
        self._played = np.concatenate([self._played[FRAME_SAMPLES:], played])
        self._heard = np.concatenate([self._heard[FRAME_SAMPLES:], heard])
        if is_quiet and self._finder.delay is None:
            self._finder.suspects_another = False
        else:
            self._finder.step(heard, self._played[-SEARCH_SAMPLES:], self._is_cancelled)
        if self._finder.delay is not None:
            return self._suppress(*self._subtract(heard - heard.mean(), self._finder.delay))
        self._path = None
        self._ringing = np.maximum(_LATE_RING * self._ringing, _UNFOUND_ECHO * _bands(played))
        self.is_echo = self._finder.suspects_another or _bands(heard).sum() < self._ringing.sum()
        return heard

    def _subtract(self, heard: Samples, delay: int) -> tuple[Samples, Samples]:
        """Gives what is left, and how much of that is expected to be echo in each band."""
        if self._path is None:
            self._path = EchoPath(self._heard, self._played, delay)
            self._scale = np.full(len(_CENTRES), 2.0)
        rest = self._path.subtract(heard, self._played, delay)
        if rest.var() > 2 * heard.var():  # What was subtracted had not come, as in a dropout.
            rest = heard
        self.unsuppressed = rest
        saved = float(_CANCELLED_SHARE * heard.var() - rest.var())
        self._saved_power += _CANCELLED_RATE * (saved - self._saved_power)
        echo = _in_bands(self._path.echo_power)
        self._ringing = np.maximum(_RING * self._ringing, _DISTORTION * echo + _SPREAD * echo.sum())
        self._late = _LATE_RING * self._late + _LATE_SHARE * echo
        return rest, _in_bands(self._path.missed_power) + self._ringing + self._late

    def _suppress(self, rest: Samples, expected: Samples) -> Samples:
        power = _bands(rest) + 1e-12
        left = self._scale * expected
        unexplained = np.maximum(power - _MARGIN * left, 0)
        stands_out = (
            unexplained.sum() > _VOICE_SHARE * power.sum()
            and np.count_nonzero(unexplained) >= _VOICE_BANDS
            and not self._finder.suspects_another
        )
        self._hold_frames = _HOLD_FRAMES if stands_out else max(self._hold_frames - 1, 0)
        self.is_echo = not stands_out
        if not stands_out:
            self._scale *= np.where(power > left, _SCALE_UP, _SCALE_DOWN)
            self._scale = self._scale.clip(*_SCALE_LIMITS)
        gains = (
            np.maximum(1 - left / power, 0.1) if self._hold_frames else np.full_like(left, _MUTED)
        )
        return self._filter(rest, gains)

    def _filter(self, frame: Samples, gains: NDArray[np.floating]) -> Samples:
        """The frame's mirror image stands in for what follows it, so that nothing is delayed."""
        half = FRAME_SAMPLES // 2
        around = np.concatenate(
            [self._previous[half:], frame, 2 * frame[-1] - frame[-2 : half - 2 : -1]]
        )
        self._previous = frame
        spectrum = np.fft.rfft(around) * np.interp(np.arange(_BINS), _CENTRES, gains)
        return np.fft.irfft(spectrum)[half:-half].astype(np.float32)


def _bands(frame: Samples) -> Samples:
    return _in_bands(np.abs(np.fft.rfft(frame * _WINDOW, 2 * FRAME_SAMPLES)) ** 2)


def _in_bands(power: Samples) -> Samples:
    return np.add.reduceat(power, _EDGES[:-1])

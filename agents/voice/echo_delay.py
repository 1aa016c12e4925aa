"""Finds out whether the microphone hears the loudspeaker, and how late."""

import numpy as np

from agents.voice.frame import Samples
from bus.events import SAMPLE_RATE
from models.silero import FRAME_SAMPLES

SEARCH_SAMPLES = 20 * FRAME_SAMPLES  # So the latest echo that is found is 0.6 s late.
_LAGS = SEARCH_SAMPLES - FRAME_SAMPLES + 1
_HERTZ = np.fft.rfftfreq(SEARCH_SAMPLES, 1 / SAMPLE_RATE)
_TELEPHONE_BAND = (_HERTZ > 150) & (_HERTZ < 5000)  # What small loudspeakers and codecs keep.
_ENVELOPE_SAMPLES = 32  # Of the autocorrelation: enough for formants, too few for the pitch.
_ENVELOPE_TAPER = 1 - np.arange(_ENVELOPE_SAMPLES) / _ENVELOPE_SAMPLES
_AUDIBLE_POWER = 1e-5
# A frame's cut end would match the cut end of what was played.
_FADE = np.minimum(np.hanning(FRAME_SAMPLES) * 5, 1).astype(np.float32)

# Correlations that another voice does not reach: in one frame, over a few, and over many.
_ALIKE_NOW = 0.55
_ALIKE_LATELY, _LATELY_RATE = 0.42, 0.35
_ALIKE_FOR_LONG, _LONG_RATE = 0.13, 0.05
_SUSPECT_LATELY = 0.26  # Another voice seldom gets this far, and is then heard a frame later.
_SUSPECT_FRAMES = 4  # In a row make it an echo: one from afar is never very like its source.
_BETTER_BY = 3.0  # For another delay to replace the known one. Reflections stay below it.
_GONE_BELOW = 0.03
_GONE_FRAMES = 30


class DelayFinder:
    def __init__(self) -> None:
        self.delay: int | None = None  # In samples. None while there is no sign of an echo.
        self.suspects_another = False  # The last frame was like an echo at some other delay.
        self._lately = np.zeros(_LAGS, np.float32)
        self._for_long = np.zeros(_LAGS, np.float32)
        self._suspect_frames = self._missing_frames = 0

    def step(self, heard: Samples, played: Samples, is_cancelled: bool) -> None:
        """`played` ends where the frame `heard` does."""
        self.suspects_another = False
        if played.var() < _AUDIBLE_POWER / 100:
            return
        now = _likeness(heard, played[-SEARCH_SAMPLES:])
        self._lately += _LATELY_RATE * (now - self._lately)
        self._for_long += _LONG_RATE * (now - self._for_long)
        if is_cancelled:  # Then the delay is right, even where a reflection is more alike.
            self._missing_frames = 0
            return
        is_suspect = self._rival(self._lately, _SUSPECT_LATELY) is not None
        self._suspect_frames = self._suspect_frames + 1 if is_suspect else 0
        persists = self.delay is None and self._suspect_frames >= _SUSPECT_FRAMES
        enough = _SUSPECT_LATELY if persists else _ALIKE_LATELY
        if (delay := self._rival(self._lately, enough)) is not None:
            self._for_long[:] = self._lately * _ALIKE_FOR_LONG  # It still favours the old delay.
            self.delay, self._missing_frames = delay, 0
        elif (delay := self._rival(self._for_long, _ALIKE_FOR_LONG)) is not None:
            self.delay, self._missing_frames = delay, 0
        else:
            self.suspects_another = is_suspect or self._rival(now, _ALIKE_NOW) is not None
            self._forget_if_gone(played)

    def _rival(self, likeness: Samples, enough: float) -> int | None:
        best = int(np.abs(likeness).argmax())
        known = 0.0 if self.delay is None else _near(likeness, self.delay)
        return best if abs(likeness[best]) > max(enough, _BETTER_BY * known) else None

    def _forget_if_gone(self, played: Samples) -> None:
        if self.delay is None:
            return
        if _near(self._for_long, self.delay) > _GONE_BELOW:
            self._missing_frames = 0
        elif played[-self.delay - FRAME_SAMPLES :][:FRAME_SAMPLES].var() > _AUDIBLE_POWER:
            self._missing_frames += 1
            if self._missing_frames >= _GONE_FRAMES:
                self.delay = None


def _near(likeness: Samples, delay: int) -> float:
    """Two clocks drift apart by a sample or two, which the canceller follows by itself."""
    return float(np.abs(likeness[max(delay - 2, 0) : delay + 3]).max())


def _likeness(heard: Samples, played: Samples) -> Samples:
    """The correlation at each delay. Spectra are flattened first, or any two vowels would match."""
    centred = (heard - heard.mean()) * _FADE
    autocorrelation = np.correlate(np.pad(centred, (0, _ENVELOPE_SAMPLES - 1)), centred)
    tapered = (autocorrelation * _ENVELOPE_TAPER).astype(np.float32)
    envelope = 2 * np.fft.rfft(tapered, SEARCH_SAMPLES).real - tapered[0]
    flatten = _TELEPHONE_BAND / np.sqrt(np.abs(envelope) + 1e-3 * tapered[0] + 1e-9)
    flat_heard = np.fft.rfft(centred, SEARCH_SAMPLES) * flatten
    flat_played = np.fft.rfft(played) * flatten
    products = np.fft.irfft(flat_played * flat_heard.conj())[:_LAGS]
    running = np.cumsum(np.pad(np.fft.irfft(flat_played), (1, 0)) ** 2, dtype=np.float64)
    played_energy = running[FRAME_SAMPLES:] - running[:_LAGS]
    played_energy += 1e-4 * played_energy.max()
    heard_energy = 2 * np.sum(np.abs(flat_heard) ** 2) / SEARCH_SAMPLES
    likeness: Samples = (products / np.sqrt(played_energy * heard_energy + 1e-20)).astype(
        np.float32
    )
    return likeness[::-1]

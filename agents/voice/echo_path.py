"""Learns what the loudspeaker and the room do to the avatar's voice, and subtracts the result.

This is a partitioned frequency-domain Kalman filter. It knows how unsure it still is, so it learns
fast at first, and hardly at all from sound that the echo cannot explain, such as a visitor.
"""

import numpy as np
from numpy.typing import NDArray

from agents.voice.frame import Samples
from models.silero import FRAME_SAMPLES

_PARTS = 24  # Of a frame each, so 0.77 s of reverberation is subtracted.
PATH_SAMPLES = (_PARTS + 1) * FRAME_SAMPLES
_EARLY_SAMPLES = 400  # What was found may be a strong reflection, with sound before it.
_BINS = FRAME_SAMPLES + 1
# The share of an echo's power that is expected in each part, before anything is known.
_PRIOR = np.array([1.0, 0.3, *(0.1 * 0.82 ** np.arange(_PARTS - 2))], np.float32)[:, None]
_DRIFT = 0.002  # How much of the path may change in a frame.
_MISFIT_RATE = 0.2

# A microphone and a loudspeaker on different clocks slide apart by a sample or two a second.
_RADIANS = np.linspace(0, np.pi, _BINS, dtype=np.float32)
_FOLLOW_DELAY, _FOLLOW_SLIDE = 0.3, 0.02
_FASTEST_SLIDE = 0.25  # Samples a frame.
_JUMP_SAMPLES = 3

# A loudspeaker's clipping is taken to be a blend of these curves, from gentle to hard.
_DRIVES = np.array([[2.0], [6.0]], np.float32)
_CLIPPING_PARTS = 3  # They hold most of the echo.
_CLIPPING_TRUST = 0.02  # Neighbouring samples tell much the same.
_CLIPPING_DRIFT = 0.02
_FIRST_CERTAINTY = np.diag([100.0, 10.0, 10.0])

Spectra = NDArray[np.complex64]


class EchoPath:
    def __init__(self, heard: Samples, played: Samples, delay: int) -> None:
        """`heard` is the last few frames, which show how loud the echo may be."""
        self._found = delay
        self._delay, self._slide = float(delay), 0.0
        source = self._delayed(played)[-len(heard) :]
        power_gain = min(_loudest(heard) / (_loudest(source) + 1e-6), 10) + 1e-4
        self._response = np.zeros((_PARTS, _BINS), np.complex64)
        self._doubt = np.repeat(_PRIOR * np.float32(power_gain), _BINS, axis=1)
        self._other_power = np.zeros(_BINS, np.float32)
        self._clipping = np.zeros(len(_DRIVES), np.float32)
        self._certainty = _FIRST_CERTAINTY.copy()
        self._misfit = self._echo_energy = 0.0
        self.echo_power = np.zeros(_BINS, np.float32)  # Of what was last subtracted,
        self.missed_power = np.zeros(_BINS, np.float32)  # and of what may have been missed.

    def subtract(self, heard: Samples, played: Samples, delay: int) -> Samples:
        """`played` ends where the frame `heard` does. A new delay keeps what was learnt."""
        if delay != self._found and abs(delay - self._delay) > _JUMP_SAMPLES:
            self._delay = delay
        self._found = delay
        played = self._delayed(played)
        fraction = np.exp(-1j * _RADIANS * (self._delay % 1))
        flattened = np.tanh(_DRIVES * played) / _DRIVES - played
        spectra = _spectra(played + self._clipping @ flattened) * fraction
        echo = self._echo_of(spectra)
        rest: Samples = heard - echo
        self._doubt += self._wrong_volume(rest, echo) * np.abs(self._response) ** 2

        doubted = self._doubt * np.abs(spectra) ** 2
        self.missed_power = doubted.sum(axis=0) / 2
        self.echo_power = np.abs(np.fft.rfft(echo, 2 * FRAME_SAMPLES)) ** 2
        error = np.fft.rfft(np.pad(rest, (FRAME_SAMPLES, 0)))
        self._other_power += 0.5 * (np.abs(error) ** 2 - self._other_power)
        total = 2 * self.missed_power + self._other_power + 1e-9
        step = np.fft.irfft(self._doubt * spectra.conj() * (error / total))
        self._response += np.fft.rfft(step[:, :FRAME_SAMPLES], 2 * FRAME_SAMPLES)
        self._doubt *= 1 - 0.5 * doubted / total
        self._doubt += _DRIFT * (np.abs(self._response) ** 2 - self._doubt)
        latest = flattened[:, -(_CLIPPING_PARTS + 1) * FRAME_SAMPLES :]
        self._learn_clipping(rest, echo, self._echo_of(_spectra(latest) * fraction))
        self._follow_slide(rest, echo)
        return rest

    def _delayed(self, played: Samples) -> Samples:
        end = max(len(played) - max(int(self._delay) - _EARLY_SAMPLES, 0), PATH_SAMPLES)
        return played[end - PATH_SAMPLES : end]

    def _follow_slide(self, rest: Samples, echo: Samples) -> None:
        slope = np.gradient(echo)
        late = -float(rest @ slope) / float(slope @ slope + rest @ rest + 1e-9)
        self._slide = float(
            np.clip(self._slide + _FOLLOW_SLIDE * late, -_FASTEST_SLIDE, _FASTEST_SLIDE)
        )
        self._delay += self._slide + _FOLLOW_DELAY * late

    def _echo_of(self, spectra: Spectra) -> Samples:
        response = self._response[: spectra.shape[-2]]
        echo = np.fft.irfft((response * spectra).sum(axis=-2))
        return echo[..., FRAME_SAMPLES:].astype(np.float32)

    def _learn_clipping(self, rest: Samples, echo: Samples, curves: Samples) -> None:
        """Clipping also lowers the volume, so the two are fitted together."""
        effects = np.vstack([echo, curves]).astype(np.float64)
        weight = _CLIPPING_TRUST / (rest.var() + 1e-9)
        self._certainty += _CLIPPING_DRIFT * (_FIRST_CERTAINTY - self._certainty)
        self._certainty += weight * effects @ effects.T
        change = np.linalg.solve(self._certainty, weight * effects @ rest).clip(-0.1, 0.1)
        self._response *= np.float32(1 + change[0])
        self._clipping = (self._clipping + change[1:]).clip(-0.5, 1.5).astype(np.float32)

    def _wrong_volume(self, rest: Samples, echo: Samples) -> float:
        """What is left looks like the echo itself when the loudspeaker is turned up or down."""
        self._misfit += _MISFIT_RATE * (float(rest @ echo) - self._misfit)
        self._echo_energy += _MISFIT_RATE * (float(echo @ echo) - self._echo_energy)
        unexplained = _MISFIT_RATE * float(rest @ rest)
        return _MISFIT_RATE * min((self._misfit / (self._echo_energy + unexplained + 1e-9)) ** 2, 1)


def _loudest(sound: Samples) -> float:
    return float(sound.reshape(-1, FRAME_SAMPLES).var(axis=1).max())


def _spectra(sound: Samples) -> Spectra:
    """Of each two neighbouring frames, the latest first."""
    windows = np.lib.stride_tricks.sliding_window_view(sound, 2 * FRAME_SAMPLES, axis=-1)
    return np.fft.rfft(windows[..., ::-FRAME_SAMPLES, :]).astype(np.complex64, copy=False)

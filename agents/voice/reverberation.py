"""Takes a room's boom and its early ringing out of speech before it is recognised."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from agents.voice.frame import FRAME_MS, Frame, Samples
from bus.events import SAMPLE_RATE

_CUTOFF_HZ = 250  # Rooms ring longest below this, where speech says little.
_DRY_SPEECH = 0.95  # The detector's usual probability for a voice with no room around it.
_RINGING_SPEECH = 0.9  # From here down, the ringing is worth the time that it takes to remove.
_FILLED_DB = 20.0  # Ringing fills the dips of speech. A telephone's voice, as unsure, keeps them.
_VOICED_MS = 1000  # In less, the detector has had no time to be sure even of a dry voice.

_SIZE, _HOPS = 1024, 4  # Samples in a window, and windows that hold each sample.
_WINDOW = np.hanning(_SIZE + 1)[:-1].astype(np.float32)
_DELAY = 2  # In hops. What is predicted from nearer than this is the voice itself.
_TAPS = 12  # With more, a few seconds of sound are too little to learn from.
_ROUNDS = 2
_FLOOR = 1e-3

Spectra = NDArray[np.complex64]


def sound_of(frames: Sequence[Frame]) -> Samples:
    """Dry speech is left as it is."""
    sound = np.concatenate([frame.samples for frame in frames])
    voiced = [frame.speech for frame in frames if frame.speech >= 0.5]
    if len(voiced) * FRAME_MS < _VOICED_MS or np.median(voiced) >= _DRY_SPEECH:
        return sound
    hop = _SIZE // _HOPS
    windows = sliding_window_view(np.pad(sound, _SIZE), _SIZE)[::hop]
    spectra = np.fft.rfft(windows * _WINDOW).T.astype(np.complex64)
    if np.median(voiced) < _RINGING_SPEECH and _depth_db(frames) <= _FILLED_DB:
        spectra = _without_ringing(spectra)
    s = 1j * np.fft.rfftfreq(_SIZE, 1 / SAMPLE_RATE) / _CUTOFF_HZ
    butterworth = s**2 / (s**2 + np.sqrt(2) * s + 1)
    pieces = np.fft.irfft(spectra.T * butterworth) * _WINDOW * (hop / (_WINDOW**2).sum())
    joined = np.zeros((len(pieces) + _HOPS, hop), np.float32)
    for at, part in enumerate(np.split(pieces, _HOPS, axis=1)):
        joined[at : at + len(pieces)] += part
    return joined.ravel()[_SIZE : _SIZE + len(sound)]


def _depth_db(frames: Sequence[Frame]) -> float:
    first, *_, last = (at for at, frame in enumerate(frames) if frame.speech >= 0.5)
    dips_db, peaks_db = np.quantile([frame.level_db for frame in frames[first:last]], (0.1, 0.9))
    return float(peaks_db - dips_db)


def _without_ringing(heard: Spectra) -> Spectra:
    """Subtracts what each band's past predicts, as fitted mostly where the voice is weak.

    The method is weighted prediction error (Nakatani et al., 2010).
    """
    padded = np.pad(heard, ((0, 0), (_DELAY + _TAPS - 1, 0)))
    past = np.ascontiguousarray(sliding_window_view(padded, _TAPS, axis=1)[:, : heard.shape[1]])
    conjugate = past.conj().transpose(0, 2, 1)
    clean: Spectra = heard
    for _ in range(_ROUNDS):
        power = clean.real**2 + clean.imag**2
        power = np.maximum(power, _FLOOR * power.mean(axis=1, keepdims=True) + 1e-12)
        weighted = conjugate * (1 / power)[:, None]
        products = weighted @ past
        ridge = _FLOOR * np.trace(products, axis1=1, axis2=2).real / _TAPS + 1e-6
        products += ridge[:, None, None] * np.eye(_TAPS, dtype=np.float32)
        clean = heard - (past @ np.linalg.solve(products, weighted @ heard[:, :, None]))[:, :, 0]
    return clean

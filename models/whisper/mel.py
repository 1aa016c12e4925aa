"""Whisper's input: the log-mel spectrogram of 16 kHz sound."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

RATE = 16_000
HOP_SAMPLES = 160
_FFT_SAMPLES = 400
BANDS = 80
_RANGE_DECADES = 8.0


def _mel_filters() -> NDArray[np.float32]:
    """Triangles of equal area on Slaney's scale: linear up to 15 mel (1 kHz), then logarithmic."""
    growth = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2 / 1000) / growth, BANDS + 2)
    edges_hz = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp(growth * (mels - 15)))
    bins_hz = np.fft.rfftfreq(_FFT_SAMPLES, 1 / RATE)
    triangles = [
        np.interp(bins_hz, corners, [0, 2 / (corners[2] - corners[0]), 0])
        for corners in sliding_window_view(edges_hz, 3)
    ]
    return np.array(triangles, np.float32)


_FILTERS = _mel_filters()
_HANN = np.hanning(_FFT_SAMPLES + 1)[:-1].astype(np.float32)


def log_mel(samples: NDArray[np.float32], columns: int) -> NDArray[np.float32]:
    """Bands by columns, for `samples` followed by silence, which costs no transform."""
    padded = np.pad(np.pad(samples, (0, _FFT_SAMPLES)), _FFT_SAMPLES // 2, "reflect")
    windows = sliding_window_view(padded, _FFT_SAMPLES)[::HOP_SAMPLES][:columns]
    power = np.abs(np.fft.rfft(windows * _HANN)) ** 2
    mel = np.zeros((BANDS, columns), np.float32)
    # Not `@`: BLAS would wake threads that go on spinning on the cores that Whisper needs next.
    mel[:, : len(windows)] = np.einsum("bf,tf->bt", _FILTERS, power)
    decades = np.log10(np.maximum(mel, 1e-10))
    scaled: NDArray[np.float32] = (np.maximum(decades, decades.max() - _RANGE_DECADES) + 4) / 4
    return scaled

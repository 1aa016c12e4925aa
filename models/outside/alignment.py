"""Carries the phones of one rendering of a sentence over to another, by dynamic time warping."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from models.sound import audible
from models.speech import Pcm, Phone

Floats = NDArray[np.float64]

_HOP_S, _WINDOW_S = 0.01, 0.025
_MOST_FRAMES = 1200  # The cost grows with their square, so a longer sound gets a longer hop.
_BANDS, _LOWEST_HZ, _HIGHEST_HZ = 32, 100, 7600
_CEPSTRA = 8  # Only the spectrum's outline: its detail tells who speaks, not what is said.
_FLOOR = 1e-5  # Of the loudest band. Under it, one voice's silence is like another's.
_DETOUR = 0.15  # The cost of a step off the diagonal, where unrelated frames cost 1.


def align(phones: Sequence[Phone], known: Pcm, other: Pcm, rate: int) -> list[Phone]:
    """`phones` are those of `known`. The result covers `other` from end to end."""
    spans = audible(known, rate), audible(other, rate)
    longest_s = max(span.stop - span.start for span in spans) / rate
    # As many frames for each, so that an even pace is the diagonal, whatever the two speeds.
    count = int(np.clip(longest_s / _HOP_S, 2, _MOST_FRAMES))
    at_known, at_other = (np.linspace(span.start, span.stop, count) for span in spans)
    costs = 1 - _features(known, at_known, rate) @ _features(other, at_other, rate).T
    matched = np.interp(_warp(costs), np.arange(count), at_other)
    starts = np.interp([phone.start_ms * rate / 1000 for phone in phones[1:]], at_known, matched)
    edges_ms = (np.array([0, *starts, len(other)]) * 1000 // rate).astype(int).tolist()
    return [
        replace(phone, start_ms=start_ms, end_ms=end_ms)
        for phone, (start_ms, end_ms) in zip(phones, pairwise(edges_ms), strict=True)
    ]


def _features(pcm: Pcm, centres: Floats, rate: int) -> Floats:
    """Mel cepstra and their slopes, without what is constant in the voice. Rows have length 1."""
    size = round(_WINDOW_S * rate)
    padded = np.pad(pcm.astype(np.float64), (size // 2, size))
    windows = padded[centres.astype(int)[:, None] + np.arange(size)] * np.hanning(size)
    power = np.abs(np.fft.rfft(windows)) ** 2
    mels = np.log1p(np.fft.rfftfreq(size, 1 / rate) / 700)
    peaks = np.linspace(np.log1p(_LOWEST_HZ / 700), np.log1p(_HIGHEST_HZ / 700), _BANDS)
    bands = power @ (1 - np.abs(mels[:, None] - peaks) / (peaks[1] - peaks[0])).clip(min=0)
    cosines = np.cos(np.outer(np.arange(_BANDS) + 0.5, np.arange(_CEPSTRA)) * np.pi / _BANDS)
    cepstra = np.log(bands + _FLOOR * bands.max() + 1) @ cosines
    features = np.hstack([_standard(cepstra), _standard(np.gradient(cepstra, axis=0)) / 2])
    features[:, 0] *= 2  # Loudness is what two voices agree on most.
    unit: Floats = features / (np.linalg.norm(features, axis=1, keepdims=True) + 1e-9)
    return unit


def _standard(values: Floats) -> Floats:
    result: Floats = (values - values.mean(axis=0)) / (values.std(axis=0) + 1e-9)
    return result


def _warp(costs: Floats) -> Floats:
    """For each row, the mean column of the cheapest path from corner to corner."""
    rows, columns = costs.shape
    totals = np.full((rows + 1, columns + 1), np.inf)
    totals[0, 0] = 0
    for row, cost in enumerate(costs):
        entering = cost + np.minimum(totals[row, :-1] + cost, totals[row, 1:] + _DETOUR)
        along = np.cumsum(cost + _DETOUR)
        totals[row + 1, 1:] = along + np.minimum.accumulate(entering - along)
    path = []
    row, column = rows, columns
    while row and column:
        path.append((row - 1, column - 1))
        _, row, column = min(
            (totals[row - 1, column - 1] + costs[row - 1, column - 1], row - 1, column - 1),
            (totals[row - 1, column] + _DETOUR, row - 1, column),
            (totals[row, column - 1] + _DETOUR, row, column - 1),
        )
    on_rows, on_columns = np.array(path).T
    means: Floats = np.bincount(on_rows, on_columns) / np.bincount(on_rows)
    return means

"""When each word was said, by where Whisper attends as it reads them. No live kiosk uses it."""

import json
from itertools import accumulate, pairwise
from pathlib import Path
from threading import local

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from models.runtime import Runtime
from models.whisper.mel import HOP_SAMPLES, RATE
from models.whisper.network import ALIGNMENT_FILE, Floats
from models.whisper.recogniser import Encoding, Recogniser

_POSITION_MS = 2 * HOP_SAMPLES * 1000 // RATE
_SMOOTHED_POSITIONS = 7


class TimingRecogniser(Recogniser):
    def __init__(self, runtime: Runtime, folder: Path, language: str, threads: int) -> None:
        super().__init__(runtime, folder, language, threads)
        self._heads: list[tuple[int, int]] = json.loads((folder / ALIGNMENT_FILE).read_bytes())
        self._last = local()  # Each thread times what it has just read, with no second encoding.

    def encode(self, samples: NDArray[np.float32]) -> Encoding:
        encoding = self._last.encoding = super().encode(samples)
        return encoding

    def word_times_ms(self, text: str, language: str = "") -> list[tuple[int, int]]:
        """For each of `text.split()`, in the sound that this thread last encoded.

        Each lasts until the next begins, so pauses are taken in.
        """
        encoding: Encoding = self._last.encoding
        words = [self.tokens(f" {word}") for word in text.split()]
        task = self._task(language)
        tokens = [*task, *(token for word in words for token in word), self._end]
        layers = sorted({layer for layer, _ in self._heads})
        by_layer = self._network.attention(encoding.heard, tokens, layers)
        shares = np.array([by_layer[layers.index(layer)][head] for layer, head in self._heads])
        positions = max(round(encoding.duration_s * 1000) // _POSITION_MS, 1)
        # Each row attends to where the token after it is said.
        starts = _starts(_liking(shares[..., :positions])[len(task) - 1 : -1])
        firsts = accumulate(map(len, words), initial=0)
        return list(pairwise(_POSITION_MS * starts[first] for first in firsts))


def _liking(shares: Floats) -> Floats:
    """By token and position: how much more that token attends there than the others do."""
    shares = shares / (shares.sum(axis=2, keepdims=True) + 1e-12)
    scores = (shares - shares.mean(axis=1, keepdims=True)) / (shares.std(1, keepdims=True) + 1e-12)
    padded = np.pad(scores, ((0, 0), (0, 0), (_SMOOTHED_POSITIONS // 2,) * 2), "reflect")
    smooth: Floats = np.median(sliding_window_view(padded, _SMOOTHED_POSITIONS, 2), 3).mean(axis=0)
    return smooth


def _starts(liking: Floats) -> list[int]:
    """Where each row begins, on the path from corner to corner that gathers the most."""
    entering = np.full(liking.shape[1], -np.inf)
    entering[0] = 0
    gains, totals = [], []
    for row in liking:
        gathered = row.cumsum()
        gains.append(entering - gathered + row)
        totals.append(gathered + np.maximum.accumulate(gains[-1]))
        entering = np.maximum(totals[-1], np.r_[-np.inf, totals[-1][:-1]])
    starts: list[int] = []
    end = liking.shape[1] - 1
    for at in reversed(range(len(liking))):
        end = int(gains[at][: end + 1].argmax())
        starts.insert(0, end)
        if end and totals[at - 1][end - 1] >= totals[at - 1][end]:
            end -= 1
    return starts

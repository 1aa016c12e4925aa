"""When each word was said, by where Whisper attends as it reads them. No live kiosk uses it."""

from itertools import accumulate, pairwise
from pathlib import Path
from threading import local

import ctranslate2
import numpy as np
from numpy.typing import NDArray

from models.runtime import Runtime
from models.whisper.mel import HOP_SAMPLES, RATE
from models.whisper.recogniser import Encoding, Recogniser

_POSITION_MS = 2 * HOP_SAMPLES * 1000 // RATE


class TimingRecogniser(Recogniser):
    def __init__(self, runtime: Runtime, folder: Path, language: str, threads: int) -> None:
        super().__init__(runtime, folder, language, threads)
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
        tokens = [token for word in words for token in word]
        task = self.tokens(f"<|startoftranscript|><|{language or self._language}|><|transcribe|>")
        states = ctranslate2.StorageView.from_array(encoding.states[None])
        columns = round(encoding.duration_s * RATE / HOP_SAMPLES)
        [result] = self._network.align(states, task, [tokens], columns)
        rows, positions = np.array(result.alignments).T
        firsts = np.searchsorted(rows, list(accumulate(map(len, words), initial=0)))
        return list(pairwise((_POSITION_MS * positions[firsts]).tolist()))

"""The silence that follows a short window, in a few dozen states instead of over a thousand.

Whisper loops or invents unless most of what its decoder attends to is silence, as it was in
training. But attending to all 30 s is more than half the cost of decoding. So similar silent
states are merged, and each counts in the attention as often as the states that it stands for.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

_GROUPS = 64
_ROUNDS = 20
_FILE = "silence.npz"


@dataclass(frozen=True)
class SilenceTail:
    centres: NDArray[np.float32]
    groups: NDArray[np.intp]  # For each position of the whole window, its row of `centres`.

    @classmethod
    def summarise(cls, states: NDArray[np.float32]) -> Self:
        """By k-means, from evenly spaced starting points."""
        centres = states[np.linspace(0, len(states) - 1, _GROUPS, dtype=int)]
        for _ in range(_ROUNDS):
            groups = np.argmin((centres**2).sum(axis=1) - 2 * states @ centres.T, axis=1)
            for group in np.unique(groups):
                centres[group] = states[groups == group].mean(axis=0)
        return cls(centres, groups)

    @classmethod
    def load(cls, folder: Path) -> Self:
        with np.load(folder / _FILE) as arrays:
            return cls(arrays["centres"], arrays["groups"])

    def save(self, folder: Path) -> None:
        np.savez(folder / _FILE, centres=self.centres, groups=self.groups)

    def after(self, position: int) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """The states that stand for all the silence from `position` on, and their log weights."""
        groups, counts = np.unique(self.groups[position:], return_counts=True)
        return self.centres[groups], np.log(counts, dtype=np.float32)

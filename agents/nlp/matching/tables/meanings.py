"""Guesses the row that a visitor names in another language than the table's."""

from collections.abc import Mapping, Sequence

import numpy as np

from agents.nlp.matching.encoder import Encoder

_MOST_NAMES = 1_000  # Each takes some milliseconds at the first start.
_LEAST_COSINE = 0.75  # Below it, most are unrelated.
_NEAR = 0.05  # Rows this close to the best are offered with it.


class Meanings:
    """A model finds a lion much like a tiger, so what it finds is only ever asked about."""

    def __init__(self, names: Mapping[int, Sequence[str]], encoder: Encoder, key: str) -> None:
        """`names` are by row. `key` keeps their cached vectors apart from another table's."""
        pairs = [(row, name) for row, each in names.items() for name in each]
        self._rows, self._encoder = [row for row, _ in pairs], encoder
        is_used = 0 < len(pairs) <= _MOST_NAMES
        self._vectors = encoder.vectors(key, [name for _, name in pairs]) if is_used else None

    def rows(self, words: str) -> list[int]:
        """Best first."""
        if self._vectors is None:
            return []
        cosines = self._vectors @ self._encoder.embedder.embed(words)
        least = max(_LEAST_COSINE, cosines.max() - _NEAR)
        best = (self._rows[at] for at in np.argsort(-cosines) if cosines[at] >= least)
        return list(dict.fromkeys(best))

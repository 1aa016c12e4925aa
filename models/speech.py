"""What the engine asks of a speech synthesiser. Piper, which is GPL, is known only behind this."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Pcm = NDArray[np.int16]


@dataclass(frozen=True)
class Phone:
    symbol: str  # One character of IPA, or a space or punctuation mark.
    word: int  # The index of the word that it belongs to, or follows.
    start_ms: int
    end_ms: int


@dataclass(frozen=True)
class Synthesis:
    """The phones cover the audio from end to end, and the audio starts with sound."""

    phones: Sequence[Phone]
    chunks: Iterator[Pcm]  # Each is made when it is asked for. The first is short.
    is_stand_in: bool = False  # Another voice said it, so it must not be kept as this one's.


class Synthesiser(Protocol):
    rate: int
    fingerprint: str
    """Changes whenever the same words would sound different."""

    def synthesise(self, words: Sequence[str], speed: float) -> Synthesis:
        """Says one sentence, the same way every time if it is local. Any thread may call it."""

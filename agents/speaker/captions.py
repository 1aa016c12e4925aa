"""Stands in for a voice that a language lacks: silence, with each word timed for a reader."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from models.speech import Phone, Synthesis, Synthesiser

_MS_PER_CHAR = 65  # About 15 characters a second, a usual pace for subtitles.
_SHORTEST_MS = 1_200
_CLOSED_LIPS = "_"  # No sound, so it has no mouth shape.


class Captions:
    """A `Synthesiser`. As its words take time, they are paused and reported like spoken ones."""

    fingerprint = "captions"

    def __init__(self, rate: int) -> None:
        self.rate = rate

    def synthesise(self, words: Sequence[str], speed: float) -> Synthesis:
        ends = np.cumsum([0, *(len(word) + 1 for word in words)])
        # A fast voice is no reason to read faster, but "slower" is one to read more slowly.
        total_ms = max(_SHORTEST_MS, int(ends[-1]) * _MS_PER_CHAR) / min(speed, 1)
        edges_ms = (ends * total_ms / ends[-1]).round().astype(int).tolist()
        phones = [Phone(_CLOSED_LIPS, at, *edges_ms[at : at + 2]) for at in range(len(words))]
        silence = np.zeros(edges_ms[-1] * self.rate // 1000, np.int16)
        seconds = (silence[at : at + self.rate] for at in range(0, len(silence), self.rate))
        return Synthesis(phones, seconds)


class CaptionsOnFailure:
    """A server's voice whose local stand-in is of another language, and so must not be heard."""

    def __init__(self, voice: Synthesiser) -> None:
        self.rate = voice.rate
        self.fingerprint = voice.fingerprint
        self._voice = voice

    def synthesise(self, words: Sequence[str], speed: float) -> Synthesis:
        if any(map(str.isalnum, "".join(words))):  # Or else the server is not asked.
            synthesis = self._voice.synthesise(words, speed)
            if not synthesis.is_stand_in:
                return synthesis
        return replace(Captions(self.rate).synthesise(words, speed), is_stand_in=True)

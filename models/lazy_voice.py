"""A voice that takes no memory until it first speaks."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from threading import Lock

from models.sound import as_frame, resampled
from models.speech import Synthesis, Synthesiser


class LazyVoice:
    """A `Synthesiser`, at `rate` whatever the voice's own."""

    def __init__(self, load: Callable[[], Synthesiser], rate: int, fingerprint: str) -> None:
        self.rate = rate
        self.fingerprint = fingerprint
        self._load = cache(load)
        self._loading = Lock()

    def synthesise(self, words: Sequence[str], speed: float) -> Synthesis:
        with self._loading:
            voice = self._load()
        synthesis = voice.synthesise(words, speed)
        frames = (as_frame(chunk, voice.rate) for chunk in synthesis.chunks)
        return replace(synthesis, chunks=resampled(frames, self.rate))

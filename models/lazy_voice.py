"""A voice that takes no memory until it first speaks, and a bound on how many such are kept."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from threading import Lock

from models.speech import Synthesis, Synthesiser


class LazyVoice:
    """A `Synthesiser`, at `rate` whatever the voice's own."""

    def __init__(
        self,
        load: Callable[[], Synthesiser],
        rate: int,
        fingerprint: str,
        shelf: "Shelf | None" = None,
    ) -> None:
        """Without a `shelf`, it stays in memory once it is loaded."""
        self.rate = rate
        self.fingerprint = fingerprint
        self._load = load
        self._shelf = shelf
        self._loading = Lock()
        self._voice: Synthesiser | None = None

    def synthesise(self, words: Sequence[str], speed: float) -> Synthesis:
        with self._loading:
            if self._shelf:
                self._shelf.make_room(self)
            voice = self._voice or self._load()
            if self._shelf is None or self in self._shelf:
                self._voice = voice
        synthesis = voice.synthesise(words, speed)
        if voice.rate == self.rate:
            return synthesis
        from models.sound import as_frame, resampled

        frames = (as_frame(chunk, voice.rate) for chunk in synthesis.chunks)
        return replace(synthesis, chunks=resampled(frames, self.rate))

    def unload(self) -> None:
        """A sentence that is under way holds on to the voice until it ends."""
        self._voice = None


class Shelf:
    """Unloads the voice that spoke longest ago, to make room for another."""

    def __init__(self, room: int) -> None:
        self._room = room
        self._voices: list[LazyVoice] = []  # The latest last.
        self._lock = Lock()

    def __contains__(self, voice: LazyVoice) -> bool:
        return voice in self._voices

    def make_room(self, voice: LazyVoice) -> None:
        with self._lock:
            voices = [*(each for each in self._voices if each is not voice), voice]
            self._voices = voices[-self._room :]
            for each in voices[: -self._room]:
                each.unload()

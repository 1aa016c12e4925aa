"""Frames in, words out: asks Whisper, and judges whether to believe it."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from agents.voice.frame import Frame
from models.whisper.recogniser import Reading, Recogniser

_COMMANDS = {
    "en": "Yes. No. Stop. Wait.",
    "fr": "Oui. Non. Stop. Attendez.",
    "de": "Ja. Nein. Stopp. Warte.",
    "es": "Sí. No. Para. Espera.",
}
_NAME_TOKENS = 40


@dataclass(frozen=True)
class Words:
    text: str = ""  # Empty for a sound that was not speech.
    confidence: float = 0.0

    @property
    def count(self) -> int:
        return len(re.findall(r"\w+", self.text))


class Transcriber:
    """Shared by all sessions."""

    def __init__(self, recogniser: Recogniser, language: str) -> None:
        self._recogniser = recogniser
        self._commands = self._hint = _COMMANDS[language]

    def expect(self, names: Sequence[str]) -> None:
        """Makes Whisper favour as many of these as fit its prompt, from the first on."""
        fitting = []
        room = _NAME_TOKENS
        for name in dict.fromkeys(names):
            cost = len(self._recogniser.tokens(f" {name},"))
            if cost <= room:
                fitting.append(name)
                room -= cost
        self._hint = f"{', '.join(fitting)}. {self._commands}" if fitting else self._commands

    def transcribe(self, frames: Sequence[Frame]) -> Iterator[Words | None]:
        """Yields None half way, where work that has gone stale can be given up."""
        encoding = self._recogniser.encode(np.concatenate([frame.samples for frame in frames]))
        yield None
        yield judge(self._recogniser.decode(encoding, self._hint), frames)


def judge(reading: Reading, frames: Sequence[Frame]) -> Words:
    if reading.looped or reading.no_speech > 0.7 or not re.search(r"\w", reading.text):
        return Words()
    return Words(reading.text, min(1.0, 1.15 * math.exp(reading.log_probability / 2)))

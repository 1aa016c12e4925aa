"""What the engine asks of a speech recogniser. Whisper's prompts and scores stay behind this."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Hint:
    """Words to favour. A backend takes as many as it can afford, from the first on."""

    terms: Sequence[str] = ()
    is_word: bool = False  # The sound is too short or unclear to be a sentence.
    keeps_to_words: bool = False  # Any word that the kiosk lacks is probably misheard.


@dataclass(frozen=True)
class Hypothesis:
    text: str
    accuracy: float  # The expected share of its words that are right, if it is speech at all.
    speech_log_odds: float  # That it is speech, and not words written for a noise.
    log_weight: float = 0.0  # Its likelihood, beside the others of the same reading.
    sure_words: frozenset[str] = frozenset()  # Those of `text.split()` that had no close rival.


class Utterance(Protocol):
    """A sound made ready to be read, once or several times."""

    def read(self, hint: Hint | None, *, thorough: bool = False) -> Sequence[Hypothesis]:
        """At least one, likeliest first. A `thorough` reading may cost more, to find rivals."""

    def fitting(self, terms: Sequence[str]) -> Sequence[str]:
        """Those of the terms that a first reading would take as its hint."""

    def languages(self) -> Mapping[str, float]:
        """The chance that it is in each language, by code. Empty if that cannot be told.

        This and `in_language` are called only in a kiosk of several languages.
        """

    def in_language(self, language: str) -> "Utterance":
        """The same sound, to be read in that language instead of the kiosk's default."""


class SpeechToText(Protocol):
    def listen(self, samples: NDArray[np.float32]) -> Utterance:
        """Takes up to 30 s at 16 kHz. Any thread may call it."""

    def expect(self, sentences: Sequence[str], words: Collection[str], language: str) -> None:
        """Tells of sentences that may be said, and of all the kiosk's words. It may ignore both."""

"""Whisper as a `SpeechToText`: its prompts, and what its scores mean."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from languages.packs import pack
from models.recognition import Hint, Hypothesis
from models.whisper.recogniser import Encoding, Reading, Recogniser

# Each token of a prompt costs time, so a short question, which is read quickly, gets fewer.
_TOKENS_PER_S, _LEAST_TOKENS, _MOST_TOKENS = 36, 32, 112
_MOST_TERMS = _MOST_TOKENS // 2
_BEAMS = 4

_CLEAR_LOG_ODDS = 3.7
_PER_LOG_PROBABILITY = 3.0
_PER_NO_SPEECH = 4.0
_LOOP_LOG_ODDS = 1.0  # A loop is always sure of itself, which flatters the mean of its tokens.
# Whisper falls back on one of the short words for a hum. A real one is far likelier than this.
_WEAK, _PER_WEAK_SUGGESTION = -0.7, 5.0
# The share of right words, by the mean log probability of the tokens.
# It stays over the 0.35 at which a turn is ignored: a strong accent is still a visitor.
_ACCURACY = {-1.2: 0.38, -0.8: 0.42, -0.55: 0.55, -0.35: 0.75, -0.25: 0.87, -0.12: 0.95, 0.0: 0.99}
_SURE_WORD = 0.9
_FEW_WORDS = 3  # Their log probability tells more of case and punctuation than of the words.

_LOOP = re.compile(r"\b(\w.*?)\b[^\w\s]*(?:\s+\1\b[^\w\s]*){2,}.*", re.IGNORECASE)
_ECHOED_WORD = re.compile(r"^([^\W\d]+[.!?])(?: \1)+$")


@dataclass(frozen=True)
class Whisper:
    recogniser: Recogniser
    language: str

    def listen(self, samples: NDArray[np.float32]) -> "_Encoded":
        return _Encoded(self.recogniser, self.language, self.recogniser.encode(samples))

    def expect(self, sentences: Sequence[str], words: Collection[str], language: str) -> None:
        self.recogniser.expect(sentences, words, language)


@dataclass(frozen=True)
class _Encoded:
    recogniser: Recogniser
    language: str
    encoding: Encoding
    # Shared by the sound's languages: a reading that chose among them is wanted again.
    _made: dict[tuple[str, int, str, bool], list[Reading]] = field(default_factory=dict)

    def languages(self) -> dict[str, float]:
        return self.recogniser.languages(self.encoding)

    def in_language(self, language: str) -> "_Encoded":
        return replace(self, language=language)

    def read(self, hint: Hint | None, *, thorough: bool = False) -> list[Hypothesis]:
        prompt = self._prompt(hint, thorough) if hint else ""
        asked = (
            prompt,
            _BEAMS if thorough else 1,
            self.language,
            bool(hint and hint.keeps_to_words),
        )
        if asked not in self._made:
            self._made[asked] = self.recogniser.readings(self.encoding, *asked)
        short = pack(self.language).about.short_words.split() if hint and hint.is_word else []
        return [
            judged(reading, is_suggested=reading.text in short) for reading in self._made[asked]
        ]

    def _prompt(self, hint: Hint, thorough: bool) -> str:
        terms = self._within(hint.terms, _MOST_TOKENS) if thorough else self.fitting(hint.terms)
        listed = f"{', '.join(terms)}. " if terms else ""
        about = pack(self.language).about
        ending = about.short_words if hint.is_word else about.opening
        return f"{listed[:1].upper()}{listed[1:]}{ending}".strip()

    def fitting(self, terms: Sequence[str]) -> list[str]:
        room = round(_TOKENS_PER_S * self.encoding.duration_s)
        return self._within(terms, min(max(room, _LEAST_TOKENS), _MOST_TOKENS))

    def _within(self, terms: Sequence[str], room: int) -> list[str]:
        fitting = []
        for term in dict.fromkeys(terms[:_MOST_TERMS]):
            # Whisper would take "<|" for the start of an instruction.
            if "<|" not in term and (cost := len(self.recogniser.tokens(f" {term},"))) <= room:
                fitting.append(term)
                room -= cost
        return fitting


def judged(reading: Reading, is_suggested: bool) -> Hypothesis:
    text = _LOOP.sub(r"\1", reading.text) if reading.looped else reading.text
    text = _ECHOED_WORD.sub(r"\1", text)
    log_odds = (
        _CLEAR_LOG_ODDS
        + _PER_LOG_PROBABILITY * reading.log_probability
        - _PER_NO_SPEECH * reading.no_speech
        - _LOOP_LOG_ODDS * reading.looped
        - _PER_WEAK_SUGGESTION * is_suggested * max(_WEAK - reading.log_probability, 0)
    )
    accuracy = float(np.interp(reading.log_probability, [*_ACCURACY], [*_ACCURACY.values()]))
    if len(text.split()) <= _FEW_WORDS:
        accuracy = max(accuracy, 1 / (1 + math.exp(-log_odds)))
    chances = list(zip(reading.text.split(), reading.word_chances, strict=False))
    sure = {word for word, _ in chances} - {word for word, each in chances if each < _SURE_WORD}
    log_weight = reading.log_probability * reading.length
    return Hypothesis(text, accuracy, log_odds, log_weight, frozenset(sure))

"""Runs Whisper on a short window, in two steps, so that stale work can stop between them."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import ctranslate2
import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from models.runtime import Runtime
from models.whisper.mel import HOP_SAMPLES, RATE, log_mel
from models.whisper.tail import SilenceTail

TOKENIZER_FILE = "tokenizer.json"

_POSITIONS_PER_S = RATE // HOP_SAMPLES // 2
_FULL_WINDOW_S = 30
_MIN_WINDOW_S = 4.0  # Encoding costs in proportion, but below this single words come out twice.
_MARGIN_S = 1.0  # Of silence that is encoded with the speech, and tells Whisper that it is over.
_TOKENS_PER_S = 8  # Faster than anyone speaks. Only a loop gets that far.
_SPARE_TOKENS = 8


@dataclass(frozen=True)
class Encoding:
    states: NDArray[np.float32]
    duration_s: float


@dataclass(frozen=True)
class Reading:
    text: str
    log_probability: float  # The mean over its tokens.
    no_speech: float  # Whisper's probability that nobody spoke.
    looped: bool  # It was stopped, having written more than could have been said.
    length: int  # In tokens, with the one that ends it.


class Recogniser:
    def __init__(
        self, runtime: Runtime, folder: Path, language: str, threads: int, parallel: int = 1
    ) -> None:
        """Up to `parallel` calls run side by side, on one copy of the weights."""
        self._network = runtime.whisper(folder, threads=threads, parallel=parallel)
        self._parallel = parallel
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
        self._silence = SilenceTail.load(folder)
        self._language = language

    def warm_up(self) -> None:
        """The first reading sets up buffers and kernels, which no visitor should wait for."""
        silences = np.zeros((self._parallel, HOP_SAMPLES), np.float32)
        with ThreadPoolExecutor(self._parallel) as threads:
            list(threads.map(lambda each: self.decode(self.encode(each)), silences))

    def tokens(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def encode(self, samples: NDArray[np.float32]) -> Encoding:
        """Takes up to 30 s at 16 kHz."""
        duration_s = len(samples) / RATE
        window_s = min(max(duration_s + _MARGIN_S, _MIN_WINDOW_S), _FULL_WINDOW_S)
        states = _encode(self._network, samples, window_s)
        return Encoding(np.concatenate([states, self._silence.after(len(states))]), duration_s)

    def decode(self, encoding: Encoding, hint: str = "") -> Reading:
        """`hint` is text whose words and spellings become more likely."""
        return self.readings(encoding, hint, beams=1)[0]

    def languages(self, encoding: Encoding) -> dict[str, float]:
        """The chance of each language that Whisper knows. It costs one step of decoding."""
        states = ctranslate2.StorageView.from_array(encoding.states[None])
        [chances] = self._network.detect_language(states)
        return {token.strip("<|>"): chance for token, chance in chances}

    def readings(
        self, encoding: Encoding, hint: str, beams: int, language: str = ""
    ) -> list[Reading]:
        """One for each beam, likeliest first."""
        task = f"<|startoftranscript|><|{language or self._language}|><|transcribe|>"
        prompt = self.tokens(f"<|startofprev|> {hint}") if hint else []
        prompt += self.tokens(f"{task}<|notimestamps|>")
        most = _SPARE_TOKENS + round(_TOKENS_PER_S * encoding.duration_s)
        [result] = self._network.generate(
            ctranslate2.StorageView.from_array(encoding.states[None]),
            [prompt],
            beam_size=beams,
            num_hypotheses=beams,
            # CTranslate2 writes at most half of this length, and counts the prompt in it.
            max_length=most + max(most, len(prompt)),
            return_scores=True,
            return_no_speech_prob=True,
        )
        return [
            Reading(
                text=self._tokenizer.decode(ids).strip(),
                log_probability=score * len(ids) / (len(ids) + 1),
                no_speech=result.no_speech_prob,
                looped=len(ids) >= most,
                length=len(ids) + 1,
            )
            for ids, score in zip(result.sequences_ids, result.scores, strict=True)
        ]


def encode_silence(network: ctranslate2.models.Whisper) -> NDArray[np.float32]:
    return _encode(network, np.zeros(0, np.float32), _FULL_WINDOW_S)


def _encode(
    network: ctranslate2.models.Whisper, samples: NDArray[np.float32], window_s: float
) -> NDArray[np.float32]:
    features = log_mel(samples, columns=2 * round(window_s * _POSITIONS_PER_S))
    # On a GPU the states would otherwise stay there, in half precision.
    states = network.encode(ctranslate2.StorageView.from_array(features[None]), to_cpu=True)
    return np.array(states.to(ctranslate2.DataType.float32)).squeeze(0)

"""Runs Whisper on a short window, in two steps, so that stale work can stop between them."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from models.runtime import Runtime
from models.whisper.guesses import Guesses
from models.whisper.mel import HOP_SAMPLES, RATE, log_mel
from models.whisper.network import Heard, Network, Tokens
from models.whisper.search import Found, Search
from models.whisper.sources import LANGUAGES
from models.whisper.tail import SilenceTail

TOKENIZER_FILE = "tokenizer.json"
END = "<|endoftext|>"
_START = "<|startoftranscript|>"

_POSITIONS_PER_S = RATE // HOP_SAMPLES // 2
_FULL_WINDOW_S = 30
_MIN_WINDOW_S = 3.0  # Encoding costs in proportion, but below this more words are misheard.
_MARGIN_S = 1.0  # Of silence that is encoded with the speech, and tells Whisper that it is over.
_TOKENS_PER_S = 8  # Faster than anyone speaks. Only a loop gets that far.
_SPARE_TOKENS = 8
_CONTEXT_TOKENS = 432  # Whisper's 448, less room for guesses.
_MOST_EXPECTED = 3000  # Sentences. More would take a second to learn, and guess no better.
_MOST_USUAL = 5000  # Words. With more, nearly every token would be usual.
_REREAD_TOKENS = 12


@dataclass(frozen=True)
class Encoding:
    heard: Heard
    duration_s: float
    searches: dict[Tokens, Search] = field(default_factory=dict)  # By their prompts.
    read: list[Tokens] = field(default_factory=list)  # The best guess for any later reading.


@dataclass(frozen=True)
class Reading:
    text: str
    log_probability: float  # The mean over its tokens.
    no_speech: float  # Whisper's probability that nobody spoke.
    looped: bool  # It was stopped, having written more than could have been said.
    length: int  # In tokens, with the one that ends it.
    word_chances: tuple[float, ...] = ()  # For each of `text.split()`, of its letters alone.


class Recogniser:
    def __init__(self, runtime: Runtime, folder: Path, language: str, threads: int) -> None:
        """Calls from several threads run side by side, on one copy of the weights."""
        self._network = Network(runtime, folder, threads)
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
        self._silence = SilenceTail.load(folder)
        self._language = language
        self._guesses: dict[str, Guesses] = {}
        self._usual: dict[str, frozenset[int]] = {}
        self._no_guesses = Guesses(ends=self.tokens("?"))
        self._end, self._blank, self._no_speech = self.tokens(f"{END} <|nocaptions|>")
        self._languages = {code: self.tokens(f"<|{code}|>")[0] for code in sorted(LANGUAGES)}

    def warm_up(self) -> None:
        """The first reading sets up buffers and kernels, which no visitor should wait for."""
        self.decode(self.encode(np.zeros(HOP_SAMPLES, np.float32)))

    def expect(self, sentences: Sequence[str], words: Collection[str], language: str) -> None:
        """Speech that is like the `sentences` is read sooner. They are not made any likelier.

        The `words` are those that a reading prefers if it is told to.
        """
        tokens = (self.tokens(f" {each}") for each in sentences[:_MOST_EXPECTED])
        self._guesses[language or self._language] = Guesses(tokens, self.tokens("?"))
        usual: Tokens = ()
        if 0 < len(words) <= _MOST_USUAL:
            written = " ".join(f"{word} {word.title()}" for word in words)
            usual = self.tokens(f" {written}, I'd. It's?{END}")
        self._usual[language or self._language] = frozenset(usual)

    def tokens(self, text: str) -> Tokens:
        return tuple(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def encode(self, samples: NDArray[np.float32]) -> Encoding:
        """Takes up to 30 s at 16 kHz."""
        duration_s = len(samples) / RATE
        mel = _mel(samples, min(max(duration_s + _MARGIN_S, _MIN_WINDOW_S), _FULL_WINDOW_S))
        return Encoding(self._network.hear(mel, *self._silence.after(len(mel) // 2)), duration_s)

    def decode(self, encoding: Encoding, hint: str = "") -> Reading:
        """`hint` is text whose words and spellings become more likely."""
        return self.readings(encoding, hint, beams=1)[0]

    def languages(self, encoding: Encoding) -> dict[str, float]:
        """The chance of each language that Whisper knows. It costs one step of decoding."""
        tree = self._network.tree(encoding.heard, self.tokens(_START))
        tree.grow([()])
        chances = tree.specials[np.array([*self._languages.values()]) - self._end]
        return dict(zip(self._languages, (chances / chances.sum()).tolist(), strict=True))

    def readings(
        self,
        encoding: Encoding,
        hint: str,
        beams: int,
        language: str = "",
        keeps_to_words: bool = False,
    ) -> list[Reading]:
        """Up to one for each beam, likeliest first."""
        prompt, search = self._search(encoding, hint, language)
        most = _SPARE_TOKENS + round(_TOKENS_PER_S * encoding.duration_s)
        most = min(most, _CONTEXT_TOKENS - len(prompt))
        guesses = self._guesses.get(language or self._language, self._no_guesses)

        def guess(path: Tokens) -> list[Tokens]:
            return _as_before(path, encoding.read) or guesses.after(path)

        usual = self._usual.get(language or self._language, ()) if keeps_to_words else ()
        found = search.best(beams, most, guess, usual)
        encoding.read.append(found[0].tokens)
        return [self._reading(each, search, len(each.tokens) >= most) for each in found]

    def _task(self, language: str) -> Tokens:
        return self.tokens(
            f"{_START}<|{language or self._language}|><|transcribe|><|notimestamps|>"
        )

    def _search(self, encoding: Encoding, hint: str, language: str) -> tuple[Tokens, Search]:
        before = self.tokens(f"<|startofprev|> {hint}") if hint else ()
        prompt = before + self._task(language)
        if prompt not in encoding.searches:
            tree = self._network.tree(encoding.heard, prompt, start=len(before))
            encoding.searches[prompt] = Search(tree, self._end, self._blank)
        return prompt, encoding.searches[prompt]

    def _reading(self, found: Found, search: Search, looped: bool) -> Reading:
        length = len(found.tokens) + 1
        return Reading(
            text=self._tokenizer.decode(found.tokens).strip(),
            log_probability=found.log_probability / length,
            no_speech=float(search.tree.specials[self._no_speech - self._end]),
            looped=looped,
            length=length,
            word_chances=self._word_chances(found.tokens, search.scores(found.tokens)),
        )

    def _word_chances(self, tokens: Tokens, scores: Sequence[float]) -> tuple[float, ...]:
        chances: list[float] = []
        for token, score in zip(tokens, scores, strict=True):
            piece = self._tokenizer.decode([token])
            if piece.startswith(" ") or not chances:
                chances.append(1.0)
            if any(map(str.isalnum, piece)):
                chances[-1] *= math.exp(score)
        return tuple(chances)


def encode_silence(network: Network) -> NDArray[np.float32]:
    return network.states(_mel(np.zeros(0, np.float32), _FULL_WINDOW_S))


def _mel(samples: NDArray[np.float32], window_s: float) -> NDArray[np.float32]:
    return np.ascontiguousarray(log_mel(samples, columns=2 * round(window_s * _POSITIONS_PER_S)).T)


def _as_before(path: Tokens, earlier: Sequence[Tokens]) -> list[Tokens]:
    """How the last reading of the sound went on from the same token, if it had that one."""
    last = earlier[-1] if earlier else ()
    places = [at + 1 for at, token in enumerate(last) if (token,) == path[-1:]] if path else [0]
    place = min(places, key=lambda at: abs(at - len(path)), default=len(last))
    return [path + last[place : place + _REREAD_TOKENS]] if place < len(last) else []

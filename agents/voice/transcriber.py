"""Frames in, words out: prompts Whisper for what a visitor is likely to say."""

from collections.abc import Generator, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from agents.voice.belief import Words, believe, is_clearly_speech
from agents.voice.frame import FRAME_MS, Frame
from models.whisper.recogniser import Recogniser


class _Hints(NamedTuple):
    word: str  # For a sound too short to be a sentence, where Whisper has no context to go on.
    sentence: str  # Sets the style. It must be nothing that a kiosk answers, as noise may echo it.


_HINTS = {
    "en": _Hints(
        "Hello. Thanks. Mm-hmm. Yes. No. Stop. Wait.",
        "Mm-hmm. Hello. Can I ask you something?",
    ),
    "fr": _Hints("Bonjour. Merci. Mm-hmm. Oui. Non. Stop.", "Bonjour. Puis-je demander ?"),
    "de": _Hints("Hallo. Danke. Mhm. Ja. Nein. Stopp.", "Hallo. Darf ich etwas fragen?"),
    "es": _Hints("Hola. Gracias. Ajá. Sí. No. Para.", "Hola. ¿Puedo preguntar algo?"),
}
_WORD_MS = 1100  # With the quiet before and after it.
_NAME_TOKENS = 32  # Each token of a prompt costs time in every recognition.


class Transcriber:
    """Shared by all sessions."""

    def __init__(self, recogniser: Recogniser, language: str) -> None:
        self._recogniser = recogniser
        self._hints = _HINTS[language]
        self._names = ""

    def expect(self, names: Sequence[str]) -> None:
        """Makes Whisper favour as many of these as fit its prompt, from the first on."""
        fitting = []
        room = _NAME_TOKENS
        for name in dict.fromkeys(names):
            cost = len(self._recogniser.tokens(f" {name},"))
            if cost <= room:
                fitting.append(name)
                room -= cost
        self._names = f"{', '.join(fitting)}. " if fitting else ""

    def transcribe(
        self, frames: Sequence[Frame], added: Sequence[Frame] = ()
    ) -> Iterator[Words | None]:
        """Yields None wherever stale work can be given up, and at last the words.

        `added` is the end of `frames`, if the part before it has been understood already. A cough
        there would change the reading of that part at random, so a doubtful sound is tried alone.
        """
        if added and not is_clearly_speech(added):
            alone = yield from self._read(added)
            if not alone.text:
                yield alone
                return
            yield None
        yield (yield from self._read(frames))

    def _read(self, frames: Sequence[Frame]) -> Generator[None, None, Words]:
        encoding = self._recogniser.encode(np.concatenate([frame.samples for frame in frames]))
        yield None
        is_word = len(frames) * FRAME_MS <= _WORD_MS
        hint = self._hints.word
        if not is_word and is_clearly_speech(frames):  # Else Whisper hears its prompt in a laugh.
            hint = self._names + self._hints.sentence
        return believe(self._recogniser.decode(encoding, hint), frames)

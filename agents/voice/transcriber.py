"""Frames in, words out: prompts Whisper for what a visitor is likely to say."""

from collections.abc import Generator, Iterator, Sequence

import numpy as np

from agents.voice.belief import Words, believe, is_clearly_speech
from agents.voice.frame import FRAME_MS, Frame
from models.whisper.recogniser import Recogniser

# For a sound too short or unclear to be a sentence, where Whisper has no context to go on.
_SHORT_WORDS = {
    "en": "Hello. Thanks. Mm-hmm. Yes. No. Stop. Wait.",
    "fr": "Bonjour. Merci. Mm-hmm. Oui. Non. Stop.",
    "de": "Hallo. Danke. Mhm. Ja. Nein. Stopp.",
    "es": "Hola. Gracias. Ajá. Sí. No. Para.",
}
# After the names, it tells Whisper that the list is over. Other languages are heard better without.
_OPENING = {"en": "Hello."}
_DOUBTFUL = 0.6
_WORD_MS = 1100  # With the quiet before and after it.
_NAME_TOKENS = 32  # Each token of a prompt costs time in every recognition.


class Transcriber:
    """Shared by all sessions."""

    def __init__(self, recogniser: Recogniser, language: str) -> None:
        self._recogniser = recogniser
        self._language = language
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
        if is_word or not is_clearly_speech(frames):  # Whisper would hear the names in a laugh.
            return believe(self._recogniser.decode(encoding, _SHORT_WORDS[self._language]), frames)
        hint = f"{self._names}{_OPENING.get(self._language, '')}".strip()
        words = believe(self._recogniser.decode(encoding, hint), frames)
        if self._names and words.confidence < _DOUBTFUL:  # It may have just recited them.
            yield None
            unprompted = believe(self._recogniser.decode(encoding), frames)
            return max(words, unprompted, key=lambda each: each.confidence)
        return words

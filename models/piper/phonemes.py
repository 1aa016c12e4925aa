"""Words to phonemes, through espeak-ng, keeping track of the word that each belongs to."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cache
from threading import Lock
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from piper.phonemize_espeak import EspeakPhonemizer

_ESPEAK_LOCK = Lock()  # It keeps its voice and its place in the text in globals.
# A sentence has under 300. A script that the voice spells out could take any time and memory.
_MOST_PHONEMES = 500


def phonemise(words: Sequence[str], language: str) -> list[tuple[str, int]]:
    """Each phoneme of the sentence, and the index of its word.

    The sentence is read whole, because words change with their neighbours. Its spaces do not
    show the words: "of the" comes out as one, and "21" as two. So each word is also read alone,
    and the two readings are aligned.
    """
    together = _read(" ".join(words), language)[:_MOST_PHONEMES]
    alone = [_read(word, language)[:_MOST_PHONEMES] + " " for word in words]
    owner_alone = [index for index, reading in enumerate(alone) for _ in reading]
    owners: list[int] = []
    matcher = SequenceMatcher(None, together, "".join(alone), autojunk=False)
    for _, start, end, other_start, other_end in matcher.get_opcodes():
        for step in range(end - start):
            place = other_start + step * (other_end - other_start) // (end - start)
            owners.append(owner_alone[min(place, len(owner_alone) - 1)])
    return list(zip(together, owners, strict=True))


@cache
def has_voice(language: str) -> bool:
    try:
        _read("a", language)
    except (RuntimeError, ValueError):
        return False
    return True


def _read(text: str, language: str) -> str:
    with _ESPEAK_LOCK:
        sentences = _espeak().phonemize(language, text)
    return " ".join("".join(sentence).strip() for sentence in sentences)


@cache
def _espeak() -> "EspeakPhonemizer":
    from piper.phonemize_espeak import EspeakPhonemizer  # It brings onnxruntime with it.

    return EspeakPhonemizer()

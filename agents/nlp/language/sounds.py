"""How words sound, so that a name is known however the recogniser spelt it."""

# ruff: noqa: RUF001

import re
from collections.abc import Iterable
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from languages.packs import pack
from models.piper.phonemes import has_voice, phonemise

_MAX_LETTERS = 40
# Stress and length are dropped, and the ways to write a weak vowel or an r are made one.
_SAME = str.maketrans("ɐɚɜᵻɹʁɾ", "əəəɪrrt", "ˈˌː-ʲ ")
# Every vowel is alike, and so are consonants that differ only by voicing.
_ROUGH = str.maketrans("aeiouyæɑɒɔəɛɪʊʌøœbdɡvzʒðmŋ", "aaaaaaaaaaaaaaaaaptkfsʃθnn")


def phonemes(words: str, language: str) -> str:
    """With no stress or spaces, so "flat white" and "flatwhite" are the same."""
    voice = pack(language).about.espeak
    return "".join(_of_word(word[:_MAX_LETTERS], voice) for word in words.lower().split())


def similarity(heard: str, name: str, language: str) -> float:
    """From 0 to 1, which is the same sound. Different names reach 0.9: Patterson and Peterson."""
    return _alike(phonemes(heard, language), phonemes(name, language))


class SoundIndex:
    """Many names, to be searched by sound."""

    def __init__(self, names: Iterable[str], language: str) -> None:
        self._language = language
        self._names = list(names)
        self._sounds = [phonemes(name, language) for name in self._names]
        self._rough = [_rough(sound) for sound in self._sounds]

    def like(self, heard: str, least: float) -> list[tuple[str, float]]:
        """The names whose `similarity` is at least `least`, closest first."""
        sound = phonemes(heard, self._language)
        near = process.extract(
            _rough(sound),
            self._rough,
            scorer=Levenshtein.normalized_similarity,
            score_cutoff=least,
            limit=None,
        )
        scored = [(self._names[at], _alike(sound, self._sounds[at])) for _, _, at in near]
        return sorted((each for each in scored if each[1] >= least), key=lambda each: -each[1])


def _alike(one: str, other: str) -> float:
    if not (one and other):
        return 0.0
    rough = Levenshtein.normalized_similarity(_rough(one), _rough(other))
    return (Levenshtein.normalized_similarity(one, other) + rough) / 2


def _rough(sound: str) -> str:
    return re.sub("a+", "a", sound.translate(_ROUGH))


@lru_cache(maxsize=2**17)
def _of_word(word: str, voice: str) -> str:
    if not has_voice(voice):
        return word
    read = phonemise([word], voice)
    return "".join(phoneme for phoneme, _ in read).translate(_SAME)

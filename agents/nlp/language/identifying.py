"""Which of a kiosk's languages a text is in, by its spelling and its commonest words."""

import math
import re
from collections.abc import Sequence
from functools import cache as once
from importlib.metadata import version
from typing import Any

import numpy as np

from agents.nlp.language.lexicon import Lexicon, lexicon, plain, says
from agents.nlp.matching.cache import Cache

_WORD = re.compile(r"(?<![\w@./])[^\W\d_]+(?:['\u2019][^\W\d_]+)?(?![\w@])")
_PARTICLE = re.compile("d[aeiu]|de[lnrs]|della|l[ae]|v[ao]n|zu|y|[ae]l")  # Of a name.
_MOST_WORDS = 12
# Evidence is in log odds. A word's is capped, so that one odd word cannot outvote the rest.
_MOST_BY_SPELLING = 2.5
_COMMON_WORD = 1.5
_FADING = 0.85  # Of each later word: a request begins in its language, and may end in a title.
_NAME_WEIGHT = 0.35
_CLEAR = 2.0


class Identifier:
    def __init__(self, languages: Sequence[str], cache: Cache | None = None) -> None:
        self._spelling = _cached_model(languages, cache) if cache else _model(languages)
        self._common = {each: _common_words(lexicon(each)) for each in languages}

    def language(self, text: str, likely: str) -> str:
        """`likely`, unless the text is clearly in another. One word, or a name, never is."""
        if not self.can_tell(text):
            return likely
        scores = self._scores(_words(text))
        best = max(scores, key=scores.__getitem__)
        return best if scores[best] - scores[likely] >= _CLEAR else likely

    def is_clearly(self, text: str, language: str) -> bool:
        """Whether it would be found to be in this language, whichever was the likely one."""
        if not self.can_tell(text):
            return False
        scores = self._scores(_words(text))
        own = scores.pop(language)
        return all(own - other >= _CLEAR for other in scores.values())

    def can_tell(self, text: str) -> bool:
        words = _words(text)
        return len(words) > 1 and not self._is_name(words)

    def _scores(self, words: Sequence[str]) -> dict[str, float]:
        scores = dict.fromkeys(self._common, 0.0)
        place = 1.0
        for at, word in enumerate(words):
            is_name = at > 0 and word.istitle()
            weight = place * (_NAME_WEIGHT if is_name else 1)
            place *= _FADING
            chances = dict(self._spelling.rank(f" {word.lower()} "))
            top = max(chances.values())
            for language, common in self._common.items():
                share = max(chances.get(language, top) / top, math.exp(-_MOST_BY_SPELLING))
                is_common = says(common, plain(word))
                scores[language] += weight * (math.log(share) + _COMMON_WORD * is_common)
        return scores

    def _is_name(self, words: Sequence[str]) -> bool:
        """Such as "Maria de la Cruz"."""
        is_common = any(says(each, plain(words[0])) for each in self._common.values())
        parts = (each.istitle() or _PARTICLE.fullmatch(each) for each in words)
        return all(parts) and not is_common


def _model(languages: Sequence[str]) -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    model = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    model.set_languages([each for each in languages if each in model.labels])
    return model


def _cached_model(languages: Sequence[str], cache: Cache) -> Any:
    """Unpacking py3langid's file takes over half a second, and gives 140 languages to hold."""
    from py3langid.langid import LanguageIdentifier

    unpacked = once(lambda: _model(languages))

    def table(name: str) -> bytes:
        value = getattr(unpacked(), name)
        if name == "nb_classes":
            return " ".join(value).encode()
        return np.asarray(value, "f4" if name.startswith("nb_") else "i4").tobytes()

    names = ("nb_classes", "nb_ptc", "nb_pc", "tk_nextmove", "tk_output", "tk_row")
    file = "-".join((version("py3langid"), *sorted(languages)))
    labels, weights, priors, *automaton = cache.values(file, names, table)
    classes = labels.decode().split()
    moves, output, rows = (memoryview(each).cast("i") for each in automaton)
    return LanguageIdentifier(
        np.frombuffer(weights, "f4").reshape(-1, len(classes)),
        np.frombuffer(priors, "f4"),
        classes,
        moves,
        output,
        norm_probs=True,
        tk_row=rows,
    )


def _words(text: str) -> list[str]:
    return list(dict.fromkeys(_WORD.findall(text)))[:_MOST_WORDS]


def _common_words(words: Lexicon) -> str:
    kinds = (words.function_words, words.opener, words.determiner, words.negation, words.courtesy)
    return f"(?:{'|'.join((*kinds, words.light, words.greeting, *words.weekdays))})"

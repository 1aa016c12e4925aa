"""The words that visitors are likely to say: the kiosk's, and those of the open question."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from agents.voice.language import Visit
from bus.events import Decision, Status

SoundsLike = Callable[[str, float], Sequence[tuple[str, float]]]
"""For some words and a least similarity, the terms that sound like them, with their similarity."""

_LONGEST_RUN = 3  # Words that are compared with a term as one.
_MOST_WORDS = 40  # Longer speech is no request, and searching it would take long.
_LEAST_SIMILARITY = 0.5
_MOST_FOR_A_RUN = 4
_MOST_OFFERED = 6
_LONGEST_OFFER_WORDS = 6  # Whisper would recite a sentence, or skip it as said already.


def words_of(text: str) -> list[str]:
    return re.findall(r"\d+|[^\W\d_]+", text.casefold())


@dataclass(frozen=True)
class Expectation:
    """Of one version of a kiosk's content."""

    first: Sequence[str] = ()  # The terms for every reading, the most useful first.
    known: frozenset[str] = frozenset()  # Every word of the kiosk, and its language's commonest.
    names: frozenset[str] = frozenset()  # The terms that must be heard exactly: names and values.
    sounds_like: SoundsLike = lambda _words, _least: ()
    examples: frozenset[tuple[str, ...]] = frozenset()  # The words of each example question.
    sentences: Sequence[str] = ()  # Those, the skills' examples and the names, as written.
    slips: Callable[[Sequence[str]], Sequence[str]] = lambda _words: ()
    """Words that would make these an example question, in place of one that sounds alike."""

    def unknown(self, text: str) -> list[str]:
        return [word for word in words_of(text) if self._is_unknown(word)]

    def has_name(self, text: str) -> bool:
        words = words_of(text)[:_MOST_WORDS]
        runs = (
            zip(*(words[at:] for at in range(n + 1)), strict=False) for n in range(_LONGEST_RUN)
        )
        return not self._names_words.isdisjoint(chain.from_iterable(runs))

    @cached_property
    def _names_words(self) -> frozenset[tuple[str, ...]]:
        return frozenset(tuple(words_of(name)) for name in self.names)

    def near_misses(self, text: str, sure: Collection[str] = ()) -> dict[str, float]:
        """Terms that sound like words the kiosk does not know, and how alike. Best first.

        Only a name can have been missed in words that are `sure`: the recogniser knows the rest.
        """
        words = words_of(text)[:_MOST_WORDS]
        found: dict[str, float] = {}
        for size in range(1, _LONGEST_RUN + 1):
            for run in zip(*(words[at:] for at in range(size)), strict=False):
                if any(map(self._is_unknown, run)):
                    alike = self.sounds_like(" ".join(run), _LEAST_SIMILARITY)
                    unsaid = [each for each in alike if not _is_said(each[0], words)]
                    if all(word in sure for word in run):
                        unsaid = [each for each in unsaid if each[0] in self.names]
                    for term, similarity in unsaid[:_MOST_FOR_A_RUN]:
                        found[term] = max(similarity, found.get(term, 0))
        return dict(sorted(found.items(), key=lambda each: -each[1]))

    def _is_unknown(self, word: str) -> bool:
        return not (word.isdigit() or word in self.known or word.removesuffix("s") in self.known)


def _is_said(term: str, words: Sequence[str]) -> bool:
    """Also as the start of a longer word: "photographs" is no slip for "photo"."""
    return f" {' '.join(words_of(term)).removesuffix('s')}" in f" {' '.join(words)}"


class OpenQuestion:
    """What one session's screen offers to choose from, and in which language."""

    def __init__(self) -> None:
        self.terms: tuple[str, ...] = ()
        self.visit = Visit()
        self._has_begun = False

    def follow(self, event: Decision | Status) -> None:
        if isinstance(event, Decision):
            self.visit = self.visit.after(event)
            if event.action in ("show", "end_visit"):
                named = [each.label for each in event.choices if each.id not in ("yes", "no")]
                self.terms = _short([*named, *(card.title for card in event.cards)])
        elif not self._has_begun:  # A later status may be older than the last decision.
            self.visit = Visit(event.language)
        self._has_begun = True


def _short(labels: Iterable[str]) -> tuple[str, ...]:
    short = (each for each in labels if 0 < len(words_of(each)) <= _LONGEST_OFFER_WORDS)
    return tuple(dict.fromkeys(each.rstrip(".?! ") for each in short))[:_MOST_OFFERED]

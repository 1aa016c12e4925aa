"""Guesses how a sentence goes on, from sentences like it.

Whisper checks the guesses in the same run as its own next token. A right one saves a run, and a
wrong one is dropped.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable

from models.whisper.network import Tokens

_START = -1
_CONTEXTS = (4, 2, 1)  # In tokens. The longest that is known is used.
_MOST_NEXT = 6
_LEAST_CHANCE = 0.07  # A guess costs about that share of a run.
_MOST_GUESSES = 8
_SURPRISES = 0.5  # How often something new is taken to have followed, for each kind that has.


class Guesses:
    def __init__(self, sentences: Iterable[Tokens] = (), ends: Tokens = ()) -> None:
        """`ends` are the tokens that are tried after any word, such as a question mark."""
        counts: defaultdict[Tokens, Counter[int]] = defaultdict(Counter)
        for sentence in sentences:
            tokens = (_START, *sentence)
            for at in range(1, len(tokens)):
                for context in {tokens[max(at - size, 0) : at] for size in _CONTEXTS}:
                    counts[context][tokens[at]] += 1
        self._next = {
            context: [
                (token, count / (seen.total() + _SURPRISES * len(seen)))
                for token, count in seen.most_common(_MOST_NEXT)
            ]
            for context, seen in counts.items()
        }
        self._ends = ends

    def after(self, path: Tokens) -> list[Tokens]:
        """The likeliest longer paths."""
        found: list[Tokens] = []
        waiting = [(-1.0, path)]
        while waiting and len(found) <= _MOST_GUESSES:
            chance, guess = heapq.heappop(waiting)
            found.append(guess)
            for token, share in self._following((_START, *guess)):
                if -chance * share >= _LEAST_CHANCE:
                    heapq.heappush(waiting, (chance * share, (*guess, token)))
        return found[1:] + [(*path, end) for end in self._ends if path and path[-1] != end]

    def _following(self, tokens: Tokens) -> list[tuple[int, float]]:
        known = (self._next.get(tokens[-size:]) for size in _CONTEXTS)
        return next(filter(None, known), [])

"""Finds the likeliest texts in a `Tree`."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from models.whisper.network import Tokens, Tree

_HOPELESS = 7.0  # In log probability, behind the best of as many tokens.
_UNUSUAL = 2.5  # The handicap for each run of unusual tokens.

Guess = Callable[[Tokens], Sequence[Tokens]]


@dataclass(frozen=True)
class Found:
    tokens: Tokens
    log_probability: float  # Of them all, and of ending there.
    handicap: float = 0.0

    @property
    def merit(self) -> float:
        return self.log_probability - self.handicap


@dataclass(frozen=True)
class Search:
    tree: Tree
    end: int
    blank: int  # A text neither begins with it nor is empty.

    def best(
        self, beams: int, most_tokens: int, guess: Guess, usual: Collection[int] = ()
    ) -> list[Found]:
        """Up to `beams` texts, by their mean merit. Given `usual` tokens, it prefers those."""
        live, ended = [Found((), 0.0)], list[Found]()
        while live and len(ended) < beams and len(live[0].tokens) < most_tokens:
            if new := [each.tokens for each in live if each.tokens not in self.tree.following]:
                self.tree.grow([*new, *guess(new[0])])
            longer = sorted(
                (
                    Found(
                        (*each.tokens, token),
                        each.log_probability + score,
                        each.handicap + _UNUSUAL * _turns_unusual(each.tokens, token, usual),
                    )
                    for each in live
                    for token, score in self._following(each.tokens).items()
                ),
                key=lambda each: -each.merit,
            )
            least = max(each.merit for each in (longer[0], *ended)) - _HOPELESS
            longer = [each for each in longer[: 2 * beams] if each.merit >= least]
            ended += [
                replace(each, tokens=each.tokens[:-1])
                for each in longer[:beams]
                if each.tokens[-1] == self.end
            ]
            live = [each for each in longer if each.tokens[-1] != self.end][:beams]
        found = ended if len(ended) >= beams else ended + live
        return sorted(found, key=lambda each: -each.merit / len(each.tokens))[:beams]

    def scores(self, tokens: Tokens) -> list[float]:
        """The log probability of each, in a text that was found."""
        return [self._following(tokens[:at])[token] for at, token in enumerate(tokens)]

    def _following(self, path: Tokens) -> dict[int, float]:
        scores = self.tree.following[path]
        if path:
            return scores
        allowed = {t: score for t, score in scores.items() if t not in (self.end, self.blank)}
        lost = sum(math.exp(scores[token]) for token in scores.keys() - allowed.keys())
        left = max(1 - lost, sum(map(math.exp, allowed.values())))
        return {token: score - math.log(left) for token, score in allowed.items()}


def _turns_unusual(before: Tokens, token: int, usual: Collection[int]) -> bool:
    return bool(usual) and token not in usual and (not before or before[-1] in usual)

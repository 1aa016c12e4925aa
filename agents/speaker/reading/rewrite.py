"""Rewrites a text while keeping its number of words, so that captions stay in step with speech."""

import itertools
import re
from collections.abc import Callable, Iterable

Rule = tuple[re.Pattern[str], Callable[[re.Match[str]], str | None]]
"""What to find, and what to say for it. None leaves it to later rules."""

JOINER = "\x1f"
"""Stands for a space inside what one written word becomes. `str.split` leaves none in a word."""
GAP = re.compile(r"[ \n]")  # Exactly one stands between two written words.


def rule(pattern: str, reading: Callable[[re.Match[str]], str | None] | str) -> Rule:
    return re.compile(pattern), reading if callable(reading) else lambda m: m.expand(reading)


def any_of(words: Iterable[str]) -> str:
    """A pattern that prefers the longest. With no words it matches nothing."""
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True))) or "(?!)"


def rewrite(text: str, rules: Iterable[Rule]) -> str:
    """Every rule sees the original. Where two overlap, the earlier rule wins."""
    taken = bytearray(len(text))
    characters = list(text)
    for pattern, read in rules:
        for match in pattern.finditer(text):
            start, end = match.span()
            if end > start and not any(taken[start:end]) and (reading := read(match)) is not None:
                taken[start:end] = b"\1" * (end - start)
                characters[start:end] = [_spread(reading, match[0])] + [""] * (end - start - 1)
    return "".join(characters)


def _spread(reading: str, written: str) -> str:
    """Shares the reading out among the written words, by their lengths if the counts differ."""
    gaps = GAP.findall(written)
    parts = GAP.split(reading)
    if len(parts) != len(gaps) + 1:
        ends = list(itertools.accumulate(map(len, GAP.split(written)), initial=0))
        cuts = [len(parts) * end // max(ends[-1], 1) for end in ends]
        parts = [JOINER.join(parts[start:end]) for start, end in itertools.pairwise(cuts)]
    return "".join(part + gap for part, gap in zip(parts, [*gaps, ""], strict=True))

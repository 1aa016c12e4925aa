"""What is left of a request once its corrections and denials are taken into account."""

import re
from collections.abc import Callable

from agents.nlp.language.lexicon import Lexicon, content_words, holds, plain, says, starts, without
from agents.nlp.language.quantities import holds_quantity

_PAUSE = tuple(",.;:?!…-–—")  # noqa: RUF001
_MOST_MARKER_WORDS = 5
_MOST_CLAUSES = 6


def corrected(text: str, lexicon: Lexicon) -> str:
    """The "Where is the shop?" of "Where is the cafe, no sorry, the shop?".

    A corrected number or day leaves the question as it was, for its value is read elsewhere.
    """
    words = text.split()
    if not holds(f"(?:{lexicon.correction}|{lexicon.no})", plain(text)):
        return text
    at = 2
    while at < len(words) - 1:
        size = _marker_size(words, at, lexicon)
        before, after = words[:at], words[at + size :]
        if size and content_words(plain(" ".join(before)), lexicon):
            words = _repaired(before, after, lexicon)
            at = max(2, len(words) - len(after))
        at += 1
    return " ".join(words)


def _marker_size(words: list[str], at: int, lexicon: Lexicon) -> int:
    """One word corrects only after a pause: not in "Do you actually sell stamps?"."""
    for size in range(min(_MOST_MARKER_WORDS, len(words) - at - 1), 0, -1):
        marker = plain(" ".join(words[at : at + size]))
        is_after_pause = words[at - 1].endswith(_PAUSE)
        if says(lexicon.correction, marker) and (is_after_pause or size > 1):
            # "I've lost my bag. Sorry, where is the exit?" adds a question, and takes none back.
            is_apology = says(lexicon.courtesy, marker)
            return (
                0
                if is_apology and starts(lexicon.opener, plain(" ".join(words[at + size :])))
                else size
            )
        if size == 1 and says(lexicon.no, marker) and is_after_pause and words[at].endswith(_PAUSE):
            return 1
    return 0


def _repaired(before: list[str], after: list[str], lexicon: Lexicon) -> list[str]:
    repair = " ".join(after)
    if starts(lexicon.opener, plain(repair)) and len(after) > 2:
        return after
    if holds_quantity(repair, lexicon) and holds_quantity(" ".join(before), lexicon):
        return [*before[:-1], before[-1].rstrip(",;:")]
    heads = [plain(word) for word in before]
    if plain(after[0]) in heads:  # People go back to a word, and say the rest again.
        return [*before[: len(heads) - 1 - heads[::-1].index(plain(after[0]))], *after]
    while heads and content_words(heads[-1], lexicon):
        heads.pop()
    if heads and says(lexicon.determiner, heads[-1]) and starts(lexicon.determiner, plain(repair)):
        heads.pop()
    return [*before[: len(heads)], *after]


def without_declined(text: str, lexicon: Lexicon, is_declined: Callable[[str], bool]) -> str:
    """The "where is the cafe?" of "I don't want a tour, where is the cafe?". It may be empty."""
    if not holds(lexicon.negation, plain(text)):
        return text
    cut = rf"(?<=[,.;!?])\s+|\s+(?={lexicon.contrast}\b)"
    clauses = re.split(cut, text, maxsplit=_MOST_CLAUSES, flags=re.IGNORECASE)
    kept = [clause for clause in clauses if not is_declined(clause)]
    if len(kept) == len(clauses):
        return text
    aside = f"(?:{lexicon.no}|{lexicon.courtesy}|{lexicon.murmur}|{lexicon.contrast})"
    return " ".join(clause for clause in kept if without(aside, plain(clause))).rstrip(",; ")


def is_refusal(clause: str, lexicon: Lexicon) -> bool:
    return (not clause.endswith("?") and holds(lexicon.refusal, plain(clause))) or says(
        f"{lexicon.negation} {lexicon.determiner} \\w+( \\w+)?", plain(clause)
    )


def affirmed(clause: str, lexicon: Lexicon) -> str:
    """A denial without its negation. Empty for a question, or for "I don't know where..."."""
    words = plain(clause)
    if clause.endswith("?") or holds(lexicon.puzzled, words) or not holds(lexicon.negation, words):
        return ""
    return re.sub(r" (m|s|re|d|ll|ve)\b", r"'\1", without(lexicon.negation, words))

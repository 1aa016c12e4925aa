"""Cuts a compound request into its questions, and leaves "fish and chips" whole."""

import re
from collections.abc import Callable
from itertools import pairwise

from agents.nlp.intents import Match
from agents.nlp.lexicon import Lexicon, plain, says, starts, without

Span = tuple[int, int]

_MAX_PIECES = 8  # Each costs a run of the model.
_MIN_CLAUSE_WORDS = 3
_MIN_IN_SCOPE = 0.75
# A piece with no question word of its own must fit its answer nearly as well as the whole fits one.
_FRAGMENT_SLACK = 0.06


def split(text: str, lexicon: Lexicon, match: Callable[[str], Match]) -> list[str]:
    """Cuts wherever it could, then joins up again the pieces that are no request alone."""

    def matched(span: Span) -> Match:
        return match(text[slice(*span)])

    def stands(span: Span) -> bool:
        words, found = plain(text[slice(*span)]), matched(span)
        if starts(lexicon.opener, words) and len(words.split()) >= _MIN_CLAUSE_WORDS:
            return True
        fits = found.similarity >= match(text).similarity - _FRAGMENT_SLACK
        return fits and found.in_scope >= _MIN_IN_SCOPE

    def next_seam() -> int | None:
        """The index of a piece that belongs with the one after it."""
        for at, (left, right) in enumerate(pairwise(spans)):
            if matched(left).answer and matched(left).answer == matched(right).answer:
                return at
        for at in reversed(range(len(spans))):
            if not stands(spans[at]):
                seams = [seam for seam in (at - 1, at) if 0 <= seam < len(spans) - 1]
                return max(seams, key=gain)
        return None

    def gain(seam: int) -> float:
        left, right = spans[seam : seam + 2]
        apart = max(matched(left).similarity, matched(right).similarity)
        return matched((left[0], right[1])).similarity - apart

    spans = _pieces(text, lexicon)
    while len(spans) > 1 and (seam := next_seam()) is not None:
        spans[seam : seam + 2] = [(spans[seam][0], spans[seam + 1][1])]
    return [text[slice(*span)] for span in spans] if len(spans) > 1 else [text]


def _pieces(text: str, lexicon: Lexicon) -> list[Span]:
    # Letter for letter, so that places in it are places in the text.
    folded = "".join(plain(letter)[:1] or letter for letter in text)
    joiners = rf"(?:\b{lexicon.joiner}\b[\s,]*)"
    cut = rf"(?:(?<=[?!;])|(?<=\w{{3}}\.))\s+{joiners}*|[\s,]+{joiners}+|,\s+(?={lexicon.opener}\b)"
    cuts = [found.span() for found in re.finditer(cut, folded)][: _MAX_PIECES - 1]
    edges = [0, *(edge for span in cuts for edge in span), len(text)]
    spans = zip(edges[::2], edges[1::2], strict=True)
    return [span for span in spans if not _is_empty(text[slice(*span)], lexicon)]


def _is_empty(piece: str, lexicon: Lexicon) -> bool:
    return says(f"(?:{lexicon.murmur})?", without(lexicon.courtesy, plain(piece)))

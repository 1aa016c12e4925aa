"""Cuts a compound request into its questions, and leaves "fish and chips" whole."""

import re
from collections.abc import Callable
from itertools import pairwise

from agents.nlp.language.lexicon import (
    Lexicon,
    content_words,
    ends,
    holds,
    plain,
    says,
    starts,
    without,
)
from agents.nlp.matching.knowledge import Knowledge
from agents.nlp.matching.rows import Match

Span = tuple[int, int]

_MAX_PIECES = 8  # Each costs a run of the model.
_MIN_CLAUSE_WORDS = 3
_MIN_IN_SCOPE = 0.75
_SURE = 0.9  # A clause that is answered this surely is a request, however it is worded.
_SURE_OF_LEANING = 0.75
# A piece with no question word of its own must fit its answer nearly as well as the whole fits one.
_FRAGMENT_SLACK = 0.06
_HARDLY_BLURRED = 0.05  # These two are differences of similarity.
_FAR_WEAKER = 0.12


def split(text: str, knowledge: Knowledge, match: Callable[[str], Match]) -> list[str]:
    """Cuts wherever it could, then joins up again the pieces that are no request alone."""
    lexicon = knowledge.lexicon

    def matched(span: Span) -> Match:
        return match(text[slice(*span)])

    def stands(span: Span) -> bool:
        words, found = plain(text[slice(*span)]), matched(span)
        if ends(lexicon.dangling, words) and span[1] < len(text) and found.similarity < 1:
            return False
        if is_announced(span) and found.confidence >= _SURE_OF_LEANING:
            return True
        if len(words.split()) >= _MIN_CLAUSE_WORDS:
            if found.confidence >= _SURE or is_announced(span):
                return True
            if holds(lexicon.leaning, words) or not content_words(words, lexicon):
                return found.confidence >= _SURE_OF_LEANING
            if starts(lexicon.opener, words):
                return True
            if words.split()[0] in knowledge.first_words and found.in_scope >= _MIN_IN_SCOPE:
                return True
        fits = found.similarity >= match(text).similarity - _FRAGMENT_SLACK
        return fits and found.in_scope >= _MIN_IN_SCOPE

    def is_announced(span: Span) -> bool:
        """Whether "also" or its like marks it off from each of its neighbours."""
        gaps = (text[a[1] : b[0]] for a, b in pairwise(spans) if span in (a, b))
        return all(holds(lexicon.adding, plain(gap)) for gap in gaps)

    def next_seam() -> int | None:
        """The index of a piece that belongs with the one after it."""
        for at, (left, right) in enumerate(pairwise(spans)):
            if matched(left).answer and matched(left).answer == matched(right).answer:
                return at
            if not (is_announced(left) or is_announced(right)) and reads_as_one(at):
                return at
        for at in reversed(range(len(spans))):
            if not stands(spans[at]):
                seams = [seam for seam in (at - 1, at) if 0 <= seam < len(spans) - 1]
                return max(seams, key=gain)
        return None

    def reads_as_one(seam: int) -> bool:
        """Two requests blur each other. A lead-in or an afterthought hardly does, and fits no
        answer nearly as well as the two together."""
        left, right = spans[seam : seam + 2]
        weaker = min(matched(left).similarity, matched(right).similarity)
        together = matched((left[0], right[1])).similarity
        return gain(seam) >= -_HARDLY_BLURRED and weaker <= together - _FAR_WEAKER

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

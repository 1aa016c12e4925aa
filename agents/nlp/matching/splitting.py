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
from agents.nlp.matching.confidence import Ranking
from agents.nlp.matching.knowledge import Knowledge

Span = tuple[int, int]

_MAX_PIECES = 8  # Each costs a run of the model.
_MIN_CLAUSE_WORDS = 3
# Chances of an answer:
_SURE = 0.9  # A clause that is answered this surely is a request, however it is worded.
_LIKELY = 0.75
_EVEN = 0.5
_POSSIBLE = 0.3
# Differences of similarity:
_FRAGMENT_SLACK = 0.06  # A fragment must fit its answer nearly as well as the whole fits one.
_HARDLY_BLURRED = 0.05
_SOMEWHAT_BLURRED = 0.17
_FAR_WEAKER = 0.2


def split(text: str, knowledge: Knowledge, match: Callable[[str], Ranking]) -> list[str]:
    """Cuts wherever it could, then joins up again the pieces that are no request alone."""
    pieces = _Pieces(text, knowledge, match)
    spans = pieces.spans
    while len(spans) > 1 and (seam := pieces.next_seam()) is not None:
        spans[seam : seam + 2] = [(spans[seam][0], spans[seam + 1][1])]
    return [text[slice(*span)] for span in spans] if len(spans) > 1 else [text]


class _Pieces:
    def __init__(self, text: str, knowledge: Knowledge, match: Callable[[str], Ranking]) -> None:
        self.spans = _cut(text, knowledge.lexicon)
        self._text = text
        self._lexicon = knowledge.lexicon
        self._first_words = knowledge.first_words
        self._match = match

    def next_seam(self) -> int | None:
        """The index of a piece that belongs with the one after it."""
        for at, (left, right) in enumerate(pairwise(self.spans)):
            if self._announces(at):
                continue
            answer = self._matched(left).answer
            is_chance = all(
                starts(self._lexicon.asking, self._words(each)) for each in (left, right)
            )
            is_chance &= min(self._matched(each).confidence for each in (left, right)) < _LIKELY
            if answer and answer == self._matched(right).answer and not is_chance:
                return at
            if self._is_one_sentence(left, right) or self._is_one_request(at):
                return at
        for at in reversed(range(len(self.spans))):
            if not self._stands(self.spans[at]):
                seams = [seam for seam in (at - 1, at) if 0 <= seam < len(self.spans) - 1]
                return max(seams, key=lambda seam: (not self._announces(seam), self._gain(seam)))
        return None

    def _words(self, span: Span) -> str:
        return plain(self._text[slice(*span)])

    def _matched(self, span: Span) -> Ranking:
        return self._match(self._text[slice(*span)])

    def _is_one_sentence(self, left: Span, right: Span) -> bool:
        """By grammar: "between A and B", a lead-in such as "If I walk, how far is it?", or a
        statement that is added, such as "My car is electric"."""
        lexicon, words = self._lexicon, self._words(left)
        if holds(lexicon.pairing, words) and not starts(lexicon.opener, self._words(right)):
            return True
        gap = self._text[left[1] : right[0]].strip()
        if (
            not plain(gap)
            and starts(lexicon.determiner, self._words(right))
            and "?" not in self._text[slice(*right)]
        ):
            return True
        is_request = starts(lexicon.opener, words) or content_words(words.split()[0], lexicon)
        return gap == "," and (not is_request or holds(lexicon.leaning, words))

    def _is_one_request(self, seam: int) -> bool:
        """Two requests blur each other. A lead-in or an afterthought hardly does."""
        left, right = self.spans[seam : seam + 2]
        together, gain = self._matched((left[0], right[1])), self._gain(seam)
        for piece in (left, right):
            words, alone = self._words(piece), self._matched(piece)
            is_slight = len(words.split()) <= _MIN_CLAUSE_WORDS and alone.similarity < 1
            is_weak = alone.similarity <= together.similarity - _FAR_WEAKER
            if (is_slight or is_weak) and gain >= -_HARDLY_BLURRED:
                return True
            leans = (
                piece == right and holds(self._lexicon.leaning, words) and alone.confidence < _SURE
            )
            is_aside = alone.confidence < _EVEN and not starts(self._lexicon.asking, words)
            if (leans or is_aside) and together.confidence >= _SURE and gain >= -_SOMEWHAT_BLURRED:
                return True
        return False

    def _stands(self, span: Span) -> bool:
        lexicon, words, found = self._lexicon, self._words(span), self._matched(span)
        if ends(lexicon.dangling, words) and span[1] < len(self._text) and found.similarity < 1:
            return False
        if self._is_announced(span) and found.confidence >= _EVEN:
            return True
        first, *rest = words.split()
        if len(rest) + 1 >= _MIN_CLAUSE_WORDS:
            if found.confidence >= _SURE or self._is_announced(span):
                return True
            if holds(lexicon.leaning, words) or not content_words(words, lexicon):
                return found.confidence >= _EVEN
            if starts(lexicon.opener, words):
                return True
            # It begins as examples do, perhaps with an order such as "play" or "book".
            least = _POSSIBLE if content_words(first, lexicon) else _LIKELY
            if first in self._first_words and found.in_scope >= least:
                return True
        fits = found.similarity >= self._match(self._text).similarity - _FRAGMENT_SLACK
        return fits and found.confidence >= (_LIKELY if rest else _SURE)

    def _is_announced(self, span: Span) -> bool:
        """Whether "also" or its like marks it off from each of its neighbours."""
        seams = (at for at, pair in enumerate(pairwise(self.spans)) if span in pair)
        return all(map(self._announces, seams))

    def _announces(self, seam: int) -> bool:
        left, right = self.spans[seam : seam + 2]
        return holds(self._lexicon.adding, self._words((left[1], right[0])))

    def _gain(self, seam: int) -> float:
        left, right = self.spans[seam : seam + 2]
        apart = max(self._matched(left).similarity, self._matched(right).similarity)
        return self._matched((left[0], right[1])).similarity - apart


def _cut(text: str, lexicon: Lexicon) -> list[Span]:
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

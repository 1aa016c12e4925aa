"""One microphone's latest runs of voice, between pauses that a listener would notice."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise

from bus.events import VoiceActivity

Span = tuple[int, int]  # From and until, in milliseconds.

PAUSE_MS = 200  # A shorter silence may be the closure of a "t" or "p".
_SHORTEST_WORD_MS = 20
_MOST = 400  # Over a minute's worth, however short they are.


class Spurts:
    def __init__(self) -> None:
        self._spans: deque[Span] = deque(maxlen=_MOST)
        self._stretch: int | None = None

    def __iter__(self) -> Iterator[Span]:
        return iter(self._spans)

    def follow(self, event: VoiceActivity) -> None:
        """Speech that never pauses is parted where its stretches are."""
        is_new = event.stretch != self._stretch
        if is_new or (event.speaking and event.start_ms - self._spans[-1][1] >= PAUSE_MS):
            self._spans.append((event.start_ms, event.end_ms))
        else:
            self._spans[-1] = (self._spans[-1][0], event.end_ms)
        self._stretch = event.stretch


def nearest(spurts: Iterable[Span], start_ms: int, end_ms: int) -> Span:
    """The one that has the most of this time, or else lies closest to it."""
    return max(spurts, key=lambda span: min(span[1], end_ms) - max(span[0], start_ms))


def fitted(words: Iterable[Span], spurts: Sequence[Span]) -> Iterator[Span]:
    """The words of each spurt begin and end with it, as far as their order allows."""
    reached_ms = 0
    for (from_ms, until_ms), run in groupby(words, lambda word: nearest(spurts, *word)):
        edges_ms = [from_ms, *(start_ms for start_ms, _ in list(run)[1:]), until_ms]
        for start_ms, end_ms in pairwise(edges_ms):
            start_ms = max(start_ms, reached_ms)
            reached_ms = max(min(end_ms, until_ms), start_ms + _SHORTEST_WORD_MS)
            yield start_ms, reached_ms

"""Gives the voices of one microphone to the faces whose lips moved with them."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from itertools import groupby

from msgspec.structs import replace

from avatar.research.spurts import Spurts, nearest
from bus.events import Event, Lips, Transcript, VoiceActivity

_WAIT_MS = 30_000  # Events are held for longer than a stretch lasts, so that all of it is known.
_SLACK_MS = 300  # This and the next two are as the arbitrator has them.
_MOVING_SHARE, _MOVING_MS = 0.3, 900
_RIVAL_SHARE = (
    0.5  # If other lips moved for this much of the time that the winner's did, who knows?
)


def by_face(events: Iterable[Event]) -> Iterator[Event]:
    """A transcript in which the speaker changes becomes one for each part.

    A voice that has a speaker already, by its channel, keeps that one.
    """
    faces = _Faces()
    held: deque[Event] = deque()
    for event in events:
        faces.follow(event)
        held.append(event)
        while held[0].published_ms < event.published_ms - _WAIT_MS:
            yield from faces.attribute(held.popleft())
    for event in held:
        yield from faces.attribute(event)


class _Faces:
    def __init__(self) -> None:
        self._spurts = Spurts()
        self._reports: deque[Lips] = deque()

    def follow(self, event: Event) -> None:
        if isinstance(event, VoiceActivity) and not event.speaker:
            self._spurts.follow(event)
        elif isinstance(event, Lips):
            self._reports.append(event)
            while self._reports[0].end_ms < event.end_ms - 3 * _WAIT_MS:
                self._reports.popleft()

    def attribute(self, event: Event) -> Iterator[Event]:
        if isinstance(event, VoiceActivity) and not event.speaker:
            at_ms = event.start_ms if event.speaking else event.end_ms - 1
            yield replace(event, speaker=self._speaker(at_ms, at_ms + 1))
        elif isinstance(event, Transcript) and event.words and not event.speaker:
            yield from self._parts(event)
        else:
            yield event

    def _parts(self, heard: Transcript) -> Iterator[Transcript]:
        runs = groupby(heard.words, lambda word: self._speaker(word.start_ms, word.end_ms))
        parts = [(speaker, tuple(words)) for speaker, words in runs]
        if len(parts) == 1:
            yield replace(heard, speaker=parts[0][0])
            return
        for speaker, words in parts:
            yield replace(
                heard,
                speaker=speaker,
                words=words,
                text=" ".join(word.word for word in words),
                alternatives=(),
                start_ms=words[0].start_ms,
                end_ms=words[-1].end_ms,
            )

    def _speaker(self, from_ms: int, until_ms: int) -> str:
        """Of the whole spurt: lips are read too coarsely to tell of a single word."""
        start_ms, end_ms = nearest(self._spurts, from_ms, until_ms)
        moving_ms: Counter[int] = Counter()
        for lips in self._reports:
            ms = min(lips.end_ms, end_ms + _SLACK_MS) - max(lips.start_ms, start_ms - _SLACK_MS)
            if ms > 0:
                moving_ms.update({face.id: ms for face in lips.faces if face.lips == "moving"})
        (face, most_ms), (_, rival_ms), *_ = *moving_ms.most_common(2), (0, 0), (0, 0)
        is_enough = most_ms >= min(_MOVING_SHARE * (end_ms - start_ms), _MOVING_MS)
        return f"face {face}" if is_enough and rival_ms < _RIVAL_SHARE * most_ms else ""

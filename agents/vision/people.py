"""Follows faces from frame to frame, and works out who is the visitor."""

import itertools
import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

from agents.vision.crowd import Crowd
from agents.vision.evidence import ENOUGH
from agents.vision.head import Head
from agents.vision.lips import LipReader
from agents.vision.mouth import Mouth
from agents.vision.settings import VisionSettings

_FLICKER_MS = 1100  # A face that one search misses is still there.
_MAX_STEP_MS = 1000  # Of a longer gap between frames only this counts: nobody saw the rest.
_BLIND_MS = 1500  # With no look for this long, anyone may have taken the visitor's place.
_MAX_COVERED_MS = 30_000  # Others' talk or hands cannot keep a departed visitor for ever.
_TURNED_AWAY_MS = 15_000  # A visitor who stays, but looks elsewhere for so long, has finished.
_STANDING_M_PER_S = 0.3  # A slow stroll is twice this.
_DISTANCE_NOISE = 0.06  # As a share of the distance.
_STEP_BACK = 1.25  # The visitor may go this much farther than one must come to be engaged.
_WALKING_M_PER_S = 1.5
_SAME_PLACE_M = 0.15
_SAME_SIZE = 1.5  # The greatest ratio between one head's widths in two frames.
_LATELY_MS = 600  # A few syllables, or one swing of the head.
_NODDING_M = 0.05  # A vigorous nod moves the ears less than this.


@dataclass(frozen=True)
class Glimpse:
    head: Head
    mouth: Mouth
    alive: bool


@dataclass(eq=False)
class Person:
    id: int
    head: Head
    first_seen_ms: int
    seen_ms: int
    trail: deque[tuple[int, Head]] = field(default_factory=deque)
    lips: LipReader = field(default_factory=LipReader)
    alive: bool = False  # Until then the face is followed, but may be a picture.

    def see(self, glimpse: Glimpse, at_ms: int, memory_ms: int) -> None:
        head = glimpse.head
        self.alive |= glimpse.alive
        self.lips.see(at_ms, glimpse.mouth, math.hypot(head.turn.yaw_deg, head.turn.pitch_deg))
        if at_ms - self.seen_ms > _MAX_STEP_MS * 2:
            self.trail.clear()
        self.head, self.seen_ms = head, at_ms
        self.trail.append((at_ms, head))
        while len(self.trail) > 1 and at_ms - self.trail[1][0] >= memory_ms:
            self.trail.popleft()

    @property
    def stays_put(self) -> bool:
        """Whether the head, however it turns, has lately kept its place."""
        lately = (head for at_ms, head in self.trail if self.seen_ms - at_ms <= _LATELY_MS)
        return all(self.head.metres_to(head.centre) <= _NODDING_M for head in lately)

    def has_stood_looking(self, for_ms: int) -> bool:
        for at_ms, head in reversed(self.trail):
            if head.attention < ENOUGH or not self._is_near(head, for_ms):
                return False
            if self.seen_ms - at_ms >= for_ms:
                return True
        return False

    def _is_near(self, earlier: Head, over_ms: int) -> bool:
        reach_m = _STANDING_M_PER_S * over_ms / 1000
        nearer_m = abs(earlier.distance_m - self.head.distance_m)
        return self.head.metres_to(earlier.centre) <= reach_m and nearer_m <= max(
            reach_m, _DISTANCE_NOISE * self.head.distance_m
        )


class People:
    def __init__(self, settings: VisionSettings) -> None:
        self.visitor: Person | None = None
        self.since_ms = 0  # Since when the visitor's face has been followed, or been hidden.
        self._settings = settings
        self._people: list[Person] = []
        self._counts: list[tuple[int, int]] = []  # Times, and how many faces they showed.
        self._ids = itertools.count(1)
        self._now_ms = 0
        self._absent_ms = 0  # Since the last sign of the visitor.
        self._unseen_ms = 0  # Since the visitor's face was last in range.
        self._turned_away_ms = 0

    @property
    def hidden(self) -> bool:
        """The visitor may still be there, but the track of their face is broken for good."""
        return self.visitor is not None and self.visitor not in self._people

    @property
    def present(self) -> list[Person]:
        return [person for person in self._people if person.alive and self._is_recent(person)]

    @property
    def count(self) -> int:
        """The most faces lately seen at once. A visitor whose face is hidden still counts."""
        return max(int(self.visitor is not None), *(faces for _, faces in self._counts))

    @property
    def crowd(self) -> Crowd:
        others = tuple(person.head for person in self.present if person is not self.visitor)
        return Crowd(self.visitor.head if self.visitor else None, others)

    def observe(self, at_ms: int, glimpses: Sequence[Glimpse], *, sign_of_life: bool) -> None:
        """`sign_of_life` is speech, or a hand where the visitor stood."""
        step_ms = min(at_ms - self._now_ms, _MAX_STEP_MS)
        if at_ms - self._now_ms >= _BLIND_MS:
            self._people.clear()
        self._now_ms = at_ms
        self._counts = [seen for seen in self._counts if at_ms - seen[0] < _FLICKER_MS]
        self._match(glimpses)
        self._counts.append((at_ms, sum(person.seen_ms == at_ms for person in self.present)))
        if self.visitor is None:
            self._engage(self._nearest_looking(self._people))
        else:
            self._keep(self.visitor, step_ms, sign_of_life)
        self._people = [p for p in self._people if self._is_recent(p) or self._is_followed(p)]
        if self.visitor and self.hidden:
            self.since_ms = self.visitor.seen_ms

    def _is_recent(self, person: Person) -> bool:
        return self._now_ms - person.seen_ms < _FLICKER_MS

    def _is_followed(self, person: Person) -> bool:
        return person is self.visitor and self._unseen_ms < _FLICKER_MS

    def _match(self, glimpses: Sequence[Glimpse]) -> None:
        heads = [glimpse.head for glimpse in glimpses]
        pairs = sorted(
            (head.metres_to(person.head.centre), index, person.id, person)
            for index, head in enumerate(heads)
            for person in self._people
            if self._could_be(person, head)
        )
        owners: dict[int, Person] = {}
        for _, index, _, person in pairs:
            if index not in owners and all(person is not owner for owner in owners.values()):
                owners[index] = person
        for index, head in enumerate(heads):
            if index not in owners:
                owners[index] = Person(next(self._ids), head, self._now_ms, self._now_ms)
                self._people.append(owners[index])
            memory_ms = max(self._settings.engage_ms, _LATELY_MS)
            owners[index].see(glimpses[index], self._now_ms, memory_ms)

    def _could_be(self, person: Person, head: Head) -> bool:
        elapsed_s = min(self._now_ms - person.seen_ms, _FLICKER_MS) / 1000
        near = head.metres_to(person.head.centre) <= _SAME_PLACE_M + _WALKING_M_PER_S * elapsed_s
        return near and abs(math.log(head.width_px / person.head.width_px)) <= math.log(_SAME_SIZE)

    def _nearest_looking(self, people: Sequence[Person]) -> Person | None:
        looking = (
            person
            for person in people
            if person.alive
            and person.seen_ms == self._now_ms
            and person.head.distance_m <= self._settings.engage_distance_m
            and person.has_stood_looking(self._settings.engage_ms)
        )
        return min(looking, key=lambda person: person.head.distance_m, default=None)

    def _engage(self, person: Person | None) -> None:
        self.visitor = person
        self.since_ms = max(1, self._now_ms - self._settings.engage_ms) if person else 0
        self._absent_ms = self._unseen_ms = self._turned_away_ms = 0

    def _keep(self, visitor: Person, step_ms: int, sign_of_life: bool) -> None:
        since = [person for person in self._people if person.first_seen_ms > visitor.seen_ms]
        if successor := self._nearest_looking(self._people if self.hidden else since):
            self._engage(successor)
            return
        in_range = visitor.head.distance_m <= _STEP_BACK * self._settings.engage_distance_m
        seen = visitor.seen_ms == self._now_ms and in_range
        looking = seen and visitor.head.attention >= ENOUGH
        self._unseen_ms = 0 if seen else self._unseen_ms + step_ms
        self._absent_ms = 0 if seen or sign_of_life else self._absent_ms + step_ms
        self._turned_away_ms = 0 if looking or sign_of_life else self._turned_away_ms + step_ms
        leave_ms = self._settings.leave_ms
        if (
            self._absent_ms >= leave_ms
            or self._unseen_ms >= max(leave_ms, _MAX_COVERED_MS)
            or self._turned_away_ms >= max(leave_ms, _TURNED_AWAY_MS)
        ):
            self._engage(None)

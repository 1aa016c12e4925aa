"""Whose hand is it?"""

import math
from dataclasses import dataclass

from agents.vision.head import WIDTH_M, Head
from models.vision.hands import Skeleton

_PALM_M = 0.09
_REACH_M = 1.0  # From the head to the wrist, with some to spare.
_FACE_RADIUS_M = 0.07
_WRIST, _INDEX_TIP = 0, 8


@dataclass(frozen=True)
class Crowd:
    visitor: Head | None = None  # Where the engaged visitor was last seen.
    others: tuple[Head, ...] = ()
    still: tuple[Head, ...] = ()  # Faces that have shown no life.

    @property
    def foremost(self) -> Head | None:
        """The head near which a gesture is likeliest."""
        heads = self.others or self.still
        return self.visitor or max(heads, key=lambda head: head.width_px, default=None)

    @property
    def size(self) -> int:
        return len(self.others) + (self.visitor is not None)

    def is_bystanders(self, hand: Skeleton) -> bool:
        """Until someone is engaged, any hand may turn out to be the visitor's."""
        if self.visitor is None:
            return False
        apart_m = _apart_m(self.visitor, hand)
        return apart_m > _REACH_M or any(_apart_m(other, hand) < apart_m for other in self.others)

    def is_visitors(self, hand: Skeleton) -> bool:
        return self.visitor is not None and not self.is_bystanders(hand)

    def touches_face(self, hand: Skeleton) -> bool:
        head = self.foremost
        return head is not None and head.metres_to(hand.points[_INDEX_TIP, :2]) <= _FACE_RADIUS_M


def _apart_m(head: Head, hand: Skeleton) -> float:
    # A hand that looks too large or too small for a head is that much nearer or farther.
    # Hands differ in size, so this counts for half.
    hand_distance_m = head.distance_m * (head.width_px / WIDTH_M) / (hand.palm_px / _PALM_M)
    across_m = head.metres_to(hand.points[_WRIST, :2])
    return math.hypot(across_m, (hand_distance_m - head.distance_m) / 2)

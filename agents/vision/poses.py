"""What one frame says of a hand: how well its shape supports each pose.

Lengths are measured against the hand itself, so the rules hold for any size and for either hand.
A pose is supported as well as the weakest of its conditions.
"""

import math
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from agents.vision.evidence import SUREST, support
from agents.vision.holds import Sign
from models.vision.hands import Skeleton
from models.vision.region import Points

OPEN_PALM = Sign("open_palm")
_WRIST, _THUMB_BASE, _THUMB_TIP = 0, 2, 4
_KNUCKLES = _INDEX, _MIDDLE, _RING, _LITTLE = 5, 9, 13, 17
_JOINT, _TIP = 1, 3  # Counted from a finger's knuckle.


@dataclass(frozen=True)
class Hand:
    fingers: Points  # The middle of the fingers, which a wave moves most.
    palm_px: float
    poses: dict[Sign, float]
    waving_shape: float  # Open and raised, however blurred the fingers.


def read_hand(skeleton: Skeleton, *, at_face: bool = False) -> Hand:
    """A finger that is `at_face` scratches or hushes: it neither counts nor points."""
    shape = _Shape(skeleton)
    poses = {**_thumbs(shape), OPEN_PALM: _open_palm(shape)}
    if not at_face:
        poses |= _counts(shape) | _points(shape)
    sureness = SUREST * support(skeleton.score, no=0, yes=0.95)
    return Hand(
        fingers=skeleton.points[_INDEX:, :2].mean(axis=0),
        palm_px=skeleton.palm_px,
        poses={sign: sureness * fit for sign, fit in poses.items()},
        waving_shape=min(fmean(shape.stretched), support(shape.palm_rise, no=0.2, yes=0.6)),
    )


class _Shape:
    """Its conditions are supports, from 0 to 1."""

    def __init__(self, skeleton: Skeleton) -> None:
        self._skeleton = skeleton
        self._points = skeleton.points
        self.stretched = [self._stretch(knuckle) for knuckle in _KNUCKLES]
        self.folded = [1 - stretch for stretch in self.stretched]
        self.palm_rise = self.rise(_WRIST, _MIDDLE)

    def palms(self, start: int, end: int) -> float:
        return math.dist(self._points[start], self._points[end]) / self._skeleton.palm_px

    def direction(self, start: int, end: int) -> Points:
        return _unit(self._points[end] - self._points[start])

    def rise(self, start: int, end: int) -> float:
        """From -1, straight down, to 1."""
        return -float(self.direction(start, end)[1])

    @property
    def thumb_out(self) -> float:
        """Well clear of the palm, and not in a ring with the index finger."""
        return min(
            support(self.palms(_THUMB_TIP, _RING), no=0.8, yes=1.2),
            support(self.palms(_THUMB_TIP, _INDEX + _JOINT), no=0.35, yes=0.65),
            support(self.palms(_THUMB_TIP, _INDEX + _TIP), no=0.3, yes=0.6),
        )

    @property
    def thumb_beside(self) -> float:
        """Next to the fingers, as one more of them. Folded, it would hold the others down."""
        clear = support(self.palms(_THUMB_TIP, _RING), no=0.65, yes=1.0)
        return min(clear, support(self._thumb_outward_palms, no=0.15, yes=0.45))

    @property
    def thumb_across(self) -> float:
        """Laid over the palm, which is all that tells four fingers from an open hand."""
        # Counted fingers are spread. With the fingers together the thumb must lie further in.
        return support(self._thumb_outward_palms + 0.15 * (1 - self.spread), no=0.25, yes=-0.2)

    @property
    def spread(self) -> float:
        tips_apart = self.palms(_INDEX + _TIP, _LITTLE + _TIP) / self.palms(_INDEX, _LITTLE)
        return support(tips_apart, no=1.0, yes=1.4)

    @property
    def flat_on(self) -> float:
        return support(abs(self._right_palm_to_camera), no=0.3, yes=0.7)

    @property
    def shows_palm(self) -> float:
        """One hand's palm has the outline of the other's back, so this rests on which it is."""
        facing = self._right_palm_to_camera * (2 * self._skeleton.rightness - 1)
        return min(self.flat_on, support(facing, no=-0.8, yes=0))

    @property
    def _right_palm_to_camera(self) -> float:
        """From -1 to 1: how squarely the palm faces the camera, if this is a right hand."""
        normal = np.cross(self.direction(_WRIST, _INDEX), self.direction(_WRIST, _LITTLE))
        return -float(_unit(normal)[2])

    @property
    def _thumb_outward_palms(self) -> float:
        offset = self._points[_THUMB_TIP] - self._points[_INDEX]
        return float(offset @ self.direction(_LITTLE, _INDEX)) / self._skeleton.palm_px

    def _stretch(self, knuckle: int) -> float:
        # The model gives the skeleton twice, and the two err on different hands.
        def reach(points: Points) -> float:
            wrist = points[_WRIST]
            return math.dist(wrist, points[knuckle + _TIP]) / math.dist(wrist, points[knuckle])

        seen = support(reach(self._points), no=1.2, yes=1.7)
        return (seen + support(reach(self._skeleton.metric), no=1.15, yes=1.6)) / 2


def _thumbs(shape: _Shape) -> dict[Sign, float]:
    fist_on_its_side = min(*shape.folded, support(abs(shape.palm_rise), no=0.95, yes=0.65))
    offered = min(fist_on_its_side, shape.thumb_out)
    x, y, _ = shape.direction(_THUMB_BASE, _THUMB_TIP)
    slope_deg = math.degrees(math.atan2(-y, abs(x)))
    return {
        Sign("thumbs_up"): min(offered, support(slope_deg, no=30, yes=55)),
        Sign("thumbs_down"): min(offered, support(slope_deg, no=-25, yes=-50)),
    }


def _open_palm(shape: _Shape) -> float:
    raised = support(shape.palm_rise, no=0.4, yes=0.8)
    return min(*shape.stretched, 1 - shape.thumb_across, raised, shape.shows_palm)


def _counts(shape: _Shape) -> dict[Sign, float]:
    index, middle, ring, little = shape.stretched
    alone = min(index, 1 - middle, 1 - ring, 1 - little, _index_upright(shape))
    pair = min(index, middle, 1 - ring, 1 - little, support(shape.palm_rise, no=-0.4, yes=0.1))
    shown = min(shape.flat_on, support(shape.palm_rise, no=0.4, yes=0.8))
    least, *other_three = sorted(shape.stretched)
    fits = {
        1: min(alone, 1 - shape.thumb_out),
        2: max(min(pair, 1 - shape.thumb_beside), min(alone, shape.thumb_out)),
        3: max(min(pair, shape.thumb_beside), min(1 - least, *other_three, shown)),
        4: min(least, shape.thumb_across, shape.spread, shown),
    }
    return {Sign("count", count=count): fit for count, fit in fits.items()}


def _points(shape: _Shape) -> dict[Sign, float]:
    pointing = min(shape.stretched[0], *shape.folded[1:], 1 - _index_upright(shape))
    x, y, z = shape.direction(_INDEX, _INDEX + _TIP)
    # The camera faces the visitor, so its right is the visitor's left.
    shares = {
        Sign("point", "left"): x,
        Sign("point", "right"): -x,
        Sign("point", "down"): y,
        Sign("point", "forward"): -z,
    }
    best = max(shares.values())
    return {
        sign: min(pointing, support(share, no=0.2, yes=0.6), support(best - share, no=0.3, yes=0))
        for sign, share in shares.items()
    }


def _index_upright(shape: _Shape) -> float:
    return support(shape.rise(_INDEX, _INDEX + _TIP), no=0.6, yes=0.85)


def _unit(vector: Points) -> Points:
    return vector / math.hypot(*vector)

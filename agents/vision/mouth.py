"""What one frame says of a mouth: how it looks, and whether it can be seen at all.

The mesh draws closed lips on a mask too, so only the pixels can tell. Real lips meet in a dark
line that ends at their corners, are redder than what is around them, and lie in skin. Levels are
measured against the face's own skin, whatever its tone.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from agents.vision.evidence import support
from models.vision.hands import Skeleton
from models.vision.region import Picture, Points, Region, heading_rad, rotation

_RIGHT_EAR, _LEFT_EAR, _RIGHT_CORNER, _LEFT_CORNER = 234, 454, 61, 291
_UPPER_EDGE = [78, 191, 80, 81, 82, 13, 312, 311, 310, 415, 308]
_LOWER_EDGE = [78, 95, 88, 178, 87, 14, 317, 402, 318, 324, 308]
_UPPER_FACE = [9, 151, 108, 337, 6, 117, 346]  # Skin that a mask or a beard leaves bare.
_AROUND_LIPS = [164, 167, 393, 200, 201, 421]
_ON_LIPS = [73, 72, 11, 302, 303, 180, 85, 16, 315, 404]
_BESIDE_LIPS = [[216, 212, 214, 202], [436, 432, 434, 422]]
# Lengths are in widths of the head.
_LINE_SLACK = 0.03  # How far the line may lie from where the mesh has it.
_LIP = 0.035
_HAND_CLEARANCE = 0.22
_STEPS = 9
_RIGHT_EYE, _LEFT_EYE = 33, 263
_UNDER_NOSE = [2, 98, 327, 164, 97, 326]
_PATCH_SIDE = 0.7
_PATCH_BELOW = 0.02
_PATCH_PX = 32
_NOSE, _LIPS = np.s_[2:16, 3:29], np.s_[17:31, 3:29]


@dataclass(frozen=True)
class Mouth:
    patch: Points  # The nose and the mouth, upright and in grey.
    clarity: float  # 0 to 1: how surely speech would show.

    def change_from(self, earlier: "Mouth") -> tuple[float, float]:
        """How much the lips changed, and the nose, which shows what noise and turning do."""
        lips, nose = (_change(earlier.patch[part], self.patch[part]) for part in (_LIPS, _NOSE))
        return lips, nose


def read_mouth(picture: Picture, mesh: Points, hands: Sequence[Skeleton]) -> Mouth:
    head_px = math.dist(mesh[_RIGHT_EAR], mesh[_LEFT_EAR])
    centre = mesh[_UPPER_EDGE, :2].mean(axis=0)
    covered = any(_hand_to(centre, hand) < _HAND_CLEARANCE * head_px for hand in hands)
    clarity = 0 if covered else _clarity(picture, mesh[:, :2], head_px)
    return Mouth(_patch(picture, mesh[:, :2], head_px), clarity)


def _patch(picture: Picture, mesh: Points, head_px: float) -> Points:
    angle_rad = heading_rad(mesh[_RIGHT_EYE], mesh[_LEFT_EYE])
    x, y = mesh[_UNDER_NOSE].mean(axis=0) + rotation(angle_rad) @ (0, _PATCH_BELOW * head_px)
    region = Region(x, y, _PATCH_SIDE * head_px, angle_rad)
    grey = cv2.cvtColor(
        region.crop(picture, 3 * _PATCH_PX, cv2.BORDER_REPLICATE)[0], cv2.COLOR_RGB2GRAY
    )
    small = cv2.resize(grey, (_PATCH_PX, _PATCH_PX), interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.GaussianBlur(small, (0, 0), 1) / (small.mean() + 1e-3), float)


def _change(one: Points, other: Points) -> float:
    """What is left of the difference once light and the mesh's own trembling are taken out."""
    both = (one + other) / 2
    down, across = np.gradient(both)
    y, x = np.indices(both.shape)
    causes = [
        both,
        np.ones_like(both),
        x,
        y,
        across,
        down,
        x * across + y * down,
        y * across,
        x * down,
    ]
    basis, difference = np.reshape(causes, (len(causes), -1)).T, (one - other).ravel()
    return float(np.std(difference - basis @ np.linalg.lstsq(basis, difference, rcond=None)[0]))


def _hand_to(point: Points, hand: Skeleton) -> float:
    outline = cv2.convexHull(hand.points[:, :2].astype(np.float32))
    return -cv2.pointPolygonTest(outline, point.tolist(), measureDist=True)


def _clarity(picture: Picture, mesh: Points, head_px: float) -> float:
    across = mesh[_LEFT_CORNER] - mesh[_RIGHT_CORNER]
    down = np.array([-across[1], across[0]]) * head_px / np.linalg.norm(across)
    skin, around = (
        _quantile(_sample(picture, mesh[None, points])[0], 0.5) + 1
        for points in (_UPPER_FACE, _AROUND_LIPS)
    )
    middle = (mesh[_UPPER_EDGE] + mesh[_LOWER_EDGE]) / 2
    line = _quantile(_line_depths(picture, middle[1:-1], down), 0.35)
    beside = min(_quantile(_line_depths(picture, mesh[side], down), 0.5) for side in _BESIDE_LIPS)
    tint = np.ptp(np.log(around / skin))
    lips = _sample(picture, mesh[None, _ON_LIPS])[0] + 1
    blush = _quantile(np.log(lips[:, 0] / lips[:, 1]), 0.6) - np.log(around[0] / around[1])
    return min(
        support(head_px, no=30, yes=42),
        support(skin.mean(), no=20, yes=50),
        support((line - beside) / around.mean(), no=0.02, yes=0.09),
        support(around.mean() / skin.mean(), no=0.3, yes=0.6),
        support(blush, no=0, yes=0.07),
        support(tint, no=0.45, yes=0.25),
    )


def _quantile(values: Points, share: float) -> Any:
    """As NumPy's along the first axis, whose checks take most of the time for so few values."""
    ordered, place = np.sort(values, axis=0), share * (len(values) - 1)
    below = ordered[int(place)]
    return below + place % 1 * (ordered[math.ceil(place)] - below)


def _line_depths(picture: Picture, points: Points, down: Points) -> Points:
    """How much darker a thin, level line near each point is than both of its sides."""
    offsets = np.linspace(-_LINE_SLACK, _LINE_SLACK, _STEPS)[:, None, None]
    above, on, below = (
        _sample(picture, points + (offsets + side) * down).mean(axis=2) for side in (-_LIP, 0, _LIP)
    )
    depths: Points = (np.minimum(above, below) - on).max(axis=0).clip(0)
    return depths


def _sample(picture: Picture, grid: Points) -> Points:
    x, y = grid.astype(np.float32).transpose(2, 0, 1)
    return cv2.remap(picture, x, y, cv2.INTER_LINEAR).astype(float)

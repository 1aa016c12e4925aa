"""What one frame says of a mouth: its shape, and whether it can be seen at all.

The mesh draws closed lips on a mask too, so only the pixels can tell. Real lips meet in a dark
line that ends at their corners and has skin around it. Every level is measured against the face's
own skin, so the rules do not depend on its tone.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from agents.vision.evidence import support
from models.vision.hands import Skeleton
from models.vision.region import Picture, Points

_RIGHT_EAR, _LEFT_EAR, _RIGHT_CORNER, _LEFT_CORNER = 234, 454, 61, 291
_UPPER_EDGE = [78, 191, 80, 81, 82, 13, 312, 311, 310, 415, 308]
_LOWER_EDGE = [78, 95, 88, 178, 87, 14, 317, 402, 318, 324, 308]
_MIDDLE = slice(2, -2)
_UPPER_FACE = [9, 151, 108, 337, 6, 117, 346]  # Skin that a mask or a beard leaves bare.
_AROUND_LIPS = [164, 167, 393, 200, 201, 421]
_BESIDE_LIPS = [[216, 212, 214, 202], [436, 432, 434, 422]]
# Lengths are in widths of the head.
_LINE_SLACK = 0.03  # How far the line may lie from where the mesh has it.
_LIP = 0.035
_HAND_CLEARANCE = 0.22
_STEPS = 9


@dataclass(frozen=True)
class Mouth:
    gap: float  # In widths of the head.
    width: float
    clarity: float  # 0 to 1: how surely speech would show.


def read_mouth(picture: Picture, mesh: Points, hands: Sequence[Skeleton]) -> Mouth:
    head_px = math.dist(mesh[_RIGHT_EAR], mesh[_LEFT_EAR])
    gaps = np.linalg.norm(mesh[_UPPER_EDGE] - mesh[_LOWER_EDGE], axis=1)
    centre = mesh[_UPPER_EDGE, :2].mean(axis=0)
    covered = any(_hand_to(centre, hand) < _HAND_CLEARANCE * head_px for hand in hands)
    return Mouth(
        gap=float(gaps[_MIDDLE].mean()) / head_px,
        width=math.dist(mesh[_RIGHT_CORNER], mesh[_LEFT_CORNER]) / head_px,
        clarity=0 if covered else _clarity(picture, mesh[:, :2], head_px),
    )


def _hand_to(point: Points, hand: Skeleton) -> float:
    outline = cv2.convexHull(hand.points[:, :2].astype(np.float32))
    return -cv2.pointPolygonTest(outline, point.tolist(), measureDist=True)


def _clarity(picture: Picture, mesh: Points, head_px: float) -> float:
    across = mesh[_LEFT_CORNER] - mesh[_RIGHT_CORNER]
    down = np.array([-across[1], across[0]]) * head_px / np.linalg.norm(across)
    skin, around = (
        np.median(_sample(picture, mesh[None, points])[0], axis=0) + 1
        for points in (_UPPER_FACE, _AROUND_LIPS)
    )
    middle = (mesh[_UPPER_EDGE] + mesh[_LOWER_EDGE]) / 2
    line = np.percentile(_line_depths(picture, middle[1:-1], down), 25)
    beside = min(np.median(_line_depths(picture, mesh[side], down)) for side in _BESIDE_LIPS)
    tint = np.ptp(np.log(around / skin))
    return min(
        support(head_px, no=30, yes=42),
        support(skin.mean(), no=20, yes=50),
        support((line - beside) / around.mean(), no=0.03, yes=0.13),
        support(around.mean() / skin.mean(), no=0.35, yes=0.65),
        support(tint, no=0.45, yes=0.25),
    )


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

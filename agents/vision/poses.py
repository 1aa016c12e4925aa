"""What one frame says of a hand: how well its shape supports each pose."""

import math
from dataclasses import dataclass

import numpy as np

from agents.vision.evidence import support
from agents.vision.holds import Sign
from models.vision.hands import Skeleton
from models.vision.region import Points

OPEN_PALM = Sign("open_palm")


@dataclass(frozen=True)
class Hand:
    fingers: Points  # The middle of the fingers, which a wave moves most.
    palm_px: float
    poses: dict[Sign, float]
    waving_shape: float


def read_hand(skeleton: Skeleton) -> Hand:
    p = skeleton.points
    palm = math.dist(p[0], p[9])
    reach = [math.dist(p[b + 3], p[0]) / math.dist(p[b], p[0]) for b in (5, 9, 13, 17)]
    out = [support(r, no=1.1, yes=1.7) for r in reach]
    thumb = p[4] - p[2]
    up = -thumb[1] / np.linalg.norm(thumb)
    clear = support(math.dist(p[4], p[6]) / palm, no=0.35, yes=0.65)
    fist = 1 - max(out)
    flat = min(*out, support((p[0, 1] - p[9, 1]) / palm, no=0.4, yes=0.8))
    poses = {
        Sign("thumbs_up"): min(fist, clear, support(up, no=0.5, yes=0.85)),
        Sign("thumbs_down"): min(fist, clear, support(-up, no=0.5, yes=0.85)),
        OPEN_PALM: flat,
    }
    return Hand(p[5:, :2].mean(axis=0), palm, poses, flat)

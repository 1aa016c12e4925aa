"""Where a head is and how it is turned, from its mesh."""

import math
from dataclasses import dataclass

import numpy as np

from agents.vision.evidence import support
from models.vision.region import Points, heading_rad, rotation

_NOSE, _RIGHT_EAR, _LEFT_EAR = 1, 234, 454
WIDTH_M = 0.145  # From ear to ear, in an average adult.
# Where the tip of the nose lies from the middle of the ears, in widths of the head.
_NOSE_AHEAD = 0.75
_NOSE_BELOW = 0.1


@dataclass(frozen=True)
class Turn:
    """Seen from the camera: all are 0 for a face that looks straight at it."""

    yaw_deg: float  # To the visitor's right.
    pitch_deg: float  # Upward.
    roll_deg: float  # Toward the visitor's right shoulder.


@dataclass(frozen=True)
class Head:
    centre: Points
    width_px: float
    distance_m: float
    turn: Turn

    @property
    def attention(self) -> float:
        # A kiosk's screen lies above or below its camera, so pitch counts for less.
        return support(math.hypot(self.turn.yaw_deg, 0.7 * self.turn.pitch_deg), no=60, yes=10)

    def metres_to(self, point: Points) -> float:
        """Across the picture, at this head's distance."""
        return math.dist(self.centre, point) * WIDTH_M / self.width_px


def measure_head(mesh: Points, focal_px: float) -> Head:
    width_px = math.dist(mesh[_RIGHT_EAR], mesh[_LEFT_EAR])
    return Head(
        centre=(mesh[_RIGHT_EAR, :2] + mesh[_LEFT_EAR, :2]) / 2,
        width_px=width_px,
        distance_m=WIDTH_M * focal_px / width_px,
        turn=measure_turn(*mesh[[_NOSE, _RIGHT_EAR, _LEFT_EAR], :2]),
    )


def measure_turn(nose: Points, right_ear: Points, left_ear: Points) -> Turn:
    """The nose stands out from between the ears, so it shifts against them as the head turns."""
    roll_rad = heading_rad(right_ear, left_ear)
    across, down = (nose - (right_ear + left_ear) / 2) @ rotation(roll_rad)
    seen_width = math.dist(right_ear, left_ear)
    yaw_rad = math.atan2(-across, _NOSE_AHEAD * seen_width)
    width = math.hypot(seen_width, across / _NOSE_AHEAD)
    pitch_rad = np.arcsin(np.clip((_NOSE_BELOW - down / width) / _NOSE_AHEAD, -1, 1))
    return Turn(math.degrees(yaw_rad), math.degrees(pitch_rad), -math.degrees(roll_rad))

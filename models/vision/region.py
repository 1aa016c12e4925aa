"""A tilted square of a picture: what each model is shown."""

import math
from dataclasses import dataclass
from typing import Any, Self

import cv2
import numpy as np
from numpy.typing import NDArray

Picture = NDArray[Any]  # Height, width and RGB, in bytes.
Points = NDArray[np.float64]  # In pixels, with y downward, unless said otherwise.

cv2.setNumThreads(1)  # The crops are tiny, and the other cores belong to speech.


@dataclass(frozen=True)
class Region:
    x: float
    y: float
    side: float
    angle_rad: float = 0.0  # Clockwise.

    @classmethod
    def whole(cls, picture: Picture) -> Self:
        height, width = picture.shape[:2]
        return cls(width / 2, height / 2, max(width, height))

    def crop(self, picture: Picture, side_px: int, border: int) -> NDArray[np.float32]:
        """A batch of one picture, with values from 0 to 1."""
        origin = self.to_picture(np.zeros(2), side_px)
        matrix = np.column_stack([rotation(self.angle_rad) * self.side / side_px, origin])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        crop = cv2.warpAffine(picture, matrix, (side_px, side_px), flags=flags, borderMode=border)
        return np.multiply(crop[None], 1 / 255, dtype=np.float32)

    def coarse_crop(self, picture: Picture, side_px: int) -> NDArray[np.float32]:
        """Sampled in 32nds of a pixel, as MediaPipe does: `crop` shifts a detector's scores."""
        origin = self.to_picture(np.zeros(2), side_px)
        axes = rotation(self.angle_rad) * self.side / side_px
        steps = np.arange(side_px)
        x, y = (
            np.add.outer((down * steps + start).astype("f4"), (across * steps).astype("f4"))
            for (across, down), start in zip(axes, origin, strict=True)
        )
        whole, fraction = cv2.convertMaps(x, y, cv2.CV_16SC2)
        crop = cv2.remap(picture, whole, fraction, cv2.INTER_LINEAR)
        return np.multiply(crop[None], 1 / 255, dtype=np.float32)

    def to_picture(self, points: Points, side_px: int) -> Points:
        """Where points of the crop lie in the picture. A depth, if they have one, is scaled."""
        placed: Points = points.astype(float) * (self.side / side_px)
        from_centre = placed[..., :2] - self.side / 2
        placed[..., :2] = from_centre @ rotation(self.angle_rad).T + (self.x, self.y)
        return placed

    def shift_to(self, other: "Region") -> float:
        """As a share of this one's side."""
        return math.hypot(self.x - other.x, self.y - other.y) / self.side

    def is_on(self, other: "Region") -> bool:
        """Whether both are about the same thing."""
        return min(self.shift_to(other), other.shift_to(self)) < 0.25


def rotation(angle_rad: float) -> Points:
    cos, sin = math.cos(angle_rad), math.sin(angle_rad)
    return np.array([[cos, -sin], [sin, cos]])


def heading_rad(start: Points, end: Points) -> float:
    """Clockwise from the picture's right."""
    return math.atan2(end[1] - start[1], end[0] - start[0])

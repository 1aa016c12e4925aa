"""Finds palms, and fits a skeleton of 21 points to each hand."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from models.runtime import Runtime
from models.vision.detector import Detection, Detector
from models.vision.region import Picture, Points, Region, heading_rad, rotation
from models.vision.source import LANDMARKS

# The sizes, shifts and thresholds are those of MediaPipe's own graphs.
_SIDE_PX = 224
_MIN_SCORE = 0.5
_STEADY_POINTS = [0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18]  # All but the ends of the fingers.


@dataclass(frozen=True)
class Skeleton:
    """The wrist, then four points for each of thumb to little finger, from base to tip."""

    points: Points  # With a depth, which grows away from the camera.
    metric: Points  # The same in metres, about the hand's own centre.
    score: float  # How surely it is a hand.
    rightness: float  # How surely it is a right hand.
    region: Region  # Where to look for it in the next frame.

    @property
    def palm_px(self) -> float:
        """From the wrist to the middle knuckle."""
        return math.dist(self.points[0], self.points[9])


class HandModels:
    def __init__(self, runtime: Runtime) -> None:
        folder = runtime.store.path(LANDMARKS)
        detector = runtime.onnx(folder / "palm_detection_lite.onnx")
        self._detector = Detector(detector, [(24, 2), (12, 6)], _MIN_SCORE, black=0)
        self._skeleton = runtime.onnx(folder / "hand_landmark_lite.onnx")

    def search(self, picture: Picture, within: Region) -> list[Region]:
        return [_around_palm(palm) for palm in self._detector.detect(picture, within)]

    def fit(self, picture: Picture, region: Region) -> Skeleton | None:
        crop = region.crop(picture, _SIDE_PX, cv2.BORDER_REPLICATE)
        landmarks, score, rightness, metric = self._skeleton.run(None, {"image": crop})
        if score.item() < _MIN_SCORE:
            return None
        points = region.to_picture(landmarks.reshape(-1, 3), _SIDE_PX)
        metric = metric.reshape(-1, 3).astype(float)
        metric[:, :2] = metric[:, :2] @ rotation(region.angle_rad).T
        return Skeleton(points, metric, score.item(), rightness.item(), _around_hand(points))


def _around_palm(palm: Detection) -> Region:
    angle_rad = heading_rad(palm.key_points[0], palm.key_points[2]) + math.pi / 2
    x, y = palm.centre + rotation(angle_rad) @ (0, -0.5 * palm.size[1])
    return Region(x, y, 2.6 * palm.size.max(), angle_rad)


def _around_hand(points: Points) -> Region:
    knuckles = (points[5] + points[13]) / 4 + points[9] / 2
    angle_rad = heading_rad(points[0], knuckles) + math.pi / 2
    upright = points[_STEADY_POINTS, :2] @ rotation(angle_rad)
    size = np.ptp(upright, axis=0)
    x, y = rotation(angle_rad) @ (upright.min(axis=0) + size / 2 - (0, 0.1 * size[1]))
    return Region(x, y, 2 * size.max(), angle_rad)

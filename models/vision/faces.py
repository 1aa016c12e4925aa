"""Finds faces, and fits a mesh of 468 points to each."""

from dataclasses import dataclass

import cv2
import numpy as np

from models.runtime import Runtime
from models.vision.detector import Detector
from models.vision.region import Picture, Points, Region, heading_rad
from models.vision.source import LANDMARKS

# The sizes and thresholds are those of MediaPipe's own graphs.
_SIDE_PX = 192
_MARGIN = 1.5
_MIN_SCORE = 0.6
_RIGHT_EYE, _LEFT_EYE = 33, 263


@dataclass(frozen=True)
class FaceMesh:
    points: Points  # With a depth, which grows away from the camera.
    region: Region  # Where to look for it in the next frame.


class FaceModels:
    def __init__(self, runtime: Runtime, min_score: float = _MIN_SCORE) -> None:
        folder = runtime.store.path(LANDMARKS)
        detector = runtime.onnx(folder / "face_detection_full_range_sparse.onnx")
        self._detector = Detector(detector, [(48, 1)], min_score, black=-1)
        self._mesh = runtime.onnx(folder / "face_landmark.onnx")

    def search(self, picture: Picture, within: Region) -> list[Region]:
        return [
            Region(
                face.centre[0],
                face.centre[1],
                _MARGIN * face.size.max(),
                heading_rad(face.key_points[0], face.key_points[1]),
            )
            for face in self._detector.detect(picture, within)
        ]

    def fit(self, picture: Picture, region: Region) -> FaceMesh | None:
        crop = region.crop(picture, _SIDE_PX, cv2.BORDER_REPLICATE)
        landmarks, logit = self._mesh.run(None, {"image": crop})
        if logit.item() < 0:
            return None
        points = region.to_picture(landmarks.reshape(-1, 3), _SIDE_PX)
        low, high = points[:, :2].min(axis=0), points[:, :2].max(axis=0)
        x, y = (low + high) / 2
        angle_rad = heading_rad(points[_RIGHT_EYE], points[_LEFT_EYE])
        return FaceMesh(points, Region(x, y, _MARGIN * np.max(high - low), angle_rad))

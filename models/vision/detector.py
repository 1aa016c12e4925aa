"""The single-shot detector that finds both faces and palms."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from models.vision.region import Picture, Points, Region

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

_SIDE_PX = 192
_SAME_OVERLAP = 0.3  # Boxes whose intersection over union is greater are of one thing.


@dataclass(frozen=True)
class Detection:
    centre: Points
    size: Points
    key_points: Points


class Detector:
    def __init__(
        self,
        session: "InferenceSession",
        grids: Sequence[tuple[int, int]],
        min_score: float,
        black: float,
    ) -> None:
        """A grid is its cells a side and its anchors a cell. Input runs from `black` to 1."""
        self._session = session
        self._anchors = np.concatenate([_anchors(*grid) for grid in grids])
        self._min_logit = math.log(min_score / (1 - min_score))
        self._black = black

    def detect(self, picture: Picture, within: Region) -> Iterator[Detection]:
        """The surest comes first."""
        crop = within.coarse_crop(picture, _SIDE_PX)
        boxes, logits = self._session.run(None, {"image": crop * (1 - self._black) + self._black})
        logits = logits.ravel()
        found = np.flatnonzero(logits >= self._min_logit)
        found = found[np.argsort(-logits[found], kind="stable")]
        rows = boxes.reshape(len(logits), -1, 2)[found]  # Centre, size, then the key points.
        points = within.to_picture(rows + self._anchors[found, None], _SIDE_PX)
        points[:, 1] = rows[:, 1] * within.side / _SIDE_PX
        scores = 1 / (1 + np.exp(-logits[found]))
        while len(points):
            same = _overlap_with_first(points[:, 0], points[:, 1]) > _SAME_OVERLAP
            same[0] = True
            blend = np.average(points[same], axis=0, weights=scores[same])
            yield Detection(blend[0], blend[1], blend[2:])
            points, scores = points[~same], scores[~same]


def _anchors(cells: int, per_cell: int) -> Points:
    rows, columns = np.divmod(np.arange(cells * cells), cells)
    centres = (np.column_stack([columns, rows]) + 0.5) * _SIDE_PX / cells
    return np.repeat(centres, per_cell, axis=0)


def _overlap_with_first(centres: Points, sizes: Points) -> Points:
    low, high = centres - sizes / 2, centres + sizes / 2
    shared = (np.minimum(high, high[0]) - np.maximum(low, low[0])).clip(0).prod(axis=1)
    areas = sizes.prod(axis=1)
    return np.asarray(shared / (areas + areas[0] - shared))

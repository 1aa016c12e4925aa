"""Decodes a camera frame, and tells whether it shows anything new."""

from collections.abc import Sequence

import cv2
import numpy as np

from bus.events import Video
from models.vision.region import Picture, Region

_SIDE_PX = 640  # Every frame gets this longer side, so tracks survive a change of resolution.
_REDUCTIONS = {
    8: cv2.IMREAD_REDUCED_COLOR_8,
    4: cv2.IMREAD_REDUCED_COLOR_4,
    2: cv2.IMREAD_REDUCED_COLOR_2,
}
_CELL_PX = 16  # Of a thumbnail. It is smaller than a distant hand, and averages noise away.
_CHANGE_LEVELS = 16  # Of 255.


def decode(frame: Video) -> Picture | None:
    spare = max(frame.width, frame.height) / _SIDE_PX
    flag = next((flag for by, flag in _REDUCTIONS.items() if by <= spare), cv2.IMREAD_COLOR)
    jpeg = np.frombuffer(frame.jpeg, np.uint8)
    picture = cv2.imdecode(jpeg, flag | cv2.IMREAD_IGNORE_ORIENTATION) if jpeg.size else None
    if picture is None:
        return None
    height, width = picture.shape[:2]
    if (scale := _SIDE_PX / max(width, height)) != 1:
        picture = cv2.resize(picture, (round(width * scale) or 1, round(height * scale) or 1))
    return cv2.cvtColor(picture, cv2.COLOR_BGR2RGB)


def thumbnail(picture: Picture) -> Picture:
    rows, columns = (max(side // _CELL_PX, 1) for side in picture.shape[:2])
    # Averaging is quick only at a whole ratio, so the picture is first sampled to one.
    sampled = cv2.resize(picture, (4 * columns, 4 * rows))
    return cv2.resize(sampled, (columns, rows), interpolation=cv2.INTER_AREA)


def differ(one_thumbnail: Picture, other: Picture, ignoring: Sequence[Region]) -> bool:
    if one_thumbnail.shape != other.shape:
        return True
    change = cv2.absdiff(one_thumbnail, other)
    for region in ignoring:
        centre = int(region.x / _CELL_PX), int(region.y / _CELL_PX)
        cv2.circle(change, centre, int(region.side / 2 / _CELL_PX), (0, 0, 0), cv2.FILLED)
    return bool(change.max() > _CHANGE_LEVELS)

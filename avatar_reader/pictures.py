"""What OpenCV alone can tell of a frame, in a few milliseconds."""

import cv2
import numpy as np
from cv2.typing import MatLike

from avatar.api import Video

_PAPER_LEVEL = 0.75  # Of the brightest in the picture, so that a dim room does as well.
_PAPER_SATURATION = 60  # Of 255.
_LEAST_PAPER = 0.15  # Of the picture.
_PAPER_UNEVENNESS = 14  # Of 255.
_PRINT_LINE = np.ones((9, 9), np.uint8)  # Taller than a line of print, at a quarter of the size.
_INK_CONTRAST = 20  # Of 255, against its surroundings.
_INK_SHARE = (0.015, 0.5)  # Of the paper. A bare wall has less, and a patterned one more.


def decode(frame: Video, flags: int = cv2.IMREAD_COLOR) -> MatLike:
    picture = cv2.imdecode(np.frombuffer(frame.jpeg, np.uint8), flags)
    if picture is None:
        raise ValueError("the frame is not a picture")
    return picture


def read_codes(picture: MatLike) -> tuple[str, ...]:
    _, codes, *_ = cv2.QRCodeDetectorAruco().detectAndDecodeMulti(picture)
    return tuple(filter(None, codes))


def shows_print(frame: Video) -> bool:
    """Whether a large pale surface has fine dark marks on it, legible or not."""
    small = decode(frame, cv2.IMREAD_REDUCED_COLOR_4)
    _, saturation, level = cv2.split(cv2.cvtColor(small, cv2.COLOR_BGR2HSV))
    without_ink = cv2.morphologyEx(level, cv2.MORPH_CLOSE, _PRINT_LINE)
    paper = (without_ink >= _PAPER_LEVEL * level.max()) & (saturation <= _PAPER_SATURATION)
    # With its print wiped, paper is even. Furniture and window frames leave edges behind.
    paper &= cv2.morphologyEx(without_ink, cv2.MORPH_GRADIENT, _PRINT_LINE) <= _PAPER_UNEVENNESS
    if paper.mean() < _LEAST_PAPER:
        return False
    ink = cv2.subtract(without_ink, level)[paper] >= _INK_CONTRAST
    return bool(_INK_SHARE[0] <= ink.mean() <= _INK_SHARE[1])

"""RapidOCR, on the engine's device: a picture in, lines in reading order out."""

import math
import re
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, median
from typing import Any

import numpy as np
from cv2.typing import MatLike

from avatar.api import InputError, Setup
from avatar_reader.events import UNREADABLE

_MODELS = {"Det": "PP-OCRv6_det_small.onnx", "Rec": "PP-OCRv6_rec_small.onnx"}
# Near the smallest print that it can read, it drops digits and is sure of the rest.
_LEAST_LINE_PX = 22  # Letters of about 13 px, with the margin that it draws round them.
_LEAST_SCORE = 0.9


@dataclass(frozen=True)
class Reading:
    text: str = ""
    confidence: float = 0.0


@dataclass(frozen=True)
class _Piece:
    text: str
    across: float  # On the page, however that is tilted.
    down: float
    height: float


class Ocr:
    def __init__(self, setup: Setup, threads: int) -> None:
        try:
            import rapidocr
            from omegaconf import OmegaConf
        except ImportError as error:
            raise InputError(
                "The reader is an optional extra. Install avatar-engine[reader], "
                "or in a checkout run `scripts/environment reader`."
            ) from error
        # With no least score, a line that it cannot read is marked instead of left out.
        params = {"use_cls": False, "log_level": "critical", "text_score": 0.0}
        self._ocr = rapidocr.RapidOCR(params={f"Global.{k}": v for k, v in params.items()})
        # Given sessions, it neither chooses a device nor downloads anything.
        config = OmegaConf.create(dict(self._ocr.cfg), flags={"allow_objects": True})
        for part, file in _MODELS.items():
            path = Path(rapidocr.__file__).with_name("models") / file
            config[part].session = setup.onnx(path, threads=threads, keep_memory=False)
        config.Rec.rec_batch_num = 1  # A batch is padded to its longest line.
        config.Det.limit_side_len = 320  # It would enlarge any picture under 736 px.
        self._ocr.cfg = config

    def count_lines(self, picture: MatLike) -> int:
        """Finds print without reading it."""
        boxes = getattr(self._ocr(picture, use_rec=False), "boxes", None)
        return 0 if boxes is None else len(boxes)

    def read(self, picture: MatLike, scale: float = 1.0) -> Reading:
        """`scale` is how much the picture has been enlarged."""
        # It keeps the arguments of the last call, and its result's type depends on what it found.
        found: Any = self._ocr(picture, use_rec=True)
        if not getattr(found, "txts", None):
            return Reading()
        corners = np.asarray(found.boxes, float) / scale  # Clockwise, from the top left.
        tilt = median(math.atan2(y, x) for x, y in corners[:, 1] - corners[:, 0])
        cos, sin = math.cos(tilt), math.sin(tilt)
        pieces, scores = [], []
        for text, score, box in zip(found.txts, found.scores, corners, strict=True):
            (x, y), height = box.mean(axis=0), math.dist(box[0], box[3])
            is_sure = score >= _LEAST_SCORE and height >= _LEAST_LINE_PX
            text = text if is_sure else re.sub(r"\d", UNREADABLE, text)
            pieces.append(_Piece(text, x * cos + y * sin, y * cos - x * sin, height))
            scores.append(score if is_sure else 0.0)
        return Reading("\n".join(_lines(pieces)), fmean(scores))


def _lines(pieces: list[_Piece]) -> list[str]:
    """A label and its value in a table are found apart, but stand on one line."""
    rows: list[list[_Piece]] = []
    for piece in sorted(pieces, key=lambda piece: piece.down):
        if rows and piece.down - rows[-1][0].down < min(piece.height, rows[-1][0].height) / 2:
            rows[-1].append(piece)
        else:
            rows.append([piece])
    return [" ".join(p.text for p in sorted(row, key=lambda p: p.across)) for row in rows]

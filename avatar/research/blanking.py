"""Takes the faces out of a recording's pictures.

No detector finds every face, so there are two defences. Whatever may be a head is covered, also
for a while before and after it was seen. All else is made too coarse to show a small face or print.
"""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from msgspec.structs import replace

from agents.vision.frames import decode
from bus.events import Video
from models.runtime import Runtime
from models.vision.faces import FaceModels
from models.vision.region import Picture, Region

_CELLS = 80  # Along the longer side. A face too small for the close views has 3, and an arm shows.
_MIN_SCORE = 0.4  # Below the agent's: a covered lamp costs nothing.
_HOLD_MS = 1000
_HOLD_FRAMES = 120  # Bounds the memory, should the frames' times stand still.
_SURVEY_MS = 500
_HEAD = 0.75  # Half the cover's side, in sides of a face's region. It takes in hair and ears.
_MOST_FOLLOWED = 12
_GREY = (128, 128, 128)
_LONGEST_SIDE_PX = 4096


@dataclass(frozen=True)
class _Seen:
    frame: Video
    coarse: Picture
    faces: list[Region]  # In cells.


class Blanker:
    def __init__(self, runtime: Runtime) -> None:
        self._models = FaceModels(runtime, _MIN_SCORE)

    def blank(self, frames: Iterable[Video]) -> Iterator[Video]:
        """A frame that is not a picture is left out, since nobody can say what it holds."""
        past: deque[_Seen] = deque(maxlen=_HOLD_FRAMES)
        ahead: deque[_Seen] = deque()
        for seen in self._look(frames):
            ahead.append(seen)
            while len(ahead) > _HOLD_FRAMES or not _is_near(ahead[0], seen):
                past.append(ahead.popleft())
                yield self._covered(past[-1], [*past, *ahead])
        while ahead:
            past.append(ahead.popleft())
            yield self._covered(past[-1], [*past, *ahead])

    def _look(self, frames: Iterable[Video]) -> Iterator[_Seen]:
        faces: list[Region] = []
        surveyed_ms = -math.inf
        for frame in frames:
            if (picture := decode(frame)) is None:
                continue
            views = [Region.whole(picture)]
            if abs(frame.start_ms - surveyed_ms) >= _SURVEY_MS:
                views, surveyed_ms = [*views, *_other_views(picture)], frame.start_ms
            found = [face for view in views for face in self._models.search(picture, view)]
            for last in faces[:_MOST_FOLLOWED]:  # The mesh follows a head that turns away.
                if not any(map(last.is_on, found)) and (mesh := self._models.fit(picture, last)):
                    found.append(mesh.region)
            faces = found
            scale = _CELLS / max(picture.shape[:2])
            size = [max(1, round(side * scale)) for side in picture.shape[1::-1]]
            yield _Seen(
                replace(frame, jpeg=b""),
                cv2.resize(picture, size, interpolation=cv2.INTER_AREA),
                [Region(face.x * scale, face.y * scale, face.side * scale) for face in found],
            )

    def _covered(self, seen: _Seen, around: list[_Seen]) -> Video:
        coarse = seen.coarse.copy()
        for face in (face for other in around if _is_near(other, seen) for face in other.faces):
            reach = _HEAD * face.side
            low = math.floor(face.x - reach), math.floor(face.y - reach)
            high = math.ceil(face.x + reach), math.ceil(face.y + reach)
            cv2.rectangle(coarse, low, high, _GREY, cv2.FILLED)
        frame = _enlarged(seen.frame, coarse)
        # A face that only the coarse picture reveals must not get through either.
        picture = decode(frame)
        if picture is None or self._models.search(picture, Region.whole(picture)):
            return _enlarged(seen.frame, np.full_like(coarse, _GREY))
        return frame


def _is_near(one: _Seen, other: _Seen) -> bool:
    return abs(one.frame.start_ms - other.frame.start_ms) <= _HOLD_MS


def _other_views(picture: Picture) -> Iterator[Region]:
    """The detector misses faces that are small, very large or not upright."""
    whole = Region.whole(picture)
    yield Region(whole.x, whole.y, 2 * whole.side)
    for quarters in (1, 2, 3):
        yield Region(whole.x, whole.y, whole.side, quarters * math.pi / 2)
    side = 0.4 * whole.side
    rows, columns = (
        np.linspace(side / 2, length - side / 2, math.ceil(length / (0.85 * side)))
        for length in picture.shape[:2]
    )
    yield from (Region(x, y, side) for y in rows for x in columns)


def _enlarged(frame: Video, coarse: Picture) -> Video:
    """Encoded afresh, so that no thumbnail or tag of the camera's comes along."""
    size = [min(max(side, 1), _LONGEST_SIDE_PX) for side in (frame.width, frame.height)]
    picture = cv2.resize(cv2.cvtColor(coarse, cv2.COLOR_RGB2BGR), size)
    jpeg = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 70])[1]
    return replace(frame, jpeg=jpeg.tobytes(), width=size[0], height=size[1])

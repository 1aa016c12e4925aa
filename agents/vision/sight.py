"""Turns a frame into faces and hands, running as few models as it can. This is the job."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TypeVar

import cv2
import numpy as np

from bus.events import Video
from models.runtime import Runtime
from models.vision.faces import FaceMesh, FaceModels
from models.vision.hands import HandModels, Skeleton
from models.vision.region import Picture, Region

MAX_FACES = 4
MAX_HANDS = 2
_WORKING_SIDE_PX = 640  # A larger frame is decoded at a half, a quarter or an eighth of its size.
_REDUCTIONS = {
    8: cv2.IMREAD_REDUCED_COLOR_8,
    4: cv2.IMREAD_REDUCED_COLOR_4,
    2: cv2.IMREAD_REDUCED_COLOR_2,
}

_Found = TypeVar("_Found", FaceMesh, Skeleton)


class BrokenFrame(Exception):
    pass


@dataclass(frozen=True)
class Scene:
    at_ms: int = 0
    width: int = 0
    height: int = 0
    faces: tuple[FaceMesh, ...] = ()
    hands: tuple[Skeleton, ...] = ()
    searched_ms: int = field(default=-1000)


class Sight:
    """Shared by all sessions: what it must remember travels in the scene."""

    def __init__(self, runtime: Runtime) -> None:
        self._faces = FaceModels(runtime)
        self._hands = HandModels(runtime)

    def look(self, frame: Video, last: Scene) -> Scene:
        picture = decode(frame)
        height, width = picture.shape[:2]
        faces = _fit(self._faces.fit, picture, [], [f.region for f in last.faces], MAX_FACES)
        hands = _fit(self._hands.fit, picture, [], [h.region for h in last.hands], MAX_HANDS)
        searched_ms = last.searched_ms
        if frame.start_ms - searched_ms >= 300:
            searched_ms, whole = frame.start_ms, Region.whole(picture)
            faces = _fit(
                self._faces.fit, picture, faces, self._faces.search(picture, whole), MAX_FACES
            )
            hands = _fit(
                self._hands.fit, picture, hands, self._hands.search(picture, whole), MAX_HANDS
            )
        return Scene(frame.start_ms, width, height, tuple(faces), tuple(hands), searched_ms)


def decode(frame: Video) -> Picture:
    spare = max(frame.width, frame.height) / _WORKING_SIDE_PX
    flag = next((flag for by, flag in _REDUCTIONS.items() if by <= spare), cv2.IMREAD_COLOR)
    jpeg = np.frombuffer(frame.jpeg, np.uint8)
    picture = cv2.imdecode(jpeg, flag | cv2.IMREAD_IGNORE_ORIENTATION) if jpeg.size else None
    if picture is None:
        raise BrokenFrame
    return cv2.cvtColor(picture, cv2.COLOR_BGR2RGB)


def _fit(
    fit: Callable[[Picture, Region], _Found | None],
    picture: Picture,
    known: list[_Found],
    regions: Iterable[Region],
    limit: int,
) -> list[_Found]:
    found = list(known)
    for region in regions:
        if len(found) < limit and not any(region.is_on(other.region) for other in found):
            new = fit(picture, region)
            if new and not any(new.region.is_on(other.region) for other in found):
                found.append(new)
    return found

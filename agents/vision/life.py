"""Tells a person from a face on a poster or a screen.

A face is compared with an earlier picture of it. It stirs if it has moved against its background,
or if its eyes or mouth have changed while the rest has not. Noise, light and a shaking camera do
neither, and a slide that changes does it once at most.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from models.vision.faces import FaceMesh
from models.vision.region import Picture, Points, Region

_SCENERY_MS = 3000  # A face that has not stirred for so long is looked at only in surveys.
_AGAIN_MS = 1500  # Two stirs this close together are life.
_TRUSTED_MS = 20_000  # After a sign of life, none is looked for.
_ALIVE_MS = 180_000
_LOST_MS = 1100
_SAME_SIZE = 1.35
_MOVED_PX = 0.25
_MIN_CORNERS = 8  # A background with fewer is blank, and cannot show that the camera moved.
_MIN_CORNER_STRENGTH = 6e-4
_STEADY_POINTS = [33, 133, 362, 263, 70, 105, 107, 336, 334, 300, 168, 4, 98, 327, 2, 61, 291]
_FEATURES = [159, 386, 13, 14, 61, 291]  # The eyes and the mouth.
_BLACK = 24  # Added to every level, so that noise in the dark is not detail.
_WINDOW = (15, 15)
_PATCH_PX = 64
_FEATURE_PX = 7
_ALIKE = 0.7  # The least correlation between two pictures of one face.
_CHANGED = 0.4  # As a share of the face's contrast.
_STANDS_OUT = 1.5


class Backdrop:
    """A frame without its lighting. Nothing is computed until a face needs it."""

    def __init__(self, picture: Picture) -> None:
        self._picture = picture

    @cached_property
    def detail(self) -> Picture:
        grey = cv2.cvtColor(self._picture, cv2.COLOR_RGB2GRAY).astype(np.float32) + _BLACK
        ratio = cv2.GaussianBlur(grey, (5, 5), 1) / cv2.blur(grey, _WINDOW)
        return (200 * ratio - 72).clip(0, 255).astype(np.uint8)

    @cached_property
    def corners(self) -> Points:
        strength = cv2.cornerMinEigenVal(self.detail, 7)
        strong = (strength > _MIN_CORNER_STRENGTH).astype(np.uint8)
        found = cv2.goodFeaturesToTrack(self.detail, 120, 0.001, 16, mask=strong, blockSize=7)
        return np.empty((0, 2)) if found is None else found[:, 0].astype(float)


@dataclass(frozen=True)
class Life:
    region: Region
    seen_ms: int
    doubted_ms: int  # When it was first seen, or last stirred.
    before: tuple[Backdrop, FaceMesh] | None = None
    stirred_ms: int | None = None
    shown_ms: int | None = None  # The last sign of life.

    @property
    def is_alive(self) -> bool:
        return self.shown_ms is not None and self.seen_ms - self.shown_ms < _ALIVE_MS

    @property
    def is_scenery(self) -> bool:
        return not self.is_alive and self.seen_ms - self.doubted_ms >= _SCENERY_MS

    def after(self, backdrop: Backdrop, face: FaceMesh, at_ms: int) -> "Life":
        life = replace(self, region=face.region, seen_ms=at_ms)
        if self.shown_ms is not None and at_ms - self.shown_ms < _TRUSTED_MS:
            return replace(life, before=None)
        stirred = _stirred(*self.before, backdrop, face) if self.before else None
        if stirred is False:
            return life
        life = replace(life, before=(backdrop, face))
        if stirred is None:
            return life
        last_ms = self.stirred_ms
        if last_ms is not None and (at_ms - last_ms <= _AGAIN_MS or last_ms == self.seen_ms):
            life = replace(life, shown_ms=at_ms)
        return replace(life, stirred_ms=at_ms, doubted_ms=at_ms)


def follow_lives(
    picture: Picture, at_ms: int, faces: Sequence[FaceMesh], lives: Sequence[Life]
) -> list[Life]:
    """One for each face, in order, and then those of faces that may be back."""
    backdrop, spare, followed = Backdrop(picture), list(lives), []
    for face in faces:
        near = [life for life in spare if _could_be(life.region, face.region)]
        new = Life(face.region, at_ms, at_ms)
        life = min(near, key=lambda life: life.region.shift_to(face.region), default=new)
        spare = [other for other in spare if other is not life]
        followed.append(life.after(backdrop, face, at_ms))
    return followed + [life for life in spare if at_ms - life.seen_ms <= _LOST_MS]


def _could_be(one: Region, other: Region) -> bool:
    return one.shift_to(other) < 0.5 and 1 / _SAME_SIZE < one.side / other.side < _SAME_SIZE


def _stirred(then: Backdrop, was: FaceMesh, now: Backdrop, face: FaceMesh) -> bool | None:
    """None if the two cannot be compared: it is another face, or something is in the way."""
    if then.detail.shape != now.detail.shape:
        return None
    start = was.points[_STEADY_POINTS, :2]
    guess = np.median(face.points[_STEADY_POINTS, :2] - start, axis=0)
    end = _flow(then, now, start, guess, levels=1)
    motion = _motion(start, end, within_px=max(0.5, was.region.side / 150))
    if motion is None:
        return None
    old = _patch(then.detail, was.region)
    size = then.detail.shape[1], then.detail.shape[0]
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    new = _patch(cv2.warpAffine(now.detail, motion, size, flags=flags), was.region)
    outline, features = _zones(was)
    old, new = ((p - p[outline].mean()) / (p[outline].std() + 1e-3) for p in (old, new))
    if (old * new)[outline].mean() < _ALIKE:
        return None
    change = np.sqrt(cv2.blur((new - old) ** 2, (5, 5)).clip(0))
    if change[features].max() > max(_CHANGED, _STANDS_OUT * change[outline & ~features].max()):
        return True
    centre = start.mean(axis=0)
    return _moved_alone(then, now, was.region, centre, motion @ (*centre, 1) - centre)


def _moved_alone(then: Backdrop, now: Backdrop, face: Region, at: Points, shift: Points) -> bool:
    moved_px = float(np.linalg.norm(shift))
    if moved_px < max(_MOVED_PX, face.side / 800):
        return False
    x, y = ((then.corners - (face.x, face.y)) / face.side).T
    on_body = (y > -0.7) & (abs(x) < np.where(y > 0.3, 1.2, 0.6))
    start = then.corners[~on_body]
    if len(start) < _MIN_CORNERS:
        return True
    end = _flow(then, now, start, np.zeros(2), levels=3)
    found = [_is_found(then, now, *pair) for pair in zip(start, end, strict=True)]
    start, end = start[found], end[found]
    if len(start) < _MIN_CORNERS:
        return True
    camera = _motion(start, end, within_px=2 * _MOVED_PX)
    if camera is not None and np.linalg.norm(camera @ (*at, 1) - at - shift) > 0.7 * moved_px:
        return True
    # Most corners may be on the person's clothes, or on someone else.
    stayed = np.linalg.norm(end - start, axis=1) < min(_MOVED_PX, moved_px / 4)
    return bool(stayed.sum() >= max(_MIN_CORNERS, len(start) / 4))


def _is_found(then: Backdrop, now: Backdrop, start: Points, end: Points) -> bool:
    """Noise has corners too, but not the same ones twice."""
    old = cv2.getRectSubPix(then.detail, _WINDOW, start.tolist())
    new = cv2.getRectSubPix(now.detail, _WINDOW, end.tolist())
    return bool(cv2.matchTemplate(old, new, cv2.TM_CCOEFF_NORMED).item() >= _ALIKE)


def _flow(then: Backdrop, now: Backdrop, start: Points, guess: Points, levels: int) -> Points:
    end, _, _ = cv2.calcOpticalFlowPyrLK(
        then.detail,
        now.detail,
        start.astype(np.float32),
        (start + guess).astype(np.float32),
        winSize=_WINDOW,
        maxLevel=levels,
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
    )
    return np.asarray(end, float)


def _motion(start: Points, end: Points, within_px: float) -> Points | None:
    """The shift, turn and scale that most of the points share."""
    matrix, agree = cv2.estimateAffinePartial2D(start, end, ransacReprojThreshold=within_px)
    return np.asarray(matrix, float) if matrix is not None and agree.mean() > 0.5 else None


def _patch(detail: Picture, region: Region) -> Points:
    upright = replace(region, angle_rad=0)
    large = upright.crop(detail, 3 * _PATCH_PX, cv2.BORDER_REPLICATE)[0]
    small = cv2.resize(large, (_PATCH_PX, _PATCH_PX), interpolation=cv2.INTER_AREA)
    return np.asarray(small, float)


def _zones(face: FaceMesh) -> tuple[Picture, Picture]:
    """Masks of a patch: the whole face, and its eyes and mouth."""
    region = face.region
    shares = (face.points[:, :2] - (region.x, region.y)) / region.side + 0.5
    points = (shares * _PATCH_PX).astype(np.int32)
    outline, features = np.zeros((2, _PATCH_PX, _PATCH_PX), np.uint8)
    cv2.fillConvexPoly(outline, cv2.convexHull(points), (1,))
    for point in points[_FEATURES].tolist():
        cv2.circle(features, point, _FEATURE_PX, (1,), cv2.FILLED)
    return outline > 0, (features & outline) > 0

"""Turns a frame into faces and hands, running as few models as it can. This is the job.

One face and one hand lead, and are fitted in every frame. The others are fitted, and new ones
searched for, in a survey a few times a second. A picture that stays the same is rarely searched.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from agents.vision.crowd import Crowd
from agents.vision.frames import decode, differ, thumbnail
from bus.events import Video
from models.runtime import Runtime
from models.vision.faces import FaceMesh, FaceModels
from models.vision.hands import HandModels, Skeleton
from models.vision.region import Picture, Region

MAX_FACES = 4
_MAX_HANDS = 2
_MAX_CANDIDATES = 6  # Of one search. It bounds the cost of a crowd.
# The time between surveys. Each is a little under a whole number of frames.
_SEEKING_FACE_MS = 380
_SEEKING_HAND_MS = 280
_FOLLOWING_MS = 480  # While one is already in view.
_UNCHANGED_MS = 2000
_HAND_VIEWS = 3
_BODY_HEADS = 8  # The side of a square that holds a person's raised hands, in widths of the head.

_Found = TypeVar("_Found", FaceMesh, Skeleton)


@dataclass(frozen=True)
class _Search:
    at_ms: int = -_UNCHANGED_MS
    thumbnail: Picture | None = None  # Of the picture when it last changed.
    number: int = 0
    repeats: int = 0  # How many searches that picture has had.

    def following(self, at_ms: int, small: Picture, views: int) -> "_Search | None":
        """None if this picture has been searched in every view, and not long ago."""
        if self.thumbnail is None or differ(self.thumbnail, small):
            return _Search(at_ms, small, self.number + 1, repeats=1)
        if self.repeats < views or at_ms - self.at_ms >= _UNCHANGED_MS:
            return _Search(at_ms, self.thumbnail, self.number + 1, self.repeats + 1)
        return None


@dataclass(frozen=True)
class _Tracks:
    regions: tuple[Region, ...] = ()  # The lead is first.
    surveyed_ms: int = -_UNCHANGED_MS
    search: _Search = _Search()

    def is_due(self, at_ms: int, seeking_ms: int) -> bool:
        return at_ms - self.surveyed_ms >= (_FOLLOWING_MS if self.regions else seeking_ms)

    def led_by(self, found: Sequence[FaceMesh | Skeleton]) -> "_Tracks":
        return replace(self, regions=(*(lead.region for lead in found), *self.regions[1:]))


@dataclass(frozen=True)
class Scene:
    """What was fitted in one frame, and where to look in the next."""

    at_ms: int = 0
    width: int = 0
    height: int = 0
    faces: Sequence[FaceMesh] = ()
    hands: Sequence[Skeleton] = ()
    face_tracks: _Tracks = _Tracks()
    hand_tracks: _Tracks = _Tracks()

    @property
    def is_empty(self) -> bool:
        return not (self.face_tracks.regions or self.hand_tracks.regions)


class Sight:
    """Shared by all sessions, so it remembers nothing."""

    def __init__(self, runtime: Runtime) -> None:
        self._faces = FaceModels(runtime)
        self._hands = HandModels(runtime)

    def look(self, frame: Video, last: Scene, crowd: Crowd) -> Scene:
        picture, at_ms = decode(frame), frame.start_ms
        faces, face_tracks = self._find_faces(picture, at_ms, last.face_tracks, crowd)
        hands, hand_tracks = self._find_hands(picture, at_ms, last.hand_tracks, crowd)
        height, width = picture.shape[:2]
        return Scene(at_ms, width, height, faces, hands, face_tracks, hand_tracks)

    def _find_faces(
        self, picture: Picture, at_ms: int, tracks: _Tracks, crowd: Crowd
    ) -> tuple[list[FaceMesh], _Tracks]:
        if not tracks.is_due(at_ms, _SEEKING_FACE_MS):
            faces = _fit(self._faces.fit, picture, tracks.regions[:1])
            return faces, tracks.led_by(faces)
        faces = _fit(self._faces.fit, picture, tracks.regions)
        views = 1 if len(faces) == len(tracks.regions) else 2
        if search := tracks.search.following(at_ms, thumbnail(picture), views):
            candidates = _nearest(self._faces.search(picture, Region.whole(picture)))
            faces = _fit(self._faces.fit, picture, candidates, faces)
        faces = sorted(faces, key=lambda face: _face_rank(face.region, crowd))[:MAX_FACES]
        return faces, _Tracks(tuple(face.region for face in faces), at_ms, search or tracks.search)

    def _find_hands(
        self, picture: Picture, at_ms: int, tracks: _Tracks, crowd: Crowd
    ) -> tuple[list[Skeleton], _Tracks]:
        def fit(picture: Picture, region: Region) -> Skeleton | None:
            hand = self._hands.fit(picture, region)
            return hand if hand and not crowd.is_bystanders(hand) else None

        if not tracks.is_due(at_ms, _SEEKING_HAND_MS):
            hands = _fit(fit, picture, tracks.regions[:1])
            return hands, tracks.led_by(hands)
        hands = _fit(fit, picture, tracks.regions)
        search = None
        if len(hands) < _MAX_HANDS:
            search = tracks.search.following(at_ms, thumbnail(picture), _HAND_VIEWS)
        if search:
            view = _hand_view(picture, crowd, search.number)
            candidates = _nearest(self._hands.search(picture, view))
            hands = _fit(fit, picture, candidates, hands, _MAX_HANDS)
        hands.sort(key=lambda hand: hand.region.y)  # A hand is raised to gesture.
        return hands, _Tracks(tuple(hand.region for hand in hands), at_ms, search or tracks.search)


def _fit(
    fit: Callable[[Picture, Region], _Found | None],
    picture: Picture,
    regions: Iterable[Region],
    known: Sequence[_Found] = (),
    limit: float = math.inf,
) -> list[_Found]:
    found = list(known)
    for region in regions:
        if len(found) < limit and not any(region.is_on(other.region) for other in found):
            new = fit(picture, region)
            if new and not any(new.region.is_on(other.region) for other in found):
                found.append(new)
    return found


def _nearest(regions: Iterable[Region]) -> list[Region]:
    return sorted(regions, key=lambda region: -region.side)[:_MAX_CANDIDATES]


def _face_rank(region: Region, crowd: Crowd) -> tuple[bool, float]:
    """The visitor comes first, then whoever is nearest."""
    head = crowd.visitor
    is_visitor = head is not None and math.dist(head.centre, (region.x, region.y)) < head.width_px
    return not is_visitor, -region.side


def _hand_view(picture: Picture, crowd: Crowd, number: int) -> Region:
    """The palm detector misses hands that are very small or very large, so its view changes."""
    whole = Region.whole(picture)
    head = crowd.visitor or max(crowd.others, key=lambda head: head.width_px, default=None)
    if head and _BODY_HEADS * head.width_px < whole.side and number % _HAND_VIEWS != 1:
        x, y = head.centre
        body = Region(x, y + head.width_px, _BODY_HEADS * head.width_px)
        return body if number % _HAND_VIEWS else replace(body, side=1.3 * body.side, angle_rad=0.4)
    zoom, angle_rad = ((1.3, 0.4), (1, 0), (1.5, 0))[number % _HAND_VIEWS]
    return replace(whole, side=zoom * whole.side, angle_rad=angle_rad)

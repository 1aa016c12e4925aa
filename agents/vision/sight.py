"""Turns a frame into faces and hands. This is the agent's job, and all of its model work."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from agents.vision.crowd import Crowd
from agents.vision.frames import decode, thumbnail
from agents.vision.life import Life, follow_lives
from agents.vision.mouth import Mouth, read_mouth
from agents.vision.schedule import Schedule, Search
from bus.events import Video
from models.runtime import Runtime
from models.vision.faces import FaceMesh, FaceModels
from models.vision.hands import HandModels, Skeleton
from models.vision.region import Picture, Region

_MAX_FACES = 4
_MAX_SCENERY = 8
_MAX_HANDS = 2
_MAX_CANDIDATES = 6  # Of one search. It bounds the cost of a crowd.
_FIRST_FACE_SCHEDULE = Schedule(seeking_ms=380)  # With the time to be engaged, under a second.
_FIRST_HAND_SCHEDULE = Schedule(seeking_ms=280)
_SEEKING_COMPANY_MS = 900  # Someone who joins the visitor is only counted, so there is no hurry.
_OFF_CENTRE = 0.04  # As a share of the crop.
_CENTRING_FITS = 3
_HAND_VIEWS = 3
_BODY_HEADS = 8  # The side of a square that holds a person's raised hands, in widths of the head.

_Found = TypeVar("_Found", FaceMesh, Skeleton)


@dataclass(frozen=True)
class Scene:
    """What was fitted in one frame, which is not all that is in view, and where to look next."""

    at_ms: int = 0
    width: int = 0
    height: int = 0
    faces: Sequence[FaceMesh] = ()
    hands: Sequence[Skeleton] = ()
    mouths: Sequence[Mouth] = ()  # One for each face.
    lives: Sequence[Life] = ()  # One for each face, and then those of faces lately seen.
    watched: int = 0  # How many of the faces' regions are fitted in every frame.
    face_schedule: Schedule = _FIRST_FACE_SCHEDULE
    hand_schedule: Schedule = _FIRST_HAND_SCHEDULE

    @property
    def is_empty(self) -> bool:
        return not (self.face_schedule.regions or self.hand_schedule.regions)


class Sight:
    """Shared by all sessions, so it remembers nothing."""

    def __init__(self, runtime: Runtime) -> None:
        self._faces = FaceModels(runtime)
        self._hands = HandModels(runtime)

    def warm_up(self) -> None:
        """Each model takes its working memory at its first run."""
        picture = np.zeros((480, 640, 3), np.uint8)
        for models in (self._faces, self._hands):
            models.search(picture, Region.whole(picture))
            models.fit(picture, Region.whole(picture))

    def look(self, frame: Video, last: Scene, crowd: Crowd) -> Scene | None:
        """None for a frame that is not a picture."""
        picture, at_ms = decode(frame), frame.start_ms
        if picture is None:
            return None
        scene = self._look_at_faces(picture, at_ms, last, crowd)
        if last.hand_schedule.survey_is_due(at_ms):
            hands, schedule = self._survey_hands(picture, at_ms, last, crowd)
        else:
            hands, schedule = self._follow_hand(picture, at_ms, last.hand_schedule)
        mouths = [read_mouth(picture, face.points, hands or last.hands) for face in scene.faces]
        return replace(scene, hands=hands, hand_schedule=schedule, mouths=mouths)

    def _look_at_faces(self, picture: Picture, at_ms: int, last: Scene, crowd: Crowd) -> Scene:
        schedule = last.face_schedule
        surveying = schedule.survey_is_due(at_ms)
        if surveying:
            faces, search = self._survey_faces(picture, at_ms, last, crowd)
        else:
            faces, search = _fit(self._fit_face, picture, schedule.regions[: last.watched]), None
        lives = follow_lives(picture, at_ms, faces, last.lives)
        ranked = sorted(
            zip(faces, lives, strict=False), key=lambda pair: _rank(pair[0], pair[1], crowd)
        )
        watched = min(_MAX_FACES, sum(not life.is_scenery for _, life in ranked))
        kept = [pair for pair in ranked if pair[1].is_alive][:_MAX_FACES]
        kept += [pair for pair in ranked if not pair[1].is_alive][:_MAX_SCENERY]
        regions = [face.region for face, _ in kept]
        if surveying:
            schedule = schedule.after_survey(at_ms, regions, search)
        else:
            schedule = schedule.after_leads(at_ms, regions, last.watched)
        return Scene(
            at_ms,
            width=picture.shape[1],
            height=picture.shape[0],
            faces=[face for face, _ in kept],
            lives=[*(life for _, life in kept), *lives[len(faces) :]],
            watched=watched,
            face_schedule=schedule,
        )

    def _fit_face(self, picture: Picture, region: Region) -> FaceMesh | None:
        """A face that is off the centre of its crop seems turned, so a sway would be a shake."""
        for _ in range(_CENTRING_FITS):
            face = self._faces.fit(picture, region)
            if face is None or region.shift_to(face.region) <= _OFF_CENTRE:
                break
            region = face.region
        return face

    def _survey_faces(
        self, picture: Picture, at_ms: int, last: Scene, crowd: Crowd
    ) -> tuple[list[FaceMesh], Search | None]:
        schedule = last.face_schedule
        faces = _fit(self._fit_face, picture, schedule.regions)
        all_found = len(faces) == len(schedule.regions) and last.watched == crowd.size
        settled = all_found and any(_is_visitor(face, crowd) for face in faces)
        search = None
        if not settled or at_ms - schedule.search.at_ms >= _SEEKING_COMPANY_MS:
            # Someone may step in front of scenery, so a change there is not ignored.
            known = [face.region for face in faces[: last.watched]]
            search = schedule.search.next(at_ms, thumbnail(picture), repeats=1, ignoring=known)
        if search:
            found = self._faces.search(picture, Region.whole(picture))
            new = (each for each in found if not any(each.is_on(face.region) for face in faces))
            faces = _fit(self._fit_face, picture, _nearest(new), faces)
        return faces, search

    def _follow_hand(
        self, picture: Picture, at_ms: int, schedule: Schedule
    ) -> tuple[list[Skeleton], Schedule]:
        if not schedule.lead_is_due(at_ms):
            return [], schedule
        found = _fit(self._hands.fit, picture, schedule.regions[:1])
        return found, schedule.after_leads(at_ms, [lead.region for lead in found])

    def _survey_hands(
        self, picture: Picture, at_ms: int, last: Scene, crowd: Crowd
    ) -> tuple[list[Skeleton], Schedule]:
        def fit(picture: Picture, region: Region) -> Skeleton | None:
            hand = self._hands.fit(picture, region)
            return hand if hand and not crowd.is_bystanders(hand) else None

        schedule = last.hand_schedule
        hands = _fit(fit, picture, schedule.regions)
        search = None
        if len(hands) < _MAX_HANDS:
            known = [*last.face_schedule.regions, *(hand.region for hand in hands)]
            search = schedule.search.next(at_ms, thumbnail(picture), _HAND_VIEWS, ignoring=known)
        if search:
            view = _hand_view(picture, crowd, search.number)
            candidates = _nearest(self._hands.search(picture, view))
            hands = _fit(fit, picture, candidates, hands, _MAX_HANDS)
        hands.sort(key=lambda hand: hand.region.y)  # A hand is raised to gesture.
        return hands, schedule.after_survey(at_ms, [hand.region for hand in hands], search)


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


def _rank(face: FaceMesh, life: Life, crowd: Crowd) -> tuple[bool, bool, bool, float]:
    return not life.is_alive, life.is_scenery, not _is_visitor(face, crowd), -face.region.side


def _is_visitor(face: FaceMesh, crowd: Crowd) -> bool:
    head, centre = crowd.visitor, (face.region.x, face.region.y)
    return head is not None and math.dist(head.centre, centre) < head.width_px


def _hand_view(picture: Picture, crowd: Crowd, number: int) -> Region:
    """The palm detector misses hands that are very small, large or tilted, so its view varies."""
    whole = Region.whole(picture)
    head = crowd.foremost
    if head and _BODY_HEADS * head.width_px < whole.side:
        x, y = head.centre
        other_scale = close = Region(x, y + head.width_px, _BODY_HEADS * head.width_px)
    else:
        other_scale, close = replace(whole, side=1.5 * whole.side), whole
    tilted = replace(close, side=1.3 * close.side, angle_rad=0.4)
    return (whole, other_scale, tilted)[(number - 1) % _HAND_VIEWS]

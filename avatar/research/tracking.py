"""Finds every face and hand in every frame, with none of the live agent's economies."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from agents.vision.crowd import Crowd
from agents.vision.head import Head, measure_head
from agents.vision.mouth import read_mouth
from agents.vision.people import Glimpse, People, Person
from agents.vision.settings import VisionSettings
from models.runtime import Runtime
from models.vision.faces import FaceMesh, FaceModels
from models.vision.hands import HandModels, Skeleton
from models.vision.region import Picture, Region

_SETTLED = 0.04  # As a share of the crop. A face further off its centre seems turned.
_MOST_FITS = 3
_BODY_HEADS = 8  # The side of a square that holds a person's raised hands, in widths of the head.

_Found = TypeVar("_Found", FaceMesh, Skeleton)


@dataclass
class Body:
    """A face and its hands, or a hand that belongs to no face in view."""

    person: Person | None = None
    mesh: FaceMesh | None = None
    hands: list[Skeleton] = field(default_factory=list)


class Tracker:
    """For one file, whose frames it is given in order."""

    def __init__(self, runtime: Runtime, settings: VisionSettings) -> None:
        self._face_models = FaceModels(runtime)
        self._hand_models = HandModels(runtime)
        self._half_view_rad = math.radians(settings.field_of_view_deg) / 2
        self._people = People(settings)
        self._faces: list[FaceMesh] = []
        self._hands: list[Skeleton] = []

    def look(self, picture: Picture, at_ms: int) -> list[Body]:
        """People in the order of their ids, and then stray hands."""
        whole = Region.whole(picture)
        regions = [face.region for face in self._faces] + self._face_models.search(picture, whole)
        self._faces = _distinct(partial(self._face_models.fit, picture), regions)
        focal_px = whole.side / 2 / math.tan(self._half_view_rad)
        heads = [measure_head(face.points, focal_px) for face in self._faces]

        regions = [hand.region for hand in self._hands]
        for view in _hand_views(whole, heads):
            regions += self._hand_models.search(picture, view)
        self._hands = _distinct(partial(self._hand_models.fit, picture), regions)

        glimpses = [
            Glimpse(head, read_mouth(picture, face.points, self._hands), alive=True)
            for head, face in zip(heads, self._faces, strict=True)
        ]
        self._people.observe(at_ms, glimpses, sign_of_life=False)
        bodies = [
            Body(person, face)
            for person in self._people.present
            for head, face in zip(heads, self._faces, strict=True)
            if person.head is head
        ]
        strays = []
        for hand in self._hands:
            owner = next((body for body in bodies if _owns(body, hand, heads)), None)
            if owner and len(owner.hands) < 2:
                owner.hands.append(hand)
            else:
                strays.append(Body(hands=[hand]))
        return bodies + strays


def _distinct(fit: Callable[[Region], _Found | None], regions: Iterable[Region]) -> list[_Found]:
    found: list[_Found] = []

    def is_new(region: Region) -> bool:
        return not any(region.is_on(other.region) for other in found)

    for region in filter(is_new, regions):
        if (new := _settled(fit, region)) and is_new(new.region):
            found.append(new)
    return found


def _settled(fit: Callable[[Region], _Found | None], region: Region) -> _Found | None:
    found, fits = fit(region), 1
    while found and fits < _MOST_FITS and region.shift_to(found.region) > _SETTLED:
        region = found.region
        found, fits = fit(region), fits + 1
    return found


def _hand_views(whole: Region, heads: Iterable[Head]) -> Iterator[Region]:
    """The hands of someone far away are too small to be found in the whole picture."""
    yield whole
    for head in heads:
        if (side := _BODY_HEADS * head.width_px) < whole.side:
            yield Region(head.centre[0], head.centre[1] + head.width_px, side)


def _owns(body: Body, hand: Skeleton, heads: list[Head]) -> bool:
    assert body.person
    own = body.person.head
    return Crowd(own, tuple(head for head in heads if head is not own)).is_visitors(hand)

"""Turns one session's scenes into events: who is there, and what the visitor does."""

import math
from collections.abc import Sequence

from agents.vision.hand_gestures import HandGestures
from agents.vision.head import WIDTH_M, Head, measure_head
from agents.vision.head_gestures import HeadGestures
from agents.vision.people import People, Person
from agents.vision.poses import Hand, read_hand
from agents.vision.settings import VisionSettings
from agents.vision.sight import Scene
from bus.events import Event, Face, Faces, Presence

_FACES_EVERY_MS = 250
_NOTICEABLE = {"x": 0.03, "y": 0.03, "distance_m": 0.2, "attention": 0.2, "mouth": 0.4}
_PALM_M = 0.09  # From wrist to knuckles.
_REACH_M = 1.1  # From the head to the fingers, with some to spare.


class Watcher:
    def __init__(self, settings: VisionSettings) -> None:
        self._settings = settings
        self._people = People(settings)
        self._hand_gestures = HandGestures()
        self._head_gestures = HeadGestures()
        self._presence: tuple[int, bool] | None = None
        self._faces: tuple[Face, ...] = ()
        self._faces_ms = -_FACES_EVERY_MS

    def watch(self, scene: Scene, *, speech: bool = False) -> list[Event]:
        half_view_rad = math.radians(self._settings.field_of_view_deg) / 2
        focal_px = max(scene.width, scene.height) / 2 / math.tan(half_view_rad)
        heads = [measure_head(face.points, focal_px) for face in scene.faces]
        hands = [read_hand(skeleton) for skeleton in scene.hands]
        before = self._people.visitor
        hand_shown = before is not None and any(_reaches(before.head, hand) for hand in hands)
        self._people.observe(scene.at_ms, heads, sign_of_life=speech or hand_shown)
        events = self.end_gestures() if before and not self._people.visitor else []
        if self._presence != (presence := (self._people.count, bool(self._people.visitor))):
            self._presence = presence
            events += self.presence(scene.at_ms)
        return [*events, *self._moved_faces(scene), *self._gestures(scene.at_ms, hands)]

    def presence(self, at_ms: int) -> list[Event]:
        if self._presence is None:
            return []
        people, engaged = self._presence
        return [Presence(people=people, engaged=engaged, start_ms=at_ms, end_ms=at_ms)]

    def end_gestures(self) -> list[Event]:
        return [*self._hand_gestures.end(), *self._head_gestures.end()]

    def _gestures(self, at_ms: int, hands: Sequence[Hand]) -> list[Event]:
        visitor, present = self._people.visitor, self._people.present
        if visitor:
            others = [person.head for person in present if person is not visitor]
            hands = [hand for hand in hands if _belongs_to(visitor.head, others, hand)]
        turn = visitor.head.turn if visitor and visitor.seen_ms == at_ms else None
        return [
            *self._hand_gestures.observe(at_ms, hands, heeded=bool(visitor) or not present),
            *self._head_gestures.observe(at_ms, turn),
        ]

    def _moved_faces(self, scene: Scene) -> list[Event]:
        if scene.at_ms - self._faces_ms < _FACES_EVERY_MS:
            return []
        faces = tuple(self._describe(person, scene) for person in self._people.present)
        if len(faces) == len(self._faces) and not any(map(_differ, faces, self._faces)):
            return []
        self._faces, self._faces_ms = faces, scene.at_ms
        return [Faces(faces=faces, start_ms=scene.at_ms, end_ms=scene.at_ms)]

    def _describe(self, person: Person, scene: Scene) -> Face:
        head = person.head
        # The camera faces the visitor, so its right is the visitor's left.
        x, y = (1 - 2 * head.centre / (scene.width, scene.height)).clip(-1, 1).tolist()
        return Face(
            id=person.id,
            x=round(x, 3),
            y=round(y, 3),
            distance_m=round(head.distance_m, 2),
            yaw_deg=round(head.turn.yaw_deg, 1),
            pitch_deg=round(head.turn.pitch_deg, 1),
            roll_deg=round(head.turn.roll_deg, 1),
            attention=round(head.attention, 2),
            mouth=round(person.mouth, 2),
            engaged=person is self._people.visitor,
        )


def _differ(face: Face, sent: Face) -> bool:
    return (face.id, face.engaged) != (sent.id, sent.engaged) or any(
        abs(getattr(face, name) - getattr(sent, name)) >= step for name, step in _NOTICEABLE.items()
    )


def _reaches(head: Head, hand: Hand) -> bool:
    return head.metres_to(hand.fingers) <= _REACH_M


def _belongs_to(head: Head, others: Sequence[Head], hand: Hand) -> bool:
    def apart_m(owner: Head) -> float:
        # A hand that looks too large or too small for a head is that much nearer or farther.
        hand_m = owner.distance_m * (owner.width_px / WIDTH_M) / (hand.palm_px / _PALM_M)
        return math.hypot(owner.metres_to(hand.fingers), (hand_m - owner.distance_m) / 2)

    return all(apart_m(head) <= apart_m(other) for other in others)

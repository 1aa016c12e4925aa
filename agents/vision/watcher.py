"""Turns one session's scenes into events: who is there, and what the visitor does."""

import dataclasses
import math

from msgspec.structs import replace

from agents.vision.crowd import Crowd
from agents.vision.hand_gestures import HandGestures
from agents.vision.head import Head, measure_head
from agents.vision.head_gestures import HeadGestures
from agents.vision.lips import LipSpans
from agents.vision.people import Glimpse, People, Person
from agents.vision.poses import read_hand
from agents.vision.settings import VisionSettings
from agents.vision.sight import Scene
from bus.events import Event, Face, Faces, Presence, Talker

_FACES_EVERY_MS = 250
_VOUCH_EVERY_MS = 500  # Silence must not pass for an unchanged face: vision may be running late.
_NOTICEABLE = {"x": 0.03, "y": 0.03, "distance_m": 0.2, "attention": 0.2, "mouth": 0.4}


class Watcher:
    def __init__(self, settings: VisionSettings) -> None:
        self._settings = settings
        self._people = People(settings)
        self._hand_gestures = HandGestures()
        self._head_gestures = HeadGestures()
        self._lip_spans = LipSpans()
        self._still: tuple[Head, ...] = ()
        self._presence: Presence | None = None
        self._faces: tuple[Face, ...] = ()
        self._faces_ms = -_FACES_EVERY_MS

    @property
    def crowd(self) -> Crowd:
        return dataclasses.replace(self._people.crowd, still=self._still)

    def watch(self, scene: Scene, *, speech: bool = False) -> list[Event]:
        half_view_rad = math.radians(self._settings.field_of_view_deg) / 2
        focal_px = max(scene.width, scene.height) / 2 / math.tan(half_view_rad)
        heads = [measure_head(face.points, focal_px) for face in scene.faces]
        seen = list(zip(heads, scene.mouths, scene.lives, strict=False))
        glimpses = [
            Glimpse(h, mouth, life.is_alive) for h, mouth, life in seen if not life.is_scenery
        ]
        if heads or not scene.lives:
            self._still = tuple(head for head, _, life in seen if not life.is_alive)
        people, visitor = self._people, self._people.visitor
        hand_shown = any(self.crowd.is_visitors(hand) for hand in scene.hands)
        self._people.observe(scene.at_ms, glimpses, sign_of_life=speech or hand_shown)
        events = self.end_gestures() if visitor and visitor is not people.visitor else []
        presence = Presence(
            people=people.count,
            engaged=people.visitor is not None,
            visitor=people.visitor.id if people.visitor else 0,
            hidden=people.hidden,
            since_ms=people.since_ms,
        )
        if presence != self._presence:
            self._presence = presence
            events += self.presence(scene.at_ms)
        return [*events, *self._moved_faces(scene), *self._lips(scene), *self._gestures(scene)]

    def presence(self, at_ms: int) -> list[Event]:
        return [replace(self._presence, start_ms=at_ms, end_ms=at_ms)] if self._presence else []

    def end_gestures(self) -> list[Event]:
        return [*self._hand_gestures.end(), *self._head_gestures.end()]

    def _gestures(self, scene: Scene) -> list[Event]:
        visitor, crowd = self._people.visitor, self.crowd
        hands = [
            read_hand(hand, at_face=crowd.touches_face(hand))
            for hand in scene.hands
            if not crowd.is_bystanders(hand)
        ]
        heeded = visitor is not None or not crowd.others
        # The angles of a head that is carried about are too noisy to be read as a gesture.
        readable = visitor and visitor.seen_ms == scene.at_ms and visitor.stays_put
        turn = visitor.head.turn if visitor and readable else None
        return [
            *self._hand_gestures.observe(scene.at_ms, hands, heeded=heeded),
            *self._head_gestures.observe(scene.at_ms, turn),
        ]

    def _lips(self, scene: Scene) -> list[Event]:
        faces = ((person, self._describe(person, scene)) for person in self._people.present)
        talkers = tuple(
            Talker(
                id=face.id,
                lips=person.lips.state(scene.at_ms),
                attention=face.attention,
                x=face.x,
                y=face.y,
                distance_m=face.distance_m,
                engaged=face.engaged,
            )
            for person, face in faces
            if face.engaged or face.distance_m <= self._settings.engage_distance_m
        )
        return self._lip_spans.observe(scene.at_ms, talkers)

    def _moved_faces(self, scene: Scene) -> list[Event]:
        if scene.at_ms - self._faces_ms < _FACES_EVERY_MS:
            return []
        faces = tuple(self._describe(person, scene) for person in self._people.present)
        is_due = scene.at_ms - self._faces_ms >= _VOUCH_EVERY_MS and any(f.engaged for f in faces)
        if len(faces) == len(self._faces) and not (is_due or any(map(_differ, faces, self._faces))):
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
            mouth=round(person.lips.movement, 2),
            engaged=person is self._people.visitor,
        )


def _differ(face: Face, sent: Face) -> bool:
    return (face.id, face.engaged) != (sent.id, sent.engaged) or any(
        abs(getattr(face, name) - getattr(sent, name)) >= step for name, step in _NOTICEABLE.items()
    )

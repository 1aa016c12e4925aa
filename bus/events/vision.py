"""What the vision agent sees. Left and right are the visitor's own."""

from typing import Literal

from bus.events.base import Event, Value

GestureName = Literal[
    "wave", "thumbs_up", "thumbs_down", "open_palm", "point", "count", "nod", "shake"
]
Direction = Literal["left", "right", "up", "down", "forward"]


class Presence(Event, frozen=True, kw_only=True, tag="vision.presence"):
    """Sent for the first frame and on every change. One visitor leaves before the next engages."""

    people: int
    engaged: bool = False  # Someone stopped and looked, and has not left since.
    visitor: int = 0  # Their face's id, which lasts for as long as the track is certain.
    hidden: bool = False  # The visitor's face has been out of view for over a second.
    since_ms: int = 0
    """When the visitor's face was lost if it is `hidden`, and otherwise since when it has been
    followed without a break. After a break, nobody can say that it is the same face."""


class Face(Value, frozen=True, kw_only=True):
    id: int
    x: float  # From -1, the visitor's left edge of the picture, to 1.
    y: float  # From -1, the bottom, to 1.
    distance_m: float
    yaw_deg: float
    pitch_deg: float
    roll_deg: float
    attention: float  # 0 to 1: how squarely it faces the kiosk.
    mouth: float  # 0 to 1: how much the lips are moving.
    engaged: bool


class Faces(Event, frozen=True, kw_only=True, tag="vision.faces"):
    """Sent when a face has moved noticeably, and twice a second while the visitor's is seen."""

    faces: tuple[Face, ...]


LipState = Literal["moving", "resting", "unknown"]


class Talker(Value, frozen=True, kw_only=True):
    """What one face did during a span."""

    id: int  # As in `Face`.
    lips: LipState  # "resting" only if they could be seen well enough for speech to have shown.
    attention: float
    x: float
    y: float
    distance_m: float
    engaged: bool


class Lips(Event, frozen=True, kw_only=True, tag="vision.lips"):
    """The faces that are near enough to address the kiosk, from `start_ms` to `end_ms`.

    It is sent as soon as anyone's lips change, and otherwise every 400 ms while there is a face.
    """

    faces: tuple[Talker, ...]


class Gesture(Event, frozen=True, kw_only=True, tag="vision.gesture"):
    """One event a gesture, sent as soon as it is sure. `start_ms` is its onset."""

    gesture: GestureName
    direction: Direction | None = None  # Of a point.
    count: int | None = None  # Fingers, 1 to 4.
    held: bool = False  # It goes on past `end_ms`, until a `Release`.


class Release(Event, frozen=True, kw_only=True, tag="vision.release"):
    """The held gesture that began at `start_ms` ended at `end_ms`."""

    gesture: GestureName

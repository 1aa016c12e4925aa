"""A table with a row for each frame and person. docs/features.md describes its columns."""

import csv
import io
import math
from collections.abc import Iterator
from os import PathLike
from pathlib import Path

import msgspec
import numpy as np

from agents.vision.crowd import Crowd
from agents.vision.evidence import ENOUGH
from agents.vision.frames import decode
from agents.vision.people import Person
from agents.vision.poses import read_hand
from agents.vision.settings import VisionSettings
from avatar import private
from avatar.errors import InputError
from avatar.factories.fetching import fetch_models
from avatar.research.clip import Clip
from avatar.research.drafts import draft_of
from avatar.research.recording import Recording, is_recording
from avatar.research.tracking import Body, Tracker
from bus.events import Video
from models.runtime import Runtime
from models.vision.hands import Skeleton
from models.vision.region import Points
from models.vision.source import LANDMARKS

_FRAME = ("frame", "time_ms", "people")
_FACE = (
    "person", "box_left_frac", "box_top_frac", "box_width_frac", "box_height_frac", "distance_m",
    "yaw_deg", "pitch_deg", "roll_deg", "attention", "mouth_open_frac", "mouth_movement", "lips",
)  # fmt: skip
_HAND = ("pose", "pose_confidence", "x_frac", "y_frac")
_HANDS = ("left_hand", "right_hand")
_POINTS = {"face": 468, "left_hand": 21, "right_hand": 21}
_UPPER_LIP, _LOWER_LIP = 13, 14

_Row = dict[str, object]


def write_features(
    file: str | PathLike[str],
    table: str | PathLike[str],
    *,
    landmarks: bool = False,
    field_of_view_deg: float | None = None,
) -> list[str]:
    """Writes the table, and returns what was wrong with the file."""
    path, target = Path(file), Path(table)
    source = Recording(path) if is_recording(path) else Clip(path, every_frame=True)
    _check(source, target)
    settings = _settings(source, field_of_view_deg)
    runtime = Runtime()
    fetch_models([LANDMARKS], runtime.store)
    with (
        draft_of(target) as draft,
        io.TextIOWrapper(private.create_file(draft), "utf-8", newline="") as text,
    ):
        writer = csv.DictWriter(text, _columns(landmarks))
        writer.writeheader()
        writer.writerows(_rows(source, Tracker(runtime, settings), landmarks))
    return sorted(source.faults)


def _check(source: Recording | Clip, target: Path) -> None:
    if target.suffix.lower() != ".csv" or target.resolve() == source.path.resolve():
        raise InputError(
            f"{target} cannot be the table. Give it a name of its own, ending in .csv."
        )
    if not source.has_picture:
        raise InputError(f"{source.path} has no pictures. Give a video, or a recording with one.")
    if isinstance(source, Recording) and source.header.anonymised:
        raise InputError(f"{source.path} is anonymised, so it shows no faces. Give the original.")


def _settings(source: Recording | Clip, field_of_view_deg: float | None) -> VisionSettings:
    name = "field_of_view_deg"
    recorded = source.header.settings.get("vision", {}) if isinstance(source, Recording) else {}
    view = recorded.get(name) if field_of_view_deg is None else field_of_view_deg
    try:
        return msgspec.convert({} if view is None else {name: view}, VisionSettings)
    except msgspec.ValidationError as error:
        raise InputError(f"The field of view is {view}. Give 20 to 150 degrees.") from error


def _columns(landmarks: bool) -> list[str]:
    columns = [*_FRAME, *_FACE, *(f"{hand}_{name}" for hand in _HANDS for name in _HAND)]
    return columns + [name for part in _POINTS for name in _point_names(part) if landmarks]


def _point_names(part: str) -> list[str]:
    return [f"{part}_{index}_{axis}_frac" for index in range(_POINTS[part]) for axis in "xyz"]


def _rows(source: Recording | Clip, tracker: Tracker, landmarks: bool) -> Iterator[_Row]:
    media = source.media() if isinstance(source, Recording) else source.inputs()
    at_ms = 0
    for number, frame in enumerate(each for each in media if isinstance(each, Video)):
        if (picture := decode(frame)) is None:
            source.faults.add("some frames are not pictures, and have no row")
            continue
        at_ms = max(at_ms, frame.start_ms)  # People are followed forwards only.
        bodies = tracker.look(picture, at_ms)
        height, width = picture.shape[:2]
        size = np.array([width, height, width], float)
        people = sum(body.person is not None for body in bodies)
        common: _Row = dict(
            zip(_FRAME, (number, frame.start_ms - source.start_ms, people), strict=True)
        )
        for body in bodies or [Body()]:
            yield common | _describe(body, size, landmarks)


def _describe(body: Body, size: Points, landmarks: bool) -> _Row:
    row: _Row = {}
    parts = {}
    if body.person and body.mesh:
        row |= zip(_FACE, _face(body.person, body.mesh.points, size), strict=True)
        parts["face"] = body.mesh.points
    crowd = Crowd(body.person.head if body.person else None)
    for side, hand in _by_side(body.hands).items():
        values = _hand(hand, size, at_face=crowd.touches_face(hand))
        row |= zip((f"{side}_{name}" for name in _HAND), values, strict=True)
        parts[side] = hand.points
    for part, points in parts.items() if landmarks else ():
        row |= zip(_point_names(part), _fractions(points, size), strict=True)
    return row


def _face(person: Person, mesh: Points, size: Points) -> tuple[object, ...]:
    head, turn = person.head, person.head.turn
    corner, extent = mesh[:, :2].min(axis=0), np.ptp(mesh[:, :2], axis=0)
    return (
        person.id,
        *_fractions(np.array([corner, extent]), size[:2]),
        round(head.distance_m, 3),
        *(round(angle, 2) for angle in (turn.yaw_deg, turn.pitch_deg, turn.roll_deg)),
        round(head.attention, 3),
        round(math.dist(mesh[_UPPER_LIP], mesh[_LOWER_LIP]) / head.width_px, 4),
        round(person.lips.movement, 3),
        person.lips.state(person.seen_ms),
    )


def _by_side(hands: list[Skeleton]) -> dict[str, Skeleton]:
    if len(hands) == 1:
        return {_HANDS[hands[0].rightness >= ENOUGH]: hands[0]}
    return dict(zip(_HANDS, sorted(hands, key=lambda hand: hand.rightness), strict=False))


def _hand(hand: Skeleton, size: Points, *, at_face: bool) -> tuple[object, ...]:
    sign, support = max(read_hand(hand, at_face=at_face).poses.items(), key=lambda pose: pose[1])
    name = "_".join(str(part) for part in (sign.gesture, sign.direction, sign.count) if part)
    pose = (name, round(support, 3)) if support >= ENOUGH else ("other", None)
    return *pose, *_fractions(hand.points[:, :2].mean(axis=0), size[:2])


def _fractions(points: Points, size: Points) -> list[float]:
    fractions: list[float] = (points / size).round(4).ravel().tolist()
    return fractions

"""The vision agent with its real models."""

import cv2
import numpy as np
import pytest
from msgspec.structs import replace

from bus.core import Done, Job
from bus.events import Decision, Faces, Presence, Release
from tests.agents.vision.footage import clip, frame, gestures, living, play, still


@pytest.fixture(scope="module")
def face(data):
    jpeg = next(clip(data / "vision/talking/bbaf2n.mpg")).jpeg
    return cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)


def placed(picture, x):
    return cv2.warpAffine(picture, np.float32([[1, 0, x], [0, 1, 100]]), (960, 540))


def engagement(events):
    changes = [event.engaged for event in events if isinstance(event, Presence)]
    return [now for before, now in zip([False, *changes], changes, strict=False) if now != before]


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize(
    ("photo", "name"),
    [
        ("up_06dc2d88", "thumbs_up"),
        ("down_030f9a7c", "thumbs_down"),
        ("palm_01453c01", "open_palm"),
    ],
)
def test_a_held_gesture_of_either_hand_is_one_event_with_an_end(agent, data, photo, name, mirrored):
    picture = cv2.imread(data / f"vision/standing/{photo}.jpg")
    picture = cv2.flip(picture, 1) if mirrored else picture
    events = play(agent, [*still(picture, 3000), *still(0 * picture, 1500, start_ms=3000)])
    assert [gesture.gesture for gesture in gestures(events)] == [name]
    (release,) = [event for event in events if isinstance(event, Release)]
    assert release.start_ms < 1200 and 2700 <= release.end_ms < 3000


@pytest.mark.parametrize(("swings_per_s", "seen"), [(3, ["wave"]), (0.5, [])])
def test_a_swinging_hand_is_a_wave_and_a_drifting_one_is_not(agent, data, swings_per_s, seen):
    hand = cv2.resize(cv2.imread(data / "vision/hagrid/palm_00001.jpg"), (300, 300))
    offsets = (330 + 70 * np.sin(np.pi * swings_per_s * step / 10) for step in range(30))
    events = play(agent, (frame(placed(hand, x), 100 * at) for at, x in enumerate(offsets)))
    assert [each.gesture for each in gestures(events) if each.gesture != "open_palm"] == seen


@pytest.mark.parametrize(("quarter_turns", "direction"), [(1, "right"), (2, "down"), (3, "left")])
def test_a_finger_turned_aside_points_the_visitors_way(agent, data, quarter_turns, direction):
    hand = np.rot90(cv2.imread(data / "vision/hagrid/one_00001.jpg"), quarter_turns).copy()
    seen = gestures(play(agent, still(hand, 2000)))
    assert [(each.gesture, each.direction) for each in seen] == [("point", direction)]


def test_a_passer_by_is_counted_but_not_engaged(agent, face):
    events = play(agent, (frame(placed(face, 45 * step - 100), 100 * step) for step in range(18)))
    assert max(event.people for event in events if isinstance(event, Presence)) == 1
    assert engagement(events) == []


@pytest.mark.parametrize(
    ("hidden_ms", "speaking", "expected"),
    [(1500, False, [True]), (5000, True, [True]), (5000, False, [True, False, True])],
    ids=["a glance away", "covered while speaking", "gone"],
)
def test_what_counts_as_a_departure(agent, face, hidden_ms, speaking, expected):
    state = "listening" if speaking else "idle"
    told = Decision(rule="state", action="state", channel="session", value=state, end_ms=2000)
    hidden, back = still(0 * face, hidden_ms, 2000), living(face, 2000, 2000 + hidden_ms)
    assert engagement(play(agent, [*living(face, 2000), told, *hidden, *back])) == expected


def test_faces_keep_their_ids_and_left_is_the_visitors_own(agent, face):
    pairs = (placed(face, 10 * step) + placed(face, 600 - step) for step in range(20))
    frames = (frame(pair, 100 * step) for step, pair in enumerate(pairs))
    reports = [event.faces for event in play(agent, frames) if isinstance(event, Faces)]
    first, last = (
        [each.id for each in sorted(faces, key=lambda each: each.x)]
        for faces in (next(faces for faces in reports if len(faces) == 2), reports[-1])
    )
    assert first == last
    moving = [each.x for faces in reports for each in faces if each.id == last[1]]
    assert moving[0] > moving[-1] > 0


def test_a_frame_out_of_order_or_broken_is_skipped(agent, face):
    frames = list(living(face, 2000))
    frames[2] = replace(frames[2], jpeg=b"\xff\xd8")
    frames[4:4] = [replace(frames[1], jpeg=frame(0 * face, 0).jpeg)]
    frames[6] = replace(frames[6], start_ms=10**9)
    assert engagement(play(agent, frames)) == [True]


def test_only_the_newest_waiting_frame_is_looked_at(agent, face):
    core, frames = agent.open(), list(still(face, 3000))
    (job,) = core.handle(frames[0], 0)
    assert [core.handle(each, each.end_ms) for each in frames[1:]] == [[]] * 29
    (job,) = [each for each in core.handle(Done("look", job.work()), 3000) if isinstance(each, Job)]
    assert job.work().at_ms == 2900


@pytest.mark.parametrize(("hidden_ms", "tracks"), [(500, 1), (2000, 2)])
def test_a_face_after_a_break_is_not_vouched_for(agent, face, hidden_ms, tracks):
    hidden, back = still(0 * face, hidden_ms, 2000), living(face, 2000, 2000 + hidden_ms)
    events = play(agent, [*living(face, 2000), *hidden, *back])
    seen = [e for e in events if isinstance(e, Presence) and e.engaged and not e.hidden]
    assert len({presence.since_ms for presence in seen}) == tracks


def test_the_next_in_the_queue_is_not_taken_for_the_one_before(agent, face):
    first, second = placed(face, 0), placed(face, 600)
    frames = [
        *living(first, 2000),
        *living(first + second, 2000, 2000),
        *living(second, 2000, 4000),
    ]
    seen = [e for e in play(agent, frames) if isinstance(e, Presence) and e.engaged]
    assert seen[0].since_ms < 2000 and seen[-1].since_ms > 4000 and not seen[-1].hidden

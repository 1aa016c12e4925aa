"""Posters, screens and other people's hands."""

import cv2
import numpy as np
import pytest

from bus.events import Faces, Lips, Presence
from tests.agents.vision.footage import filmed, gestures, pasted, play, swaying, talking


@pytest.fixture(scope="module")
def room(data):
    return cv2.resize(cv2.imread(data / "vision/empty/room_000.0s.jpg"), (640, 480))


@pytest.fixture(scope="module")
def portraits(data):
    return [talking(data, name)[0] for name in ("bbaf2n", "brbk7n", "swiz3n")]


def changing_light(room, portraits):
    wall = pasted(room, portraits[0], 100, 50, 400)
    slope = np.linspace(-0.2, 0.2, 640)[:, None]
    return [wall * (0.8 + 0.3 * np.sin(at / 3) + slope * np.cos(at / 5)) for at in range(30)]


def shaking_camera(room, portraits):
    wall, jolts = pasted(room, portraits[1], 200, 100, 260), np.random.default_rng(0)
    shakes = (
        cv2.getRotationMatrix2D((320, 240), jolts.normal(0, 0.3), 1)
        + np.array([[0, 0, x], [0, 0, y]])
        for x, y in jolts.normal(0, 2, (30, 2))
    )
    return [cv2.warpAffine(wall, m, (640, 480), borderMode=cv2.BORDER_REPLICATE) for m in shakes]


def slides(room, portraits):
    return [pasted(room, portraits[at // 10], 200, 100, 260) for at in range(30)]


def someone_passing(room, portraits):
    walls = [pasted(room, portraits[0], 200, 100, 260) for _ in range(30)]
    for at, wall in enumerate(walls):
        wall[150:, 20 * at : 20 * at + 120] = (60, 40, 40)
    return walls


@pytest.mark.parametrize("scene", [changing_light, shaking_camera, slides, someone_passing])
def test_a_face_that_never_moves_is_nobody(agent, room, portraits, scene):
    events = play(agent, filmed(scene(room, portraits), noise_levels=6))
    assert {event.people for event in events if isinstance(event, Presence)} == {0}
    assert not [event for event in events if isinstance(event, Faces | Lips)]


def test_four_larger_posters_do_not_hide_a_visitor(agent, data, room, portraits):
    for index in range(4):
        room = pasted(room, portraits[index % 3][40:280, 80:280], 160 * index, 0, 160)
    visit = [pasted(room, each, 200, 260, 240) for each in talking(data, "id2_vcd_swwp2s")]
    events = play(agent, filmed([room] * 35 + visit))
    presence = [event for event in events if isinstance(event, Presence)]
    assert 3500 < next(each.end_ms for each in presence if each.engaged) <= 5000
    assert max(each.people for each in presence) == 1
    assert all(face.y < 0 for event in events if isinstance(event, Lips) for face in event.faces)


def test_a_visitor_who_freezes_stays_a_person(agent, portraits):
    pictures = swaying(portraits[0]) + [portraits[0]] * 50
    last = [event for event in play(agent, filmed(pictures)) if isinstance(event, Presence)][-1]
    assert last.engaged and not last.hidden


@pytest.mark.parametrize(("left", "seen"), [(150, ["open_palm"]), (480, [])])
def test_a_hand_beyond_the_visitors_reach_is_not_theirs(agent, data, room, portraits, left, seen):
    hand = cv2.imread(data / "vision/hagrid/palm_00001.jpg")
    alone = swaying(pasted(room, portraits[0], 0, 100, 150))
    shown = [pasted(each, hand, left, 100, 150) for each in alone]
    events = play(agent, filmed(alone * 2 + shown * 2))
    assert [gesture.gesture for gesture in gestures(events)] == seen

"""Lips, as the vision agent reports them from real clips."""

import itertools

import cv2
import numpy as np
import pytest

from bus.events import Lips, Presence
from tests.agents.vision.footage import filmed, play, swaying, talking

SPEECH_MS = range(700, 2200, 100)  # Of swwp2s, whose words last from 490 to 2210.
MOUTH = np.s_[190:250, 130:230]


@pytest.fixture(scope="module")
def speaker(data):
    return talking(data, "id2_vcd_swwp2s")


def spans(agent, pictures, step_ms=100):
    return [event for event in play(agent, filmed(pictures, step_ms)) if isinstance(event, Lips)]


def states(reports):
    return {face.lips for report in reports for face in report.faces}


def test_of_two_faces_the_speakers_lips_move_and_the_others_rest(agent, data, speaker):
    silent = itertools.cycle(swaying(talking(data, "bbaf2n")[0]))
    left = [*swaying(speaker[0]), *speaker]
    events = play(agent, filmed(map(np.hstack, zip(left, silent, strict=False))))
    reports = [event for event in events if isinstance(event, Lips)]
    assert all(one.end_ms == other.start_ms for one, other in itertools.pairwise(reports))
    for at_ms in SPEECH_MS:
        (report,) = [each for each in reports if each.start_ms < 1200 + at_ms <= each.end_ms]
        faces = sorted(report.faces, key=lambda face: -face.x)
        assert [face.lips for face in faces] == ["moving", "resting"]
    visitor = [event.visitor for event in events if isinstance(event, Presence)][-1]
    assert [face.id for face in faces if face.engaged] == [visitor]


COVERS = {
    "mask": lambda part, skin: (220, 180, 130),
    "skin-coloured mask": lambda part, skin: skin,
    "blur": lambda part, skin: cv2.GaussianBlur(part, (0, 0), 7),
    "fingers": lambda part, skin: skin * np.where(np.indices(part.shape)[0] % 12 < 2, 0.6, 1),
}


@pytest.mark.parametrize("cover", COVERS)
def test_covered_lips_are_unknown(agent, speaker, cover):
    picture = speaker[0].copy()
    picture[MOUTH] = COVERS[cover](picture[MOUTH], picture[175, 150])
    assert states(spans(agent, swaying(picture) * 2)) == {"unknown"}


def test_a_slow_camera_cannot_show_that_lips_rest(agent, speaker):
    assert states(spans(agent, swaying(speaker[0]), step_ms=300)) == {"unknown"}


def test_lips_in_the_dark_do_not_rest(agent, speaker):
    assert "resting" not in states(spans(agent, [each // 6 for each in swaying(speaker[0]) * 2]))


@pytest.mark.parametrize("name", ["brbk7n", "swiz3n"])
def test_clear_and_silent_lips_rest(agent, data, name):
    reports = spans(agent, swaying(talking(data, name)[-1]) * 2)
    assert states(each for each in reports if each.start_ms >= 800) == {"resting"}

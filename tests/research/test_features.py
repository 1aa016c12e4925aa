import sys

import cv2
import numpy as np
import pandas as pd
import pytest

from avatar.cli import main
from avatar.errors import InputError
from avatar.research.features import write_features
from avatar.research.recording import Recording
from avatar.research.writer import RecordingWriter
from bus.events import Video
from tests.research.test_clip import ffmpeg


@pytest.fixture
def stills(data, recording, tmp_path):
    """A recording of an empty room, a broken frame, and two people, of whom one then leaves."""
    palm, thumb = (
        cv2.imread(str(data / "vision/standing" / name))
        for name in ("palm_01453c01.jpg", "up_06dc2d88.jpg")
    )
    both, one = np.hstack([palm, thumb]), np.hstack([0 * palm, thumb])
    empty, both, one = (cv2.imencode(".jpg", each)[1].tobytes() for each in (0 * both, both, one))
    header = Recording(recording).header
    writer = RecordingWriter(tmp_path / "stills.mcap", header)
    for number, jpeg in enumerate([empty, b"broken", both, both, one]):
        at_ms = header.start_ms + 40 * number
        writer.add(Video(jpeg=jpeg, width=640, height=480, start_ms=at_ms, end_ms=at_ms))
    writer.close()
    return writer.path


def test_every_frame_of_a_video_has_its_row(data, tmp_path, monkeypatch):
    clip, out = tmp_path / "clip.mkv", tmp_path / "out.csv"
    ffmpeg("-i", data / "vision/talking/bbaf2n.mpg", "-an", "-frames:v", 10, clip)
    arguments = ["avatar", "features", str(clip), "--csv", str(out), "--landmarks"]
    monkeypatch.setattr(sys, "argv", arguments)
    with pytest.raises(SystemExit, match="0"):
        main()
    table = pd.read_csv(out)
    assert list(table.frame) == list(range(10))
    assert set(table.time_ms.diff().dropna()) == {40}
    assert set(table.person) == set(table.people) == {1}
    assert table.attention.min() > 0.5
    assert (table.face_1_x_frac - table.box_left_frac).between(0, table.box_width_frac).all()


def test_people_keep_their_ids_and_hands_and_nobody_is_not_a_missing_frame(stills, tmp_path):
    assert write_features(stills, tmp_path / "out.csv") == [
        "some frames are not pictures, and have no row"
    ]
    table = pd.read_csv(tmp_path / "out.csv")
    assert list(table.time_ms) == [0, 80, 80, 120, 120, 160]
    assert list(table.people) == [0, 2, 2, 2, 2, 1]
    assert table.iloc[0].drop(["frame", "time_ms", "people"]).isna().all()
    by_place = table.dropna(subset="person").groupby(table.box_left_frac > 0.5)
    for (_, rows), pose in zip(by_place, ("open_palm", "thumbs_up"), strict=True):
        assert rows.person.nunique() == 1
        assert pose in {*rows.left_hand_pose, *rows.right_hand_pose}


def test_an_interrupted_run_leaves_the_old_table(stills, tmp_path, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    out = tmp_path / "tables" / "out.csv"
    out.parent.mkdir()
    out.write_text("old")
    monkeypatch.setattr("avatar.research.features.Tracker.look", interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_features(stills, out)
    assert [path.read_text() for path in out.parent.iterdir()] == ["old"]


def test_a_file_with_no_pictures_and_a_table_over_a_recording_are_refused(recording, tmp_path):
    with pytest.raises(InputError, match="no pictures"):
        write_features(recording, tmp_path / "out.csv")
    with pytest.raises(InputError, match="name of its own"):
        write_features(recording, recording)

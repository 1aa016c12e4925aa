"""Kiosks whose folders have one name, or names in another script, stay apart."""

import os
import shutil

import pytest

from avatar.console.question_counts import Tally
from avatar.kiosk.folder import open_kiosk
from avatar.kiosk.settings import RecordingSettings
from avatar.research.retention import delete_old, recording_name


@pytest.fixture
def start(tmp_path, monkeypatch):
    monkeypatch.setenv("AVATAR_STATE", str(tmp_path / "state"))

    def start(name, claim=True):
        (tmp_path / name).mkdir(parents=True, exist_ok=True)
        return open_kiosk(tmp_path / name, claim=claim)

    return start


@pytest.mark.parametrize("pair", [("a/desk", "b/desk"), ("受付", "案内"), ("a+b", "a#b")])
def test_they_share_no_topic_count_or_recording(start, pair):
    first, second = map(start, pair)
    assert first.id != second.id
    assert not set(first.id + second.id) & set("/+#")
    assert Tally.of(first).file != Tally.of(second).file
    assert first.names.recordings != second.names.recordings
    assert [start(name, claim=False).id for name in pair] == [first.id, second.id]


@pytest.mark.parametrize("name", ["desk", "Front desk", "受付"])
def test_counts_of_an_earlier_release_stay_with_the_folder_of_their_name(start, name):
    assert Tally.of(start(name)).file.name == f"{name}.sqlite"


def test_a_folder_that_was_moved_keeps_its_names(start, tmp_path):
    before = start("old/desk").names
    shutil.move(tmp_path / "old", tmp_path / "new")
    assert start("new/desk").names == before


def test_a_lone_worker_s_copy_uses_the_gateway_s_topics(start):
    assert start("gateway/desk").id == start("copy/desk", claim=False).id == "desk"


def test_one_s_limit_deletes_no_recording_that_may_be_the_other_s(start, tmp_path):
    start("a/desk"), start("b/desk")
    first, second = start("a/desk"), start("b/desk")
    folder = tmp_path / "recordings"
    folder.mkdir()
    own, other = (folder / recording_name(kiosk.names, "s", 1) for kiosk in (first, second))
    unknown = folder / "desk_20200101T000000Z_s_1.mcap"
    for file in (own, other, unknown):
        file.write_bytes(b"x")
    os.utime(own, (0, first.names.own_since_s + 1))
    os.utime(unknown, (0, 0))
    delete_old(folder, first.names, RecordingSettings(keep_gb=1e-12), ())
    assert set(folder.iterdir()) == {other, unknown}

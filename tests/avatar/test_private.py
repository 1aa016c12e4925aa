"""Whatever holds a visitor's words or face is its owner's alone, under any umask."""

import os
import stat
from datetime import date

import pytest

from avatar.api import Replayer, export
from avatar.commands.report import report
from avatar.console.question_counts import Tally
from avatar.kiosk.folder import open_kiosk
from bus.events import Audio
from tests.research.scripted import Scene, record, scripted


@pytest.fixture(autouse=True)
def open_umask():
    before = os.umask(0)
    yield
    os.umask(before)


def open_to_others(folder):
    paths = [folder, *folder.rglob("*")]
    return [path.name for path in paths if path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)]


def visit(scene):
    scene.arrives().publish(Audio(pcm=bytes(32_000)))
    scene.asks().wait(6000).leaves()


def test_recordings_and_their_exports(tmp_path):
    (file,) = record(tmp_path / "new" / "recordings", scripted(visit))
    for suffix in ("html", "csv", "jsonl", "eaf", "mp4", "webm"):
        export(Replayer().open(file), tmp_path / "new" / "exports" / f"visit.{suffix}")
    assert len(list((tmp_path / "new" / "exports").iterdir())) == 6
    assert open_to_others(tmp_path / "new") == []


def test_recordings_of_an_earlier_release_are_shut_but_a_shared_folder_is_not(tmp_path):
    for name in ("own", "shared"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "museum_20260101T000000Z_a_1.mcap").touch()
    (tmp_path / "shared" / "notes.txt").touch()
    for name in ("own", "shared"):
        record(tmp_path / name, scripted(Scene.visit))
    assert open_to_others(tmp_path / "own") == []
    assert open_to_others(tmp_path / "shared") == ["shared", "notes.txt"]


def test_counts_and_the_report(tmp_path, monkeypatch):
    monkeypatch.setenv("AVATAR_STATE", str(tmp_path / "state"))
    kiosk = open_kiosk()
    Tally.of(kiosk).describe(kiosk, date.today())
    file = tmp_path / "state" / "report.csv"
    report(csv=file)
    assert file.exists()
    assert open_to_others(tmp_path / "state") == []

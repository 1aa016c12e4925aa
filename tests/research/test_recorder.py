import json
import os
import resource
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import jsonschema
import msgspec
import pytest
from mcap.reader import make_reader
from structlog.testing import capture_logs

from avatar.errors import InputError
from avatar.factories import recipe
from avatar.kiosk.folder import Kiosk, open_kiosk
from avatar.kiosk.settings import Settings
from avatar.research.provenance import describe_kiosk, model_hashes
from avatar.research.recorder import Recorder
from avatar.research.recording import Recording
from avatar.research.replay import Replayer
from bus.events import Audio, Cue, Introduction, PlayedAudio, Speech, Status, Transcript, Video
from models.store import Store, file_sha256
from tests.research.scripted import Scene, record, scripted, stamped

MEDIA = (
    Audio(pcm=b"\1\2" * 512, gap=True),
    PlayedAudio(pcm=b"\3\4" * 512),
    Video(jpeg=b"\xff\xd8", width=4, height=3),
)


def museum_with(**tables):
    museum = open_kiosk()
    settings = msgspec.to_builtins(museum.settings) | tables
    return Kiosk.at(museum.folder, msgspec.convert(settings, Settings))


def visit_with_media(scene):
    scene.arrives()
    for event in (*MEDIA, Speech(utterance=9, first_sample=0, rate=1, pcm=b"00")):
        scene.publish(event)
    scene.publish(Cue(name="door.bell", fields={"floor": 2}))
    scene.asks().wait(6000).leaves()


def words(file):
    return [event.text for event in Recording(file).events() if isinstance(event, Transcript)]


def test_the_mcap_library_reads_it_and_every_message_fits_its_schema(tmp_path):
    (file,) = record(tmp_path, scripted(visit_with_media))
    with file.open("rb") as stream:
        reader = make_reader(stream, validate_crcs=True)
        messages = list(reader.iter_messages())
        assert reader.get_summary().statistics.message_count == len(messages)
    for schema, _, message in messages:
        jsonschema.Draft202012Validator(json.loads(schema.data)).validate(json.loads(message.data))
    schemas = {channel.topic: schema.name for schema, channel, _ in messages}
    assert schemas["media/audio"] == schemas["media/played"] == "foxglove.RawAudio"
    assert schemas["media/video"] == "foxglove.CompressedImage"
    assert "door.bell" in schemas
    assert "media/speech" not in schemas


def test_every_visit_of_a_session_names_the_participant_and_condition_of_its_hello(tmp_path):
    def study(scene):
        scene.publish(Introduction(participant="P07", condition="silent"))
        scene.wait(60_000).visit().visit()
        scene.publish(Introduction(participant="P08"))
        scene.visit()

    headers = [Recording(file).header for file in record(tmp_path, scripted(study))]
    labels = [(header.participant, header.condition) for header in headers]
    assert labels == [("P07", "silent"), ("P07", "silent"), ("P08", "")]
    old = Recording(Path(__file__).with_name("version-1.mcap")).header
    assert (old.participant, old.condition) == ("", "")


def test_media_comes_back_unchanged(tmp_path):
    (file,) = record(tmp_path, scripted(visit_with_media))
    times = {"start_ms": 8001, "end_ms": 8001, "published_ms": 8001}
    assert list(Recording(file).media()) == [msgspec.structs.replace(m, **times) for m in MEDIA]


def test_events_only_stores_no_sound_or_picture(tmp_path):
    kiosk = museum_with(recording={"events_only": True})
    (file,) = record(tmp_path, scripted(visit_with_media), kiosk)
    assert list(Recording(file).media()) == []
    assert Replayer().open(file).failure() is None


def test_each_visitor_has_a_file_that_holds_nobody_else(tmp_path):
    def two_visitors(scene):
        scene.arrives().asks("First").wait(4000).leaves()
        scene.arrives().asks("Second").wait(4000).leaves()

    first, second = record(tmp_path, scripted(two_visitors))
    assert (words(first), words(second)) == (["First"], ["Second"])
    assert not any(b"First" in msgspec.json.encode(e) for e in Recording(second).events())


def test_the_question_that_began_the_visit_is_in_the_file(tmp_path):
    def unseen(scene):
        scene.publish(Status(down=("speaker",)))
        scene.publish(MEDIA[0])
        scene.wait(60_000).publish(MEDIA[0])
        scene.asks().wait(4000).ends()

    (file,) = record(tmp_path, scripted(unseen))
    assert words(file) == ["When do you close?"]
    assert [media.published_ms for media in Recording(file).media()] == [60_001]


def test_nothing_is_written_while_nobody_visits(tmp_path):
    assert record(tmp_path, [stamped(MEDIA[0], 5)]) == []


def test_sessions_do_not_mix(tmp_path):
    events = []
    one, two = Scene(events.append, "one").arrives(), Scene(events.append, "two").arrives()
    one.asks("First")
    two.asks("Second")
    assert sorted(map(words, record(tmp_path, events))) == [["First"], ["Second"]]


def test_no_secret_is_recorded():
    kiosk = museum_with(
        agents={"reader": {"key": "hunter2"}},
        network={"ice_servers": [{"url": "turn:localhost", "username": "hunter2"}]},
        nlp={"llm": [{"url": "http://me:hunter2@localhost/v1?key=hunter2", "model": "small"}]},
    )
    header = describe_kiosk(kiosk)
    assert b"hunter2" not in msgspec.json.encode(header)
    assert header.settings["nlp"]["llm"][0]["model"] == "small"


def test_the_models_are_named_by_the_hashes_of_their_files(tmp_path):
    store = Store(tmp_path)
    (model, *_) = recipe("speaker").models(open_kiosk())
    (tmp_path / model.name).mkdir()
    (tmp_path / model.name / "weights").write_text("1")
    expected = {f"{model.name}/weights": file_sha256(tmp_path / model.name / "weights")}
    assert model_hashes(open_kiosk(), store) == expected


@pytest.mark.parametrize("limit", [{"keep_days": 2}, {"keep_gb": 1500e-9}])
def test_retention_deletes_the_oldest_of_our_own_files_only(tmp_path, limit):
    ages = {
        "museum_20260101T000000Z_a_1.mcap": 3,
        "museum_20260103T000000Z_a_2.mcap": 1,
        "other_20260101T000000Z_a_1.mcap": 3,
        "keep this_3.mcap": 3,
    }
    for name, days in ages.items():
        (tmp_path / name).write_bytes(bytes(1000))
        os.utime(tmp_path / name, (0, time.time() - days * 86_400))
    left = record(tmp_path, [], museum_with(recording=limit))
    assert {file.name for file in left} == set(list(ages)[1:])


def test_nothing_is_deleted_unless_a_limit_is_set_and_a_deletion_is_logged(tmp_path):
    old = tmp_path / "museum_20200101T000000Z_a_1.mcap"
    old.touch()
    os.utime(old, (0, 0))
    assert record(tmp_path, []) == [old]
    with capture_logs() as lines:
        assert record(tmp_path, [], museum_with(recording={"keep_days": 30})) == []
    assert [(line["event"], line["file"]) for line in lines] == [("recording deleted", str(old))]


def test_a_folder_that_cannot_be_made_is_refused_at_once(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="Name another folder"):
        record(tmp_path / "file" / "recordings", [])


def test_a_stalled_disk_drops_media_first_and_counts_it(tmp_path, monkeypatch):
    disk, drops = threading.Event(), []
    monkeypatch.setattr("avatar.research.recorder.model_hashes", lambda *_: disk.wait() and {})
    recorder = Recorder(tmp_path, open_kiosk(), Store(tmp_path), lambda *drop: drops.append(drop))
    for event in [stamped(MEDIA[0], 1)] * 1500 + scripted(Scene.visit):
        recorder.saw(event)
    disk.set()
    recorder.close()
    assert drops == [("recording", 1)] * 500
    assert Replayer().open(*tmp_path.glob("*.mcap")).failure() is None


def wait_for(condition):
    while not condition():
        time.sleep(0.05)


def holds_the_question(folder):
    try:
        return any(map(words, folder.glob("*.mcap")))
    except InputError:  # It is being opened.
        return False


def assert_is_a_whole_file(folder):
    (file,) = folder.glob("*.mcap")
    with file.open("rb") as stream:
        topics = {channel.topic for _, channel, _ in make_reader(stream).iter_messages()}
    assert "voice.transcript" in topics
    assert Replayer().open(file).failure() is None


def record_until_killed(folder):
    recorder = Recorder(folder, open_kiosk(), Store(folder))
    Scene(recorder.saw).arrives().asks().wait(4000)
    wait_for(lambda: holds_the_question(folder))
    os.kill(os.getpid(), signal.SIGKILL)


def record_until_full(folder):
    recorder = Recorder(folder, open_kiosk(), Store(folder))
    scene = Scene(recorder.saw).arrives().asks().wait(4000)
    wait_for(lambda: holds_the_question(folder))
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
    scene.publish(Audio(pcm=os.urandom(200_000)))
    wait_for(lambda: not recorder.active)
    scene.leaves().visit()
    recorder.close()


def in_a_process(function, folder):
    script = (
        f"import sys, pathlib, tests.research.test_recorder as t;"
        f"t.{function.__name__}(pathlib.Path(sys.argv[1]))"
    )
    command = [sys.executable, "-c", script, folder]
    return subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, timeout=90)


def test_after_a_kill_the_file_opens_and_verifies(tmp_path):
    assert in_a_process(record_until_killed, tmp_path).returncode == -signal.SIGKILL
    assert_is_a_whole_file(tmp_path)


def test_a_full_disk_stops_the_recording_and_nothing_else(tmp_path):
    child = in_a_process(record_until_full, tmp_path)
    assert child.returncode == 0
    assert b"recording stopped" in child.stdout + child.stderr
    assert_is_a_whole_file(tmp_path)

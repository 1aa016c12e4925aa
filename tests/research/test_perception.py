import json
import re
import shutil
import struct
from pathlib import Path

from avatar.api import Decision, Gesture, Recording, Replayer, Transcript, export
from bus.events import encode
from tests.research.test_clip import ffmpeg

FIXTURE = Path(__file__).with_name("version-1.mcap")


def words(events):
    heard = " ".join(e.text for e in events if isinstance(e, Transcript) and e.final)
    return " ".join(re.findall(r"\w+", heard.lower()))


def speech(events):
    return [e.action for e in events if isinstance(e, Decision) and e.channel == "speech"]


def test_every_sample_file_replays_and_the_speech_variants_agree(data, replayer):
    rows = (data / "media" / "labels.tsv").read_text().splitlines()[1:]
    heard = {}
    for name in (row.partition("\t")[0] for row in rows):
        events = list(replayer.open(data / "media" / name).events())
        assert any(event.type == "session.end" for event in events)
        heard[name] = words(events)
    variants = [text for name, text in heard.items() if name.startswith("speech")]
    assert variants == ["the more proposals the more credit"] * 5


def test_a_rotated_copy_gives_the_same_gestures(data, replayer, tmp_path):
    stills = [data / "vision/standing" / name for name in ("up_06dc2d88.jpg", "palm_01453c01.jpg")]
    inputs = [word for still in stills for word in ("-loop", 1, "-t", 1.5, "-r", 10, "-i", still)]
    upright, turned, tagged = (tmp_path / f"{name}.mp4" for name in ("upright", "turned", "tagged"))
    ffmpeg(*inputs, "-filter_complex", "concat=n=2", "-preset", "ultrafast", upright)
    ffmpeg("-i", upright, "-vf", "transpose=cclock", "-preset", "ultrafast", turned)
    # The track header's display matrix: none, and then a quarter turn clockwise.
    identity = struct.pack(">9i", 2**16, 0, 0, 0, 2**16, 0, 0, 0, 2**30)
    quarter = struct.pack(">9i", 0, 2**16, 0, -(2**16), 0, 0, 0, 0, 2**30)
    tagged.write_bytes(quarter.join(turned.read_bytes().rsplit(identity, 1)))

    def gestures(path):
        return [e.gesture for e in replayer.open(path).events() if isinstance(e, Gesture)]

    assert gestures(upright) == gestures(tagged) == ["thumbs_up", "open_palm"]


def test_a_talking_head_is_seen_and_heard_the_same_way_every_time(data, replayer, tmp_path):
    replay = replayer.open(data / "vision" / "talking" / "id2_vcd_swwp2s.mpg")
    events = list(replay.events())
    assert any(event.type == "vision.presence" and event.engaged for event in events)
    assert "white" in words(events)  # Of "Set white with P two soon".
    export(replay, tmp_path / "again.mcap")
    assert list(map(encode, Recording(tmp_path / "again.mcap").events())) == list(
        map(encode, events)
    )
    assert Replayer().open(tmp_path / "again.mcap").failure() is None


def test_the_media_of_a_recording_goes_through_the_agents_again(replayer):
    events = list(replayer.open(FIXTURE).events())
    assert words(events).split()[1:] == ["do", "you", "close", "stop"]  # "When", or "one".
    assert speech(events)[-2:] == ["pause", "stop"]


def test_a_folder_replays_file_by_file_past_a_bad_one(data, tmp_path, avatar_replay, monkeypatch):
    monkeypatch.setattr("avatar.factories.vision.load", None)  # Sound alone must not need it.
    (tmp_path / "a.wav").touch()
    (tmp_path / "notes.txt").write_text("Not for replay.")
    shutil.copy(data / "media" / "speech.mp3", tmp_path / "b: take 2.MP3")
    result = avatar_replay(tmp_path, "--json", "--export", tmp_path / "out" / "{name}.jsonl")
    assert result.status == 2
    assert "a.wav: the file is empty" in result.err and "notes.txt" in result.err
    events = [json.loads(line) for line in result.out.splitlines()]
    assert {event["session"] for event in events} == {"b: take 2.MP3"}
    assert "finished" in [event.get("status") for event in events]  # The reply was played out.
    assert (tmp_path / "out" / "b: take 2.jsonl").read_text() == result.out

import json
import subprocess
import sys
from pathlib import Path

import pytest
from msgspec.structs import replace

from avatar.drivers.stamping import Stamper
from avatar.factories import arbitrator
from avatar.kiosk.folder import open_kiosk
from avatar.research.recording import Recording
from avatar.research.replay import Replayer
from bus.events import Cue, Decision, Event, JournalEntry, Presence, SessionEnd, Status, encode
from tests.research.scripted import Scene, record, rewrite, scripted, stamped

FIXTURE = Path(__file__).with_name("version-1.mcap")


def matrix(folder, text):
    (folder / "other.toml").write_text(text)
    return folder / "other.toml"


def test_a_recording_replays_to_the_same_bytes(recording, avatar_replay):
    result = avatar_replay(recording, "--json", "--verify")
    assert result.status == 0
    assert result.out.encode().splitlines() == list(map(encode, Recording(recording).events()))
    assert '"action":"stop"' in result.out


def test_the_fixture_of_version_1_verifies_with_no_model_library():
    script = (
        "import sys; from avatar.api import Replayer;"
        "assert Replayer().open(sys.argv[1]).failure() is None;"
        "assert not {'onnxruntime', 'av', 'aiomqtt'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", script, FIXTURE], check=True)
    assert Recording(FIXTURE).has_sound
    assert Recording(FIXTURE).has_picture


def test_a_later_visit_verifies_from_its_own_starting_state(tmp_path):
    files = record(tmp_path, scripted(lambda scene: scene.visit().visit().visit()))
    assert [Replayer().open(file).failure() for file in files] == [None, None, None]


def test_a_copy_made_by_another_tool_verifies(recording, tmp_path, avatar_replay):
    assert avatar_replay(rewrite(recording, tmp_path / "copy.mcap"), "--verify").status == 0


def _on_its_channel(fields):
    return fields | {"gesture": "wave"} if fields.get("gesture") else fields


def _in_the_journal(fields):
    return fields | {"event": _on_its_channel(fields["event"])} if fields.get("event") else fields


def _words_that_no_rule_reads(fields):
    return fields | {"text": "Hello"} if fields["type"] == "voice.transcript" else fields


def _deleted(fields):
    return None if fields.get("gesture") else fields


def _unreadable(fields):
    return fields | {"event": {"type": "vision.gesture"}} if fields.get("event") else fields


@pytest.mark.parametrize(
    "change", [_on_its_channel, _in_the_journal, _words_that_no_rule_reads, _deleted, _unreadable]
)
def test_an_altered_percept_fails(recording, tmp_path, avatar_replay, change):
    result = avatar_replay(rewrite(recording, tmp_path / "altered.mcap", change), "--verify")
    assert result.status == 1
    assert "not verified: an event soon after" in result.err
    assert "today's arbitrator" not in result.err


def test_decisions_are_taken_afresh_and_not_copied(recording, tmp_path):
    replay = Replayer().open(rewrite(recording, tmp_path / "altered.mcap", _in_the_journal))
    first = next(replay.differences())
    assert "stop" in [decision.action for decision in first.recorded]
    assert "stop" not in [decision.action for decision in first.replayed]
    assert "decisions differ" in replay.failure()


def test_another_arbitrators_recording_is_told_from_an_altered_one_and_stays_whole(
    tmp_path, avatar_replay
):
    def otherwise(event):
        is_stop = isinstance(event, Decision) and event.action == "stop"
        return replace(event, action="pause") if is_stop else event

    (file,) = record(tmp_path, list(map(otherwise, scripted(Scene.visit))))
    result = avatar_replay(file, "--verify")
    assert result.status == 1
    assert "today's arbitrator decides otherwise" in result.err
    assert "not as it was recorded" not in result.err
    assert list(Replayer().open(file).events()) == list(Recording(file).events())


def test_a_cue_whose_name_has_since_become_a_type_is_no_alteration(tmp_path):
    events = scripted(Scene.visit)
    cue = replace(stamped(Cue(name="input.language", fields={"code": 7}), 2), id="panel/1/1")
    recording = Recording(*record(tmp_path, [*events[:8], cue, *events[8:]]))
    assert cue in list(recording.events())
    assert not recording.faults


def test_a_lost_journal_entry_fails(tmp_path):
    events = scripted(Scene.visit)
    events = [e for e in events if not (isinstance(e, JournalEntry) and e.number == 6)]
    assert "missing" in Replayer().open(*record(tmp_path, events)).failure()


def test_a_file_with_no_decisions_fails(recording, tmp_path, avatar_replay, data):
    def header_only(fields):
        return fields if fields["type"] == "recording.header" else None

    bare = rewrite(recording, tmp_path / "bare.mcap", header_only)
    assert avatar_replay(bare, "--verify").status == 1
    assert avatar_replay(data / "media" / "speech.mp3", "--verify").status == 1


@pytest.mark.parametrize("sent", [0, 1])
def test_an_arbitrator_killed_between_an_entry_and_its_decisions(tmp_path, sent):
    events = scripted(lambda scene: scene.arrives().asks().wait(1000))
    last = max(n for n, e in enumerate(events) if isinstance(e, JournalEntry) and e.decisions > 1)
    events = events[: last + 1 + sent]
    core, stamper = arbitrator.load(open_kiosk(), None).open(), Stamper("one", "arbitrator", 2)
    status = Status(camera=True, in_visit=True, last_visit=1, last_utterance=2)
    for at_ms, cue in enumerate([status, Presence(people=1, engaged=True), SessionEnd()], 20_000):
        events.append(replace(stamped(cue, at_ms), id=f"gateway/1/{at_ms}"))
        outputs = core.handle(events[-1], at_ms)
        events += [stamper.stamp(each, at_ms) for each in outputs if isinstance(each, Event)]
    replay = Replayer().open(*record(tmp_path, events))
    assert replay.failure() is None
    assert any(e.id.startswith("arbitrator/2/") for e in replay.events())


def test_another_matrix_shows_what_changes_and_where_it_diverges(
    recording, tmp_path, avatar_replay
):
    rule = next(
        e.rule
        for e in Recording(recording).events()
        if isinstance(e, Decision) and e.action == "stop"
    )
    other = matrix(tmp_path, f"[rules.{rule}]\nenabled = false\n")
    lines = avatar_replay(recording, "--matrix", other).out.splitlines()
    assert lines[0].startswith("-")
    assert f"stop  [{rule}]" in lines[0]
    assert sum(line.startswith("!") for line in lines) == 1
    assert avatar_replay(recording, "--matrix", other, "--verify").status == 1
    events = map(json.loads, avatar_replay(recording, "--matrix", other, "--json").out.splitlines())
    assert rule not in {event.get("rule") for event in events}


def test_a_rule_that_never_applies_changes_nothing(recording, tmp_path):
    text = '[rules.bell]\ncues = [{ type = "door.bell" }]\npriority = 5\naction = "stop"\n'
    replay = Replayer(matrix=matrix(tmp_path, text)).open(recording)
    assert replay.decisions.is_variant
    assert list(replay.differences()) == []


def test_another_matrix_keeps_its_own_timers(recording, tmp_path):
    text = (
        '[rules.hesitate]\ncues = [{ type = "vision.gesture" }]\npriority = 800\n'
        'action = "wait"\nfor_ms = 137\n'
    )
    replay = Replayer(matrix=matrix(tmp_path, text)).open(recording)
    (gesture,) = (event for event in replay.events() if event.type == "vision.gesture")
    moments = {event.published_ms for event in Recording(recording).events()}
    (late,) = (d for d in replay.differences() if d.at_ms not in moments)
    assert late.at_ms == gesture.end_ms + 137
    assert late.replayed[0].causes == (gesture.id,)


def test_the_timeline_gives_rule_and_stage_times(recording, avatar_replay):
    out = avatar_replay(recording).out
    assert 'heard "When do you close?"' in out
    assert 'say "We close at six in the evening."  [' in out
    assert "hearing 150, understanding 10" in out


def test_a_recording_cut_short_is_used_as_far_as_it_goes(tmp_path, avatar_replay):
    whole = FIXTURE.read_bytes()
    (tmp_path / "cut.mcap").write_bytes(whole[: len(whole) * 3 // 4])
    result = avatar_replay(tmp_path / "cut.mcap")
    assert result.status == 0
    assert "cut short" in result.err
    assert "decision" in result.out


def test_no_cut_or_flipped_byte_crashes_it(recording, tmp_path, avatar_replay):
    whole = recording.read_bytes()
    for at in range(9, len(whole), len(whole) // 25):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1 :]):
            (tmp_path / "damaged.mcap").write_bytes(damaged)
            assert avatar_replay(tmp_path / "damaged.mcap").status in (0, 2)


def test_a_later_format_is_refused_by_name(recording, tmp_path, avatar_replay):
    later = rewrite(recording, tmp_path / "v2.mcap", lambda fields: fields | {"format_version": 2})
    result = avatar_replay(later)
    assert result.status == 2
    assert "version 2" in result.err

import dataclasses
from pathlib import Path

import pympi
import pytest
import webvtt
from praatio import textgrid

from avatar.api import Replayer, export
from avatar.errors import InputError
from bus.events import Playback, Transcript, VoiceActivity, Word

FIXTURE = Path(__file__).with_name("version-1.mcap")
AWKWARD = 'café "é" <b> & --> \n\nnext'


def voice(speaker, start_ms, end_ms, text):
    span = {"start_ms": start_ms, "end_ms": end_ms, "published_ms": end_ms, "speaker": speaker}
    yield VoiceActivity(stretch=1, speaking=True, **span | {"published_ms": start_ms})
    yield VoiceActivity(stretch=1, speaking=False, **span)
    if text:
        words = (Word(word=text.split()[0], start_ms=start_ms, end_ms=start_ms + 300),)
        yield Transcript(text=text, words=words, **span)


def playback(at_ms, status, text=""):
    times = {"start_ms": at_ms, "end_ms": at_ms, "published_ms": at_ms}
    return Playback(utterance=1, status=status, text=text, **times)


def replay_of(run, path):
    replay = Replayer().open(FIXTURE)
    replay.source.path, replay.source.start_ms = path, 0
    return dataclasses.replace(replay, run=lambda _media: run())


@pytest.fixture
def talk(tmp_path):
    """Two voices overlap, one coughs, and the avatar pauses twice, the second time for good."""
    events = [
        *voice("channel 1", 1000, 3000, AWKWARD),
        *voice("channel 2", 2000, 4000, "Yes indeed"),
        *voice("channel 1", 6000, 6300, ""),
        playback(5000, "started"),
        playback(6000, "paused", "We close"),
        playback(7000, "resumed", "We close"),
        playback(8000, "paused", "We close at six"),
        playback(9000, "stopped", "We close at six"),
    ]
    (tmp_path / "media").mkdir()
    (tmp_path / "media" / "take 2.wav").write_bytes(b"RIFF")
    in_order = sorted(events, key=lambda event: event.published_ms)
    return replay_of(lambda: iter(in_order), tmp_path / "media" / "take 2.wav")


def test_elan_and_praat_get_a_tier_for_each_speaker_and_no_speech_in_pauses(talk, tmp_path):
    export(talk, tmp_path / "a.eaf", tmp_path / "a.TextGrid")
    eaf, grid = pympi.Eaf(tmp_path / "a.eaf"), textgrid.openTextgrid(tmp_path / "a.TextGrid", False)
    expected = {
        "voice: channel 1 activity": [(1000, 3000, "voice"), (6000, 6300, "voice")],
        "voice: channel 1 words": [(1000, 3000, AWKWARD.replace("\n", " "))],
        "voice: channel 2 activity": [(2000, 4000, "voice")],
        "voice: channel 2 word times": [(2000, 2300, "Yes")],
        "speaker: speech": [(5000, 6000, "We close"), (7000, 8000, "at six (stopped)")],
    }
    for name, spans in expected.items():
        assert eaf.get_annotation_data_for_tier(name) == spans
        assert [(1000 * a, 1000 * b, text) for a, b, text in grid.getTier(name).entries] == spans
    assert grid.validate()
    assert pympi.TextGrid(tmp_path / "a.TextGrid").tier_num == len(eaf.get_tier_names())


def test_rttm_and_webvtt_say_who_spoke(talk, tmp_path):
    export(talk, tmp_path / "a.rttm", tmp_path / "a.vtt")
    assert (tmp_path / "a.rttm").read_text().splitlines() == [
        "SPEAKER take_2 1 1.000 2.000 <NA> <NA> channel_1 <NA> <NA>",
        "SPEAKER take_2 1 2.000 2.000 <NA> <NA> channel_2 <NA> <NA>",
        "SPEAKER take_2 1 5.000 1.000 <NA> <NA> avatar <NA> <NA>",
        "SPEAKER take_2 1 7.000 1.000 <NA> <NA> avatar <NA> <NA>",
    ]
    assert [(cue.start, cue.voice, cue.text) for cue in webvtt.read(tmp_path / "a.vtt")] == [
        ("00:00:01.000", "channel 1", 'café "é" &lt;b&gt; &amp; --&gt;   next'),
        ("00:00:02.000", "channel 2", "Yes indeed"),
        ("00:00:05.000", "avatar", "We close"),
        ("00:00:07.000", "avatar", "at six"),
    ]


@pytest.mark.parametrize("folder", [".", "media", "out/elan"])
def test_elans_relative_path_leads_to_the_media(talk, tmp_path, folder):
    export(talk, tmp_path / folder / "a.eaf")
    (link,) = pympi.Eaf(tmp_path / folder / "a.eaf").get_linked_files()
    assert link["RELATIVE_MEDIA_URL"].startswith(".")
    assert (tmp_path / folder / link["RELATIVE_MEDIA_URL"]).samefile(talk.path)


@pytest.mark.parametrize(
    ("fault", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(28, "No space left"), InputError)],
)
def test_an_interrupted_export_leaves_the_folder_as_it_was(talk, tmp_path, fault, raised):
    def run():
        yield from talk.events()
        raise fault

    suffixes = ("csv", "jsonl", "eaf", "TextGrid", "rttm", "vtt", "mp4", "html", "mcap")
    (out := tmp_path / "out").mkdir()
    old = [out / f"old.{suffix}" for suffix in suffixes]
    for path in old:
        path.write_text("whole")
    replay = dataclasses.replace(replay_of(run, talk.path), decisions=None)
    with pytest.raises(raised):
        export(replay, *old, *(out / f"new.{suffix}" for suffix in suffixes))
    assert {path: path.read_text() for path in out.iterdir()} == dict.fromkeys(old, "whole")


def test_an_export_to_a_link_replaces_the_file_behind_it(talk, tmp_path):
    (tmp_path / "kept.vtt").write_text("old")
    (tmp_path / "link.vtt").symlink_to(tmp_path / "kept.vtt")
    export(talk, tmp_path / "link.vtt")
    assert (tmp_path / "kept.vtt").read_text().startswith("WEBVTT")

import csv
import re
import wave
from pathlib import Path

import numpy as np
import pytest
from scipy.signal import fftconvolve

from avatar.api import Recording, Replayer, Transcript, export
from avatar.errors import InputError
from avatar.research.by_face import by_face
from avatar.research.channels import separate
from avatar.research.clip import Clip
from bus.events import SAMPLE_RATE, Audio, Lips, Talker, VoiceActivity, Word, encode
from tests.research.test_clip import ffmpeg

FIXTURE = Path(__file__).with_name("version-1.mcap")
SIDES = {"channel 1": "call_0002f70f_agent.flac", "channel 2": "call_0002f70f_caller.flac"}


@pytest.fixture(scope="module")
def observer():
    return Replayer(observe=True)


@pytest.fixture(scope="module")
def sides(data):
    clips = (Clip(data / "turns" / name).inputs() for name in SIDES.values())
    sounds = [np.frombuffer(b"".join(chunk.pcm for chunk in clip), "<i2") for clip in clips]
    return np.array(
        [np.pad(each, (0, max(map(len, sounds)) - len(each))) for each in sounds], float
    )


def stereo(path, left, right):
    with wave.open(str(path), "wb") as file:
        file.setparams((2, 2, SAMPLE_RATE, 0, "NONE", ""))
        file.writeframes(np.stack([left, right], 1).clip(-32768, 32767).astype("<i2").tobytes())
    return path


def across_a_room(sound, level_db, seed=0):
    """5 ms later, and half of it reverberation that takes 0.4 s to fall by 60 dB."""
    tail = np.random.default_rng(seed).normal(size=6400) * np.logspace(0, -3, 6400)
    response = np.concatenate([np.zeros(80), [1], tail / np.linalg.norm(tail)]) / np.sqrt(2)
    return fftconvolve(sound, response)[: len(sound)] * 10 ** (level_db / 20)


def transcripts(replay):
    return [event for event in replay.events() if isinstance(event, Transcript)]


def words_in(text):
    return re.findall(r"\w+", text.lower())


@pytest.mark.parametrize("has_crosstalk", [False, True])
def test_no_transcript_of_a_call_mixes_its_speakers(data, observer, sides, tmp_path, has_crosstalk):
    left, right = sides
    if has_crosstalk:
        left, right = left + across_a_room(right, -15), (right + across_a_room(left, -15, 1)) / 3
    heard = transcripts(observer.open(stereo(tmp_path / "call.wav", left, right)))
    with (data / "turns" / "segments.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    assert {each.speaker for each in heard} == set(SIDES)
    for speaker, name in SIDES.items():
        own = [row for row in rows if row["file"] == name]
        spans = [(1000 * float(row["start_s"]), 1000 * float(row["end_s"])) for row in own]
        words = [word for each in heard if each.speaker == speaker for word in each.words]
        for word in words:
            assert any(start < word.end_ms and word.start_ms < end for start, end in spans), word
        said = words_in(" ".join(row["text"] for row in own))
        written = words_in(" ".join(word.word for word in words))
        assert sum(word in written for word in said) > 0.7 * len(said)


def test_one_voice_is_one_speaker_however_it_reaches_the_channels(sides, tmp_path):
    agent, caller = sides[:, : 24 * SAMPLE_RATE]
    both, hiss = agent + caller, np.random.default_rng(0).normal(0, 20, (2, len(agent)))
    alike = {
        "the same": (both, both),
        "one side quieter": (both, both / 10),
        "one side silent": (0 * both, both),
        "one side only hiss": (hiss[0], both),
        "two microphones in a room": (across_a_room(both, 0), across_a_room(both, -3, 1)),
        "a far microphone": (caller + hiss[0], across_a_room(caller, -15) + hiss[1]),
    }
    split = [
        name for name, two in alike.items() if separate(Clip(stereo(tmp_path / "a.wav", *two)))
    ]
    assert split == []


def test_a_talking_head_has_timed_words_and_no_avatar(data, tmp_path, monkeypatch):
    for needless in ("factories.nlp.load", "factories.speaker.load", "kiosk.expected.expectation"):
        monkeypatch.setattr(f"avatar.{needless}", None)
    replay = Replayer(observe=True).open(data / "vision" / "talking" / "id2_vcd_swwp2s.mpg")
    events = list(replay.events())
    assert {event.type.partition(".")[0] for event in events} == {"session", "voice", "vision"}
    [heard] = [event for event in events if isinstance(event, Transcript)]
    assert heard.speaker == "face 1"
    timed = {words_in(word.word)[0]: (word.start_ms, word.end_ms) for word in heard.words}
    labels = map(str.split, (data / "vision/talking/swwp2s.align").read_text().splitlines())
    labelled = {word: (int(start) / 25, int(end) / 25) for start, end, word in labels}
    for word in ("white", "with", "soon"):
        assert timed[word] == pytest.approx(labelled[word], abs=100)
    export(replay, tmp_path / "again.mcap")
    again = Replayer().open(tmp_path / "again.mcap").events()
    assert list(map(encode, again)) == list(map(encode, events))


def test_two_faces_that_share_a_microphone_get_their_own_words(data, observer, tmp_path):
    first, second = (data / "vision/talking" / f"{n}.mpg" for n in ("id2_vcd_swwp2s", "brbk7n"))
    in_turn = (
        "[0:v]tpad=stop=55:stop_mode=clone[a];[1:v]tpad=start=55:start_mode=clone[b];[a][b]hstack;"
        "[1:a]adelay=2200:all=1[later];[0:a][later]amix=normalize=0"
    )
    both = tmp_path / "both.mp4"
    ffmpeg("-i", first, "-i", second, "-filter_complex", in_turn, "-preset", "ultrafast", both)
    one, other = transcripts(observer.open(both))
    assert {one.speaker, other.speaker} == {"face 1", "face 2"}
    assert (words_in(one.text)[-1], words_in(other.text)[-1]) == ("soon", "now")
    assert one.end_ms < 2400 < other.start_ms


def test_in_a_recording_the_visitor_is_heard_and_not_the_avatar(observer):
    assert any(isinstance(media, Audio) for media in Recording(FIXTURE).media())
    heard = " ".join(each.text for each in transcripts(observer.open(FIXTURE)))
    assert words_in(heard)[1:] == ["do", "you", "close", "stop"]  # "When", or "one".


def test_what_cannot_be_observed_is_refused(observer, recording, tmp_path):
    with pytest.raises(InputError, match="no sound or picture"):
        export(observer.open(recording), tmp_path / "visit.rttm")
    with pytest.raises(InputError, match="--matrix"):
        Replayer(matrix="other.toml", observe=True)


def test_a_transcript_is_parted_where_other_lips_take_over():
    spurts = {"one": (0, {1}), "two": (2, {2}), "both": (4, {1, 2}), "neither": (6, set())}
    events, words = [], []
    for word, (at_s, moving) in spurts.items():
        span = {"start_ms": 1000 * at_s, "end_ms": 1000 * at_s + 1000}
        place = {"attention": 1, "x": 0, "y": 0, "distance_m": 1, "engaged": False}
        faces = [Talker(id=n, lips="moving" if n in moving else "resting", **place) for n in (1, 2)]
        events += [
            VoiceActivity(stretch=1, speaking=True, **span),
            Lips(faces=tuple(faces), **span),
            VoiceActivity(stretch=1, speaking=False, end_ms=span["end_ms"]),
        ]
        words.append(Word(word=word, **span))
    events = list(by_face([*events, Transcript(text=" ".join(spurts), words=tuple(words))]))
    parts = [(e.speaker, e.text, e.start_ms) for e in events if isinstance(e, Transcript)]
    assert parts == [("face 1", "one", 0), ("face 2", "two", 2000), ("", "both neither", 4000)]
    speakers = [event.speaker for event in events if isinstance(event, VoiceActivity)]
    assert speakers == ["face 1"] * 2 + ["face 2"] * 2 + [""] * 4

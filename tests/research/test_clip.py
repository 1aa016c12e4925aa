import subprocess
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

from avatar.research.clip import Clip
from bus.events import Audio, Video


def ffmpeg(*arguments):
    command = ["ffmpeg", "-v", "error", "-y", *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True).stdout


def picture(encoded):
    return cv2.imdecode(np.frombuffer(encoded, np.uint8), cv2.IMREAD_COLOR)


def frames(path):
    return [event for event in Clip(path).inputs() if isinstance(event, Video)]


@pytest.mark.parametrize(
    "name", ["iphone_rotated.mov", "android_rotated.mp4", "h264_rotated_mirrored.mp4"]
)
def test_rotation_and_mirroring_are_as_ffmpeg_shows_them(data, name):
    ours = picture(frames(data / "media" / name)[0].jpeg)
    shown = picture(ffmpeg("-i", data / "media" / name, "-frames:v", 1, "-f", "mjpeg", "-"))
    assert ours.shape[0] > ours.shape[1]
    shown = cv2.resize(shown, ours.shape[1::-1]).astype(int)
    flips = [ours, ours[::-1], ours[:, ::-1], ours[::-1, ::-1]]
    assert np.argmin([np.abs(each - shown).mean() for each in flips]) == 0


def test_variable_rates_and_repeated_timestamps(tmp_path):
    with av.open(tmp_path / "uneven.mkv", "w") as container:
        stream = container.add_stream("mjpeg", width=32, height=32, pix_fmt="yuvj420p")
        (packet,) = stream.encode(av.VideoFrame(32, 32, "yuvj420p"))
        for at_ms in (0, 0, 10, 100, 100, 100, 900, 910, 3000):
            copy = av.Packet(bytes(packet))
            copy.stream, copy.time_base, copy.pts, copy.dts = (
                stream,
                Fraction(1, 1000),
                at_ms,
                at_ms,
            )
            container.mux(copy)
    assert [frame.start_ms for frame in frames(tmp_path / "uneven.mkv")] == [0, 100, 900, 3000]


def test_sound_that_starts_late_stays_in_step_with_the_picture(tmp_path):
    ffmpeg(
        *("-f", "lavfi", "-i", "testsrc=size=32x32:duration=3", "-itsoffset", 2),
        *("-f", "lavfi", "-i", "sine=duration=1", "-c:a", "flac", tmp_path / "late.mkv"),
    )
    inputs = list(Clip(tmp_path / "late.mkv").inputs())
    onset = next(each for each in inputs if isinstance(each, Audio) and any(each.pcm))
    assert onset.start_ms <= 2000 <= onset.end_ms
    assert [each.published_ms for each in inputs] == sorted(each.end_ms for each in inputs)


def test_cover_art_is_not_a_camera(data):
    assert not Clip(data / "media" / "cover_art.mp3").has_picture


@pytest.mark.parametrize("name", ["speech_24bit_48k.wav", "speech.mp3", "fragmented.mp4"])
def test_a_file_cut_short_says_so_and_gives_what_it_has(data, tmp_path, name):
    whole = Clip(data / "media" / name)
    (tmp_path / name).write_bytes(whole.path.read_bytes()[: whole.path.stat().st_size * 2 // 3])
    cut = Clip(tmp_path / name)
    assert 0 < len(list(cut.inputs())) < len(list(whole.inputs()))
    assert not whole.faults
    assert "cut short" in min(cut.faults)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("empty.wav", b"", "empty"),
        ("notes.txt", b"Opening hours\n" * 400, "not media"),
        ("noise.mp4", bytes(range(256)) * 20, "not media"),
        ("header.wav", b"RIFF\x24\0\0\0WAVEfmt ", "cut short"),
        ("header.mcap", b"\x89MCAP0\r\n\x01", "cut short"),
        ("missing.wav", None, "No such file"),
    ],
)
def test_what_is_not_media_is_refused_in_one_line(tmp_path, avatar_replay, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    result = avatar_replay(tmp_path / name, "--json")
    assert (result.status, result.out, len(result.err.splitlines())) == (2, "", 1)
    assert result.err.startswith(str(tmp_path / name))
    assert cause in result.err.removeprefix(str(tmp_path / name))

"""The camera, with the visitor's and the avatar's voices, as one ordinary video file."""

import heapq
import tempfile
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import IO, Any

import av
import cv2
import numpy as np

from avatar import private
from avatar.research.decisions import Difference
from avatar.research.exports.base import Export
from avatar.research.replay import Replay
from bus.events import SAMPLE_RATE, Audio, Event, PlayedAudio, Video

_CODECS: dict[str, tuple[str, dict[str, str], str]] = {
    ".webm": ("libvpx", {"deadline": "realtime", "cpu-used": "8", "b": "400k"}, "libopus"),
    ".mp4": ("libx264", {"preset": "veryfast"}, "aac"),
}
_LONGEST_SIDE_PX = 640
_FRAMES_PER_KEY = 30  # So that seeking is quick.
_SAMPLES_PER_MS = SAMPLE_RATE // 1000
_JITTER_SAMPLES = 40 * _SAMPLES_PER_MS  # Chunks that nearly meet are joined, or they would click.
_MILLISECOND = Fraction(1, 1000)


class Film(Export):
    """What arrives waits on disk, since the two voices can only be mixed once both are known."""

    wants_media = True

    def __init__(self, path: Path, replay: Replay) -> None:
        private.create_file(path).close()  # FFmpeg keeps the permissions that it finds.
        self.is_empty = True
        self.has_picture = False
        self._path = path
        self._start_ms = replay.start_ms
        self._end_ms = 0
        self._voices = {Audio: _spool(path), PlayedAudio: _spool(path)}
        self._jpegs = _spool(path)
        self._frames: list[tuple[int, int]] = []  # The time and the size in bytes of each.
        self._size_px = (0, 0)

    def add(self, item: Event | Difference) -> None:
        if isinstance(item, Difference):
            return
        self._end_ms = max(self._end_ms, item.published_ms - self._start_ms)
        at_ms = item.start_ms - self._start_ms
        if isinstance(item, Audio | PlayedAudio) and at_ms >= 0:
            self.is_empty = False
            voice = self._voices[type(item)]
            if abs(at_ms * _SAMPLES_PER_MS - voice.tell() // 2) > _JITTER_SAMPLES:
                voice.seek(2 * at_ms * _SAMPLES_PER_MS)
            voice.write(item.pcm)
        elif isinstance(item, Video) and at_ms > (self._frames[-1][0] if self._frames else -1):
            self.is_empty, self.has_picture = False, True
            self._size_px = max(self._size_px, (item.width, item.height))
            self._frames.append((at_ms, self._jpegs.write(item.jpeg)))

    def close(self) -> None:
        video_codec, options, audio_codec = _CODECS[self._path.suffix.lower()]
        with av.open(f"file:{self._path}", "w") as container:
            tracks = [self._sound(container.add_stream(audio_codec, SAMPLE_RATE, layout="mono"))]
            if self.has_picture:
                tracks.append(self._pictures(container.add_stream(video_codec, 15, options)))
            for _, packets in heapq.merge(*tracks, key=lambda part: part[0]):
                container.mux(packets)
        self.abandon()

    def abandon(self) -> None:
        for spool in (self._jpegs, *self._voices.values()):
            spool.close()

    def _sound(self, stream: Any) -> Iterator[tuple[int, list[Any]]]:
        stream.bit_rate = 32_000
        for voice in self._voices.values():
            voice.seek(0)
        for at_ms in range(0, self._end_ms + 1, 100):
            mix = np.zeros(100 * _SAMPLES_PER_MS, np.int32)
            for voice in self._voices.values():
                samples = np.frombuffer(voice.read(2 * len(mix)), np.int16)
                mix[: len(samples)] += samples
            pcm = mix.clip(-(2**15), 2**15 - 1).astype(np.int16)
            frame = av.AudioFrame.from_ndarray(pcm[None], "s16", "mono")
            frame.sample_rate, frame.pts = SAMPLE_RATE, at_ms * _SAMPLES_PER_MS
            yield at_ms, stream.encode(frame)
        yield self._end_ms, stream.encode(None)

    def _pictures(self, stream: Any) -> Iterator[tuple[int, list[Any]]]:
        scale = min(1, _LONGEST_SIDE_PX / max(self._size_px))
        stream.width, stream.height = (max(2, round(px * scale / 2) * 2) for px in self._size_px)
        stream.codec_context.time_base = _MILLISECOND
        stream.codec_context.gop_size = _FRAMES_PER_KEY
        self._jpegs.seek(0)
        for at_ms, size in self._frames:
            picture = cv2.imdecode(
                np.frombuffer(self._jpegs.read(size), np.uint8), cv2.IMREAD_COLOR
            )
            if picture is not None:
                frame = av.VideoFrame.from_ndarray(picture.astype(np.uint8, copy=False), "bgr24")
                frame.pts, frame.time_base = at_ms, _MILLISECOND
                yield at_ms, stream.encode(frame)
        yield self._end_ms, stream.encode(None)


def _spool(beside: Path) -> IO[bytes]:
    """A visitor's sound and picture go nowhere but to the folder that was asked for."""
    return tempfile.TemporaryFile(dir=beside.parent)

"""Any sound or video file, as the microphone and camera events that a client would have sent."""

import heapq
import math
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any, Literal

import av
import av.container
import av.stream
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter
from msgspec.structs import replace
from numpy.typing import NDArray

from avatar.errors import InputError
from bus.events import SAMPLE_RATE, Audio, Media, Video

CHUNK_MS = 32  # As the gateway shares it.
FRAMES_PER_S = 15  # Enough to follow a wave or a nod.
LONGEST_SIDE_PX = 1280  # Enough to read a page held up to the camera.
_JPEG_QUALITY = 90
_BYTES_PER_MS = 2 * SAMPLE_RATE // 1000
_JITTER_MS = 200  # Timestamps of sound wander this much without any of it having been lost.
_LONGEST_GAP_MS = 600_000  # A longer leap in the timestamps is damage, not a pause.
_SHORTFALL_MS = 500  # Whole files fall this far short of their stated length, by codec padding.
_TEXT_FORMATS = ("tty", "bin", "xbin", "adf", "idf")  # FFmpeg would play these as pictures of text.


class Clip:
    """`faults` says, once it has been read, what was wrong with it."""

    start_ms = 0
    has_echo = False

    def __init__(self, path: Path, *, every_frame: bool = False) -> None:
        self.path = path
        self._every_frame = every_frame
        self.faults: set[str] = set()
        with self._open() as container:
            self._origin_s = (container.start_time or 0) / av.time_base
            self.duration_ms = container.duration and container.duration * 1000 // av.time_base
        sound = next(self._frames("audio"), None)
        self.has_sound = sound is not None
        self.is_stereo = sound is not None and sound.layout.nb_channels == 2
        self.has_picture = next(self._frames("video"), None) is not None
        if not (self.has_sound or self.has_picture):
            raise self._not_media("it has no sound or picture that can be read")

    def inputs(self) -> Iterator[Media]:
        """Each track is read apart, however the file interleaves them."""
        end_ms = 0
        for event in heapq.merge(self._sound(), self._pictures(), key=lambda event: event.end_ms):
            end_ms = event.end_ms
            yield replace(event, published_ms=end_ms)
        if self.duration_ms and end_ms < self.duration_ms - _SHORTFALL_MS:
            self._damaged()

    def stereo(self) -> Iterator[NDArray[np.int16]]:
        """A row for each channel, in the same chunks as the sound of `inputs`."""
        return (np.frombuffer(pcm, "<i2").reshape(-1, 2).T for pcm in self._chunks(channels=2))

    def _open(self) -> av.container.InputContainer:
        try:
            # A playlist may name addresses, and replay contacts none.
            container = av.open(
                f"file:{self.path}",
                container_options={"protocol_whitelist": "file"},
                metadata_errors="replace",
            )
        except (av.FFmpegError, OSError) as error:
            raise self._not_media("it is not media, or is cut short before its index") from error
        if container.format.name in _TEXT_FORMATS:
            container.close()
            raise self._not_media("it is text, not media")
        return container

    def _not_media(self, cause: str) -> InputError:
        return InputError(f"{self.path}: {cause}. Give a recording, or a sound or video file.")

    def _damaged(self) -> None:
        self.faults.add("it is cut short or damaged; what could be read was used")

    def _frames(self, kind: Literal["audio", "video"]) -> Iterator[Any]:
        with self._open() as container:
            tracks = [
                stream
                for stream in container.streams
                if stream.type == kind
                and stream.codec_context is not None
                and not stream.disposition & av.stream.Disposition.attached_pic
            ]
            if not tracks:
                return
            try:
                for packet in container.demux(tracks[0]):
                    yield from self._decode(packet)
            except av.FFmpegError:
                self._damaged()

    def _decode(self, packet: "av.Packet[Any]") -> list[Any]:
        if packet.is_corrupt:
            self._damaged()
        try:
            return list(packet.decode())
        except av.FFmpegError:
            self._damaged()
            return []

    def _time_ms(self, frame: av.AudioFrame | av.VideoFrame, expected_ms: int) -> int:
        if frame.time is None:
            return expected_ms
        time_ms = round((frame.time - self._origin_s) * 1000)
        if time_ms > expected_ms + _LONGEST_GAP_MS:
            self._damaged()
            return expected_ms
        return time_ms

    def _sound(self) -> Iterator[Audio]:
        for number, pcm in enumerate(self._chunks(channels=1)):
            yield Audio(pcm=pcm, start_ms=number * CHUNK_MS, end_ms=(number + 1) * CHUNK_MS)

    def _chunks(self, channels: int) -> Iterator[bytes]:
        size = CHUNK_MS * _BYTES_PER_MS * channels
        waiting = bytearray()
        for pcm in self._samples(channels):
            waiting += pcm
            while len(waiting) >= size:
                yield bytes(waiting[:size])
                del waiting[:size]
        if waiting:
            yield bytes(waiting.ljust(size, b"\0"))

    def _samples(self, channels: int) -> Iterator[bytes]:
        """At the bus's rate, with silence where the track has holes, to keep it in step."""
        resampler, shape, done_s = _resampler(channels), None, Fraction()
        for frame in self._frames("audio"):
            if shape != (shape := (frame.format.name, frame.layout.name, frame.sample_rate)):
                yield from _pcm(resampler.resample(None))
                resampler = _resampler(channels)
            done_ms = round(done_s * 1000)
            hole_ms = self._time_ms(frame, done_ms) - done_ms
            if hole_ms > _JITTER_MS:
                yield bytes(hole_ms * _BYTES_PER_MS * channels)
                done_s += Fraction(hole_ms, 1000)
            done_s += Fraction(frame.samples, frame.sample_rate)
            frame.pts = None
            yield from _pcm(resampler.resample(frame))
        yield from _pcm(resampler.resample(None))

    def _pictures(self) -> Iterator[Video]:
        """The first frame of each interval, so that a repeated or backward time is passed over."""
        with self._open() as container:
            aspect = next((s.sample_aspect_ratio for s in container.streams.video), None)
        at_ms, last_slot = 0, -1
        converter = VideoReformatter()  # Setting one up costs more than converting a frame.
        for frame in self._frames("video"):
            at_ms = self._time_ms(frame, at_ms + 1000 // FRAMES_PER_S)
            slot = math.floor((at_ms + 1) * FRAMES_PER_S / 1000)  # `at_ms` may be rounded down.
            if slot > last_slot or self._every_frame:
                last_slot = slot
                picture = _upright(frame, float(aspect or 1), converter)
                _, jpeg = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])
                height, width = picture.shape[:2]
                yield Video(
                    jpeg=jpeg.tobytes(), width=width, height=height, start_ms=at_ms, end_ms=at_ms
                )


def _resampler(channels: int) -> av.AudioResampler:
    layout = "stereo" if channels == 2 else "mono"
    return av.AudioResampler(format="s16", layout=layout, rate=SAMPLE_RATE, threads=1)


def _pcm(frames: list[av.AudioFrame]) -> Iterator[bytes]:
    return (frame.to_ndarray().tobytes() for frame in frames)


def _upright(frame: av.VideoFrame, pixel_aspect: float, converter: VideoReformatter) -> np.ndarray:
    """As a player shows it: with square pixels, turned and mirrored as its display matrix says."""
    width, height = frame.width * pixel_aspect, frame.height
    scale = min(1, LONGEST_SIDE_PX / max(width, height))
    size = max(1, round(width * scale)), max(1, round(height * scale))
    picture = converter.reformat(frame, *size, "bgr24", threads=1).to_ndarray()
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return picture
    # It takes the point (x, y) to (ax + cy, bx + dy).
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5]
    if abs(b) > abs(a):
        picture, a, d = picture.swapaxes(0, 1), c, b
    return np.ascontiguousarray(picture[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1])

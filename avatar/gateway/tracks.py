"""Reads a peer's microphone and camera tracks, whose queues have no bound, as fast as they fill."""

import asyncio
import contextlib
from fractions import Fraction

import av
from aiortc import MediaStreamTrack
from aiortc.mediastreams import MediaStreamError

from avatar.gateway.client_input import ClientInput, Refusal
from avatar.gateway.resampler import Resampler
from avatar.gateway.session import Session
from bus.events import Video
from bus.events.session import SAMPLE_RATE

_LONGEST_PATCH_S = 0.2  # Lost sound up to this long becomes silence, and longer loss a gap.
_JPEG_QUANTISER = "4"  # From 2, the finest, to 31. Print stays readable at this.


class TrackReader:
    """Until a session is connected, what arrives is thrown away."""

    def __init__(self) -> None:
        self._session: Session | None = None
        self._intake: ClientInput | None = None
        self._resampler = Resampler(SAMPLE_RATE)
        self._next_pts: int | None = None
        self._encoding: asyncio.Task[None] | None = None
        self._encoder: av.VideoCodecContext | None = None

    def connect(self, session: Session | None, intake: ClientInput | None) -> None:
        self._session, self._intake = session, intake

    async def read(self, track: MediaStreamTrack) -> None:
        with contextlib.suppress(MediaStreamError):
            while True:
                frame = await track.recv()
                if self._intake and isinstance(frame, av.AudioFrame):
                    self._hear(self._intake, frame)
                elif self._intake and isinstance(frame, av.VideoFrame):
                    self._see(self._intake, frame)

    def _hear(self, intake: ClientInput, frame: av.AudioFrame) -> None:
        pts = frame.pts or 0
        lost_s = 0 if self._next_pts is None else max(0, pts - self._next_pts) / frame.sample_rate
        self._next_pts = pts + frame.samples
        gap = lost_s > _LONGEST_PATCH_S
        patch = b"" if gap else bytes(2 * round(lost_s * SAMPLE_RATE))
        intake.hear(patch + self._resampler.convert_frame(frame), after_gap=gap)

    def _see(self, intake: ClientInput, frame: av.VideoFrame) -> None:
        """A frame that comes while another is being encoded is skipped, so none ever waits."""
        try:
            intake.check_size(frame.width, frame.height)
        except Refusal as refusal:
            intake.complain(refusal)
            return
        if (self._encoding is None or self._encoding.done()) and intake.wants_picture():
            self._encoding = asyncio.create_task(self._share(frame))

    async def _share(self, frame: av.VideoFrame) -> None:
        now_ms = self._session.now_ms() if self._session else 0
        jpeg = await asyncio.to_thread(self._to_jpeg, frame)
        if self._session:
            self._session.publish(
                Video(
                    jpeg=jpeg,
                    width=frame.width,
                    height=frame.height,
                    start_ms=now_ms,
                    end_ms=now_ms,
                )
            )

    def _to_jpeg(self, frame: av.VideoFrame) -> bytes:
        encoder = self._encoder
        if encoder is None or (encoder.width, encoder.height) != (frame.width, frame.height):
            encoder = self._encoder = av.CodecContext.create("mjpeg", "w")
            encoder.width, encoder.height, encoder.pix_fmt = frame.width, frame.height, "yuvj420p"
            encoder.time_base, encoder.thread_count = Fraction(1, 90_000), 1
            encoder.options = {
                "qmin": _JPEG_QUANTISER,
                "qmax": _JPEG_QUANTISER,
                "huffman": "default",
            }
        frame.pts = None
        return b"".join(bytes(packet) for packet in encoder.encode(frame))

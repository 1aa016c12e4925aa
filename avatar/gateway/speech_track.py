"""The avatar's voice as a WebRTC track. It buffers, pauses and stops as a client would."""

import asyncio
import time
from collections.abc import Callable
from fractions import Fraction

import av
from aiortc import MediaStreamTrack, RTCRtpSender
from aiortc.mediastreams import MediaStreamError
from msgspec.structs import replace

from avatar.gateway import protocol
from avatar.gateway.aiortc_internals import last_rtp_timestamp
from avatar.gateway.playout import SpeechChunk
from avatar.gateway.resampler import Resampler

_RATE = 48_000
_FRAME = 960  # Samples: 20 ms.
_FRAME_BYTES = 2 * _FRAME
_SETTLE_FRAMES = 10  # After this much silence, its packet is reused instead of encoded again.
_LONGEST_BUFFER_BYTES = 2 * _RATE * 5


class SpeechTrack(MediaStreamTrack):
    """Encodes mono Opus itself: aiortc's encoder is stereo and works through silence too."""

    kind = "audio"

    def __init__(self, send: Callable[[protocol.Message], None]) -> None:
        super().__init__()
        self.sender: RTCRtpSender | None = None
        self._send = send
        self._encoder = av.CodecContext.create("libopus", "w")
        assert isinstance(self._encoder, av.AudioCodecContext)
        self._encoder.sample_rate, self._encoder.layout, self._encoder.format = _RATE, "mono", "s16"
        self._encoder.bit_rate = 48_000
        self._encoder.options = {"application": "lowdelay", "compression_level": "3"}
        self._resampler = Resampler(_RATE)
        self._pcm = bytearray()
        self._utterance = 0
        self._utterance_samples = 0  # Of it that are on the track already.
        self._paused = False
        self._starved = False
        self._position = 0  # Of the next frame, in samples.
        self._origin_s: float | None = None
        self._rtp_origin: int | None = None
        self._silent_frames = 0
        self._payload = b""

    def play(self, item: protocol.Message | SpeechChunk) -> None:
        """Takes all that is meant for the client, keeps the audio and passes on the rest."""
        match item:
            case SpeechChunk():
                self._buffer(item)
                return
            case protocol.SpeechStart():
                self._resampler = Resampler(_RATE)
                self._utterance, self._paused, self._starved = item.utterance, False, False
                self._utterance_samples = -len(self._pcm) // 2  # Behind the last one's tail.
                track_ms, track_rtp = self._place(self._position - self._utterance_samples)
                item = replace(item, track_ms=track_ms, track_rtp=track_rtp)
            case protocol.SpeechPause():
                self._paused = True
            case protocol.SpeechResume():
                self._paused = False
                item = self._resumption()
            case protocol.SpeechStop():
                self._pcm.clear()
        self._send(item)

    async def recv(self) -> av.Packet:  # type: ignore[type-arg]
        if self.readyState != "live":
            raise MediaStreamError
        if self._origin_s is None:
            self._origin_s = time.monotonic()
        elif self._rtp_origin is None and self.sender:
            self._rtp_origin = last_rtp_timestamp(self.sender) - (self._position - _FRAME)
        await asyncio.sleep(self._origin_s + self._position / _RATE - time.monotonic())
        packet = av.Packet(self._encode(self._next_frame()))
        packet.pts, packet.time_base = self._position, Fraction(1, _RATE)
        self._position += _FRAME
        return packet

    def _buffer(self, chunk: SpeechChunk) -> None:
        if self._starved:  # Silence went out meanwhile, so the lips need a new anchor.
            self._send(self._resumption())
        self._pcm += self._resampler.convert(chunk.pcm, chunk.rate)
        del self._pcm[:-_LONGEST_BUFFER_BYTES]  # For a peer that takes no audio.

    def _resumption(self) -> protocol.SpeechResume:
        self._starved = False
        from_ms = self._utterance_samples * 1000 // _RATE
        return protocol.SpeechResume(self._utterance, from_ms, *self._place(self._position))

    def _place(self, position: int) -> tuple[int, int | None]:
        rtp = None if self._rtp_origin is None else (self._rtp_origin + position) % 2**32
        return position * 1000 // _RATE, rtp

    def _next_frame(self) -> bytes:
        if self._paused:
            return b""
        pcm = bytes(self._pcm[:_FRAME_BYTES])
        del self._pcm[:_FRAME_BYTES]
        self._utterance_samples += len(pcm) // 2
        self._starved = len(pcm) < _FRAME_BYTES
        return pcm

    def _encode(self, pcm: bytes) -> bytes:
        self._silent_frames = 0 if pcm else self._silent_frames + 1
        if self._silent_frames <= _SETTLE_FRAMES:
            frame = av.AudioFrame(format="s16", layout="mono", samples=_FRAME)
            frame.planes[0].update(pcm.ljust(_FRAME_BYTES, b"\0"))
            frame.sample_rate = _RATE
            (packet,) = self._encoder.encode(frame)
            self._payload = bytes(packet)
        return self._payload

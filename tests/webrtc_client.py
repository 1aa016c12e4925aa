"""The WebRTC transport of `tests.clients`, with as little delay and load as a client can have."""

import asyncio
import time
from contextlib import asynccontextmanager
from fractions import Fraction

import av
import httpx
from aiortc import MediaStreamTrack, RTCConfiguration, RTCPeerConnection, RTCSessionDescription

from tests.clients import FRAMES_PER_S, PATIENCE_S, RATE, Client, sleep_until

_TRACK_RATE = 48_000
_VIDEO_CLOCK = 90_000
_TAIL_S = 0.4  # The track may still carry an utterance this long after `speech.end`.


@asynccontextmanager
async def webrtc(url, microphone, frames, token):
    peer = RTCPeerConnection(RTCConfiguration(iceServers=[]))
    channel = peer.createDataChannel("events")

    async def send_text(text):
        channel.send(text)

    client = Client(send_text)
    opened = asyncio.Event()
    channel.on("open", opened.set)
    channel.on("message", client.on_message)
    channel.on("close", client.on_close)
    if microphone:
        audio = peer.addTransceiver(_MicrophoneTrack(client.microphone))
    else:
        audio = peer.addTransceiver("audio", "recvonly")
    _Ear(client, audio.receiver)
    if frames:
        peer.addTransceiver(_CameraTrack(await asyncio.to_thread(_as_vp8, frames)), "sendonly")
    try:
        await _negotiate(peer, url, token)
        await asyncio.wait_for(opened.wait(), PATIENCE_S)
        await client.greet(token)
        yield client
    finally:
        await peer.close()


async def _negotiate(peer, url, token):
    await peer.setLocalDescription(await peer.createOffer())
    headers = {"Content-Type": "application/sdp"}
    headers |= {"Authorization": f"Bearer {token}"} if token else {}
    async with httpx.AsyncClient(base_url=url, timeout=PATIENCE_S, trust_env=False) as http:
        answer = await http.post("/v1/webrtc", content=peer.localDescription.sdp, headers=headers)
    await peer.setRemoteDescription(RTCSessionDescription(answer.raise_for_status().text, "answer"))


class _Ear:
    """Takes the place of aiortc's jitter buffer, whose 80 ms would be counted as the engine's.

    It decodes only while an utterance may be sounding, and with no hop to another thread.
    """

    def __init__(self, client, receiver):
        self._client = client
        self._open_until = 0.0
        self._decoder = av.CodecContext.create("libopus", "r")
        self._decoder.format, self._decoder.layout = "s16", "mono"
        self._decoder.sample_rate = _TRACK_RATE
        assert hasattr(receiver, "_RTCRtpReceiver__jitter_buffer")
        receiver._RTCRtpReceiver__jitter_buffer = self

    def add(self, packet, retransmitted=False):
        utterance = next(reversed(self._client.utterances.values()), None)
        if utterance and not utterance.ending:
            self._open_until = time.monotonic() + _TAIL_S
        if time.monotonic() < self._open_until:
            utterance.rate = _TRACK_RATE
            for frame in self._decoder.decode(av.Packet(packet.payload)):
                self._client.on_sound(utterance, frame.to_ndarray()[0].copy())
        return False, []


class _MicrophoneTrack(MediaStreamTrack):
    """Encodes mono Opus, as a browser does. aiortc would encode stereo, in a thread."""

    kind = "audio"

    def __init__(self, microphone):
        super().__init__()
        self._microphone = microphone
        self._samples = 0
        self._encoder = av.CodecContext.create("libopus", "w")
        self._encoder.format, self._encoder.layout = "s16", "mono"
        self._encoder.sample_rate, self._encoder.bit_rate = RATE, 32_000
        self._encoder.options = {"application": "voip", "compression_level": "5"}

    async def recv(self):
        block = await self._microphone.next_block()
        frame = av.AudioFrame.from_ndarray(block[None], layout="mono")
        frame.sample_rate = RATE
        (packet,) = self._encoder.encode(frame)
        packet.pts, packet.time_base = self._samples, Fraction(1, RATE)
        self._samples += len(block)
        return packet


class _CameraTrack(MediaStreamTrack):
    kind = "video"

    def __init__(self, packets):
        super().__init__()
        self._packets = packets
        self._started_at = None
        self._sent = 0

    async def recv(self):
        self._started_at = self._started_at or time.monotonic()
        await sleep_until(self._started_at + self._sent / FRAMES_PER_S)
        packet = av.Packet(self._packets[self._sent % len(self._packets)])
        packet.pts = self._sent * _VIDEO_CLOCK // FRAMES_PER_S
        packet.time_base = Fraction(1, _VIDEO_CLOCK)
        self._sent += 1
        return packet


def _as_vp8(jpegs):
    """Encoded ahead, so that the client takes no processor time from the engine."""
    decoder = av.CodecContext.create("mjpeg", "r")
    pictures = [decoder.decode(av.Packet(jpeg))[0].reformat(format="yuv420p") for jpeg in jpegs]
    encoder = av.CodecContext.create("libvpx", "w")
    encoder.width, encoder.height = pictures[0].width, pictures[0].height
    encoder.pix_fmt, encoder.bit_rate = "yuv420p", 800_000
    encoder.time_base, encoder.gop_size = Fraction(1, FRAMES_PER_S), 2 * FRAMES_PER_S
    encoder.options = {"deadline": "realtime", "lag-in-frames": "0", "auto-alt-ref": "0"}
    packets = []
    for index, picture in enumerate(pictures):
        picture.pts, picture.time_base = index, encoder.time_base
        picture.pict_type = av.video.frame.PictureType.NONE
        packets += encoder.encode(picture)
    return [bytes(packet) for packet in packets + encoder.encode(None)]

"""The WebRTC transport: microphone and camera up, speech down, and messages on a data channel."""

import asyncio
import os
import re

import msgspec
from aiortc import (
    MediaStreamTrack,
    RTCConfiguration,
    RTCDataChannel,
    RTCIceServer,
    RTCPeerConnection,
    RTCRtpSender,
    RTCSessionDescription,
)

from avatar.gateway import protocol
from avatar.gateway.aiortc_internals import remove_audio_delay
from avatar.gateway.client_input import ClientInput
from avatar.gateway.hub import Busy, Hub
from avatar.gateway.playout import SpeechChunk
from avatar.gateway.speech_track import SpeechTrack
from avatar.gateway.tracks import TrackReader
from avatar.kiosk.settings import Settings
from bus.events.session import SAMPLE_RATE

_CONNECT_S = 10
_BACKLOG_BYTES = 2**20  # A client this far behind is dropped.
_EARLY_MESSAGES = 100
_MOST_SECTIONS = 4  # Microphone, loudspeaker, camera and data.
# Resolving these would ask the whole network, and take a second. The peer's own checks reach us.
_MDNS_CANDIDATE = re.compile(r"^a=candidate:.*\.local .*\n", re.MULTILINE)


class BadOffer(Exception):
    pass


class _Peer:
    """The `Link` to one client."""

    def __init__(self, settings: Settings) -> None:
        # An empty list, never None: aiortc would then contact a public STUN server.
        servers = [
            RTCIceServer(server.url, server.username, os.environ.get(server.password_env or ""))
            for server in settings.network.ice_servers
        ]
        self._connection = RTCPeerConnection(RTCConfiguration(iceServers=servers))
        self._limits = settings.limits
        self._speech = SpeechTrack(self._send_message)
        self._reader = TrackReader()
        self._channel: RTCDataChannel | None = None
        self._intake: ClientInput | None = None
        self._early: list[str | bytes] = []
        self._tasks: list[asyncio.Task[None]] = []
        self.opened = asyncio.Event()
        self._closed = asyncio.Event()
        self._connection.on("track", self._on_track)
        self._connection.on("datachannel", self._on_channel)
        self._connection.on("connectionstatechange", self._on_state)

    def send(self, item: protocol.Message | SpeechChunk) -> None:
        self._speech.play(item)

    def close(self) -> None:
        self._closed.set()

    async def answer(self, offer: str) -> str:
        connection = self._connection
        sections = re.findall(r"^m=(\w+)", offer, re.MULTILINE)
        if "application" not in sections or len(sections) > _MOST_SECTIONS:
            raise BadOffer("it needs a data channel named events, and at most three tracks")
        if "audio" in sections:
            transceiver = connection.addTransceiver(self._speech)
            codecs = RTCRtpSender.getCapabilities("audio").codecs
            transceiver.setCodecPreferences([c for c in codecs if c.mimeType == "audio/opus"])
            self._speech.sender = transceiver.sender
        offer = _MDNS_CANDIDATE.sub("", offer).replace("a=end-of-candidates\r\n", "")
        try:
            await connection.setRemoteDescription(RTCSessionDescription(offer, "offer"))
            for receiver in connection.getReceivers():
                if receiver.track and receiver.track.kind == "audio":
                    remove_audio_delay(receiver)
            await connection.setLocalDescription(await connection.createAnswer())
        except Exception as error:  # Its parser raises whatever it trips over.
            raise BadOffer(str(error)[:200] or "it is malformed") from error
        assert connection.localDescription
        return connection.localDescription.sdp

    async def serve(self, hub: Hub) -> None:
        try:
            await asyncio.wait_for(self.opened.wait(), _CONNECT_S)
            async with hub.session(self) as session:
                self._intake = ClientInput(session, self._limits, SAMPLE_RATE)
                self._reader.connect(session, self._intake)
                for frame in self._early:
                    self._intake.receive(frame)
                await self._closed.wait()
                self._intake = None
                self._reader.connect(None, None)
        except Busy as busy:
            self._send_message(protocol.Error("busy", str(busy)))
        except TimeoutError:
            pass
        finally:
            await self.release()

    async def release(self) -> None:
        self._speech.stop()
        for task in self._tasks:
            task.cancel()
        await self._connection.close()

    def _send_message(self, message: protocol.Message) -> None:
        if self._channel and self._channel.readyState == "open":
            if self._channel.bufferedAmount > _BACKLOG_BYTES:
                self.close()
            else:
                self._channel.send(msgspec.json.encode(message).decode())

    def _on_track(self, track: MediaStreamTrack) -> None:
        self._tasks.append(asyncio.create_task(self._reader.read(track)))

    def _on_channel(self, channel: RTCDataChannel) -> None:
        if channel.label == "events" and self._channel is None:
            self._channel = channel
            channel.on("message", self._on_message)
            channel.on("close", self.close)
            self.opened.set()

    def _on_message(self, frame: str | bytes) -> None:
        if self._intake:
            self._intake.receive(frame)
        elif len(self._early) < _EARLY_MESSAGES:
            self._early.append(frame)

    def _on_state(self) -> None:
        if self._connection.connectionState in ("failed", "closed"):
            self.close()


class Peers:
    def __init__(self, hub: Hub, settings: Settings) -> None:
        self._hub = hub
        self._settings = settings
        self._serving: dict[_Peer, asyncio.Task[None]] = {}

    async def answer(self, offer: str) -> str:
        """Raises `Busy` or `BadOffer`."""
        limit = self._settings.limits.sessions
        if self._hub.is_full or sum(not peer.opened.is_set() for peer in self._serving) >= limit:
            raise Busy(f"This kiosk serves at most {limit} sessions. Try again shortly.")
        peer = _Peer(self._settings)
        try:
            answer = await peer.answer(offer)
        except BaseException:
            await peer.release()
            raise
        task = self._serving[peer] = asyncio.create_task(peer.serve(self._hub))
        task.add_done_callback(lambda _: self._serving.pop(peer))
        return answer

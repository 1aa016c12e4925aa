import asyncio

import numpy as np
from aiortc import RTCConfiguration, RTCPeerConnection
from aiortc.rtp import RtpPacket

from avatar.gateway import protocol
from avatar.gateway.aiortc_internals import PromptBuffer, remove_audio_delay
from avatar.gateway.playout import SpeechChunk
from avatar.gateway.speech_track import SpeechTrack


def released(numbers):
    """What comes out as each packet goes in."""
    buffer = PromptBuffer()
    packets = (RtpPacket(sequence_number=n, timestamp=n, payload=b"x") for n in numbers)
    return [[frame.timestamp for frame in buffer.add(packet)[1]] for packet in packets]


def test_a_packet_in_order_is_not_held():
    assert released([65534, 65535, 0]) == [[65534], [65535], [0]]


def test_swapped_packets_are_put_in_order_and_repeats_dropped():
    assert released([1, 3, 2, 2, 4]) == [[1], [], [2, 3], [], [4]]


def test_delay_returns_to_none_after_a_loss():
    assert released([1, 3, 4, 5, 6, 2, 7]) == [[1], [], [], [3, 4, 5], [6], [], [7]]


async def test_aiortc_still_uses_our_buffer_and_tells_us_its_timestamps():
    ours, theirs = (RTCPeerConnection(RTCConfiguration(iceServers=[])) for _ in range(2))
    messages, packets = [], asyncio.Queue()
    track = SpeechTrack(messages.append)
    track.sender = ours.addTrack(track)
    await ours.setLocalDescription(await ours.createOffer())
    await theirs.setRemoteDescription(ours.localDescription)
    (receiver,) = theirs.getReceivers()
    remove_audio_delay(receiver)
    buffer = receiver._RTCRtpReceiver__jitter_buffer
    add = buffer.add
    buffer.add = lambda packet, **options: packets.put_nowait(packet) or add(packet, **options)
    await theirs.setLocalDescription(await theirs.createAnswer())
    await ours.setRemoteDescription(theirs.localDescription)
    try:
        first = await packets.get()
        await packets.get()
        track.play(protocol.SpeechStart(1, "Beep", (), 48_000))
        beep = (9000 * np.sin(np.arange(9600) / 10)).astype("<i2")
        track.play(SpeechChunk(1, 0, 48_000, beep.tobytes()))
        while np.abs((frame := await receiver.track.recv()).to_ndarray()).max() < 1000:
            pass
    finally:
        await ours.close()
        await theirs.close()
    assert messages[0].track_rtp == (first.timestamp + frame.pts) % 2**32
    assert messages[0].track_ms == frame.pts // 48

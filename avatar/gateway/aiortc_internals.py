"""Every place where we reach inside aiortc. Its test fails if the library changes beneath us."""

from aiortc import RTCRtpReceiver, RTCRtpSender
from aiortc.jitterbuffer import JitterBuffer, JitterFrame
from aiortc.rtp import RtpPacket
from aiortc.utils import uint16_add

_PATIENCE = 2  # Later packets that may arrive before a missing one is given up.
_RESTART = 100  # A packet this far behind means that the sender has started counting again.


class PromptBuffer(JitterBuffer):
    """Releases each audio packet the moment that it is in order.

    aiortc's own buffer holds 80 ms back, and 300 ms while it waits for a lost packet. That makes
    playback smooth, but we do not play this sound: we only want it early.
    """

    def __init__(self) -> None:
        self._next: int | None = None
        self._early: dict[int, RtpPacket] = {}

    def add(self, packet: RtpPacket, retransmitted: bool = False) -> tuple[bool, list[JitterFrame]]:
        number = packet.sequence_number
        if self._next is None:
            self._next = number
        behind = uint16_add(self._next, -number)
        if 0 < behind < _RESTART:
            return False, []
        self._early[number] = packet
        if len(self._early) > _PATIENCE and self._next not in self._early:
            expected = self._next
            self._next = min(self._early, key=lambda early: uint16_add(early, -expected))
        frames = []
        while (ready := self._early.pop(self._next, None)) is not None:
            self._next = uint16_add(self._next, 1)
            if ready.payload:
                frames.append(JitterFrame(ready.payload, ready.timestamp))
        return False, frames


def remove_audio_delay(receiver: RTCRtpReceiver) -> None:
    name = "_RTCRtpReceiver__jitter_buffer"
    assert isinstance(getattr(receiver, name), JitterBuffer)
    setattr(receiver, name, PromptBuffer())


def last_rtp_timestamp(sender: RTCRtpSender) -> int:
    """That of the frame last sent. Timestamps start at random, and aiortc does not say where."""
    timestamp: int = vars(sender)["_RTCRtpSender__rtp_timestamp"]
    return timestamp

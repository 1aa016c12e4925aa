"""MQTT 3.1.1 on the wire, for plain messages: those that want no acknowledgement (QoS 0)."""

from typing import NamedTuple

_PUBLISH, _REPEATED, _RETAIN = 0x30, 0x08, 0x01
_MOST_LENGTH_BYTES = 4
READ_BYTES = 2**16


class Packet(NamedTuple):
    data: bytes
    body_at: int

    @property
    def is_plain_message(self) -> bool:
        return self.data[0] & ~(_REPEATED | _RETAIN) == _PUBLISH

    @property
    def retains(self) -> bool:
        return bool(self.data[0] & _RETAIN)

    @property
    def topic(self) -> str:
        return self.data[self.body_at + 2 : self._payload_at].decode()

    @property
    def payload(self) -> bytes:
        return self.data[self._payload_at :]

    def unretained(self) -> bytes:
        """As present subscribers get it."""
        return bytes([_PUBLISH]) + self.data[1:] if self.retains else self.data

    @property
    def _payload_at(self) -> int:
        return self.body_at + 2 + int.from_bytes(self.data[self.body_at : self.body_at + 2])


def message_packet(topic: str, payload: bytes, *, retain: bool = False) -> bytes:
    name = topic.encode()
    if "+" in topic or "#" in topic or len(name) >= 2**16:
        raise ValueError("A topic to publish to holds no + or #, and under 65,536 bytes.")
    header, length = bytearray([_PUBLISH | retain]), 2 + len(name) + len(payload)
    while length >= 0x80:
        header.append(0x80 | length & 0x7F)
        length >>= 7
    header.append(length)
    return b"".join((header, len(name).to_bytes(2), name, payload))


def take_packet(stream: bytearray) -> Packet | None:
    """Removes the first packet, if all of it has come. Raises `ValueError` if it is not one."""
    length = 0
    for place, digit in enumerate(stream[1 : 1 + _MOST_LENGTH_BYTES]):
        length |= (digit & 0x7F) << 7 * place
        if digit < 0x80:
            end = place + 2 + length
            if len(stream) < end:
                return None
            packet = Packet(bytes(stream[:end]), place + 2)
            del stream[:end]
            return packet
    if len(stream) > _MOST_LENGTH_BYTES:
        raise ValueError("A packet's length has over four bytes.")
    return None

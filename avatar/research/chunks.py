"""Walks an MCAP file from its start, and leaves on the disk the chunks that are not needed.

The `mcap` library's stream reader parses every index and reads every chunk, which takes longer than
all the rest of a replay of decisions. Its seeking reader needs the index that a killed file lacks.
"""

import struct
from collections.abc import Callable, Iterator
from io import BytesIO
from typing import BinaryIO, NamedTuple

import zstandard
from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.opcode import Opcode
from mcap.records import Channel, Chunk
from mcap.stream_reader import get_chunk_data_stream
from mcap.writer import MCAP0_MAGIC

DAMAGE = (McapError, ValueError, KeyError, struct.error, zstandard.ZstdError, RuntimeError)

_LARGEST_BYTES = 2**28  # Our chunks are near 1 MB. A length beyond this is damage.
_RECORD = struct.Struct("<BQ")  # Its opcode and length.
_CHANNEL_ID = struct.Struct("<H")  # Messages and their indexes begin with it.
_CHUNK_TIMES = struct.Struct("<QQ")
_MESSAGE_HEAD_BYTES = 22  # The channel, a sequence number and two times.


class _Place(NamedTuple):
    opcode: int
    offset: int
    length: int


def messages(file: BinaryIO, wanted: Callable[[str], bool]) -> Iterator[tuple[str, bytes]]:
    """Each wanted topic and payload. Raises one of `DAMAGE` after the last that can be read."""
    topics: dict[int, str | None] = {}  # None for one that is not wanted.
    for opcode, body in _records(file, lambda channel: topics.get(channel, "") is not None):
        if opcode == Opcode.MESSAGE:
            if (topic := topics[_CHANNEL_ID.unpack_from(body)[0]]) is not None:
                yield topic, body[_MESSAGE_HEAD_BYTES:]
        elif opcode == Opcode.CHANNEL:
            channel = Channel.read(ReadDataStream(BytesIO(body)))
            topics[channel.id] = channel.topic if wanted(channel.topic) else None


def chunk_times_ns(file: BinaryIO) -> Iterator[tuple[int, int]]:
    """When each chunk begins and ends."""
    for place in _places(file):
        if place.opcode == Opcode.CHUNK:
            yield _CHUNK_TIMES.unpack(file.read(_CHUNK_TIMES.size))


def _records(file: BinaryIO, may_matter: Callable[[int], bool]) -> Iterator[tuple[int, bytes]]:
    zstd = zstandard.ZstdDecompressor()  # Making one costs more than a chunk of events does.
    for place, channels in _indexed(file):
        if place.opcode in (Opcode.MESSAGE, Opcode.CHANNEL):
            yield place.opcode, _read(file, place)
        elif place.opcode == Opcode.CHUNK and (not channels or any(map(may_matter, channels))):
            yield from _unpack(_read(file, place), zstd)


def _indexed(file: BinaryIO) -> Iterator[tuple[_Place, list[int]]]:
    """Each record, with the channels that the indexes after it name."""
    held: _Place | None = None
    channels: list[int] = []
    try:
        for place in _places(file):
            if place.opcode == Opcode.MESSAGE_INDEX:
                channels += _CHANNEL_ID.unpack(file.read(_CHANNEL_ID.size))
                continue
            if held:
                yield held, channels
            held, channels = place, []
    except DAMAGE:
        if held:
            yield held, []  # Some of its indexes may be lost.
        raise


def _places(file: BinaryIO) -> Iterator[_Place]:
    """The file stands at the start of each record's body as it is yielded."""
    offset = len(MCAP0_MAGIC)
    while True:
        file.seek(offset)
        opcode, length = _RECORD.unpack(file.read(_RECORD.size))
        if not opcode or length > _LARGEST_BYTES:
            raise ValueError("not a record")
        yield _Place(opcode, offset + _RECORD.size, length)
        offset += _RECORD.size + length
        if opcode == Opcode.FOOTER:
            file.seek(offset)
            if file.read(len(MCAP0_MAGIC)) != MCAP0_MAGIC:
                raise ValueError("the file breaks off")
            return


def _read(file: BinaryIO, place: _Place) -> bytes:
    file.seek(place.offset)
    body = file.read(place.length)
    if len(body) < place.length:
        raise ValueError("the file breaks off")
    return body


def _unpack(body: bytes, zstd: zstandard.ZstdDecompressor) -> Iterator[tuple[int, bytes]]:
    try:
        chunk = Chunk.read(ReadDataStream(BytesIO(body)))
        if chunk.uncompressed_size > _LARGEST_BYTES:
            raise ValueError("chunk too large")
        if chunk.compression == "zstd":
            chunk.data, chunk.compression = zstd.decompress(chunk.data, chunk.uncompressed_size), ""
        stream, size = get_chunk_data_stream(chunk, validate_crc=True)
    except (MemoryError, OverflowError) as error:
        raise ValueError("a length is damaged") from error
    records, offset = stream.read(size), 0
    while offset < size:
        opcode, length = _RECORD.unpack_from(records, offset)
        offset += _RECORD.size + length
        if offset > size:
            raise ValueError("a record overruns its chunk")
        yield opcode, records[offset - length : offset]

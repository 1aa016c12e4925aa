"""Writes one recording, so that it is a whole MCAP file whenever the process is killed."""

import contextlib
import time
from pathlib import Path

import msgspec
from mcap.data_stream import RecordBuilder
from mcap.records import DataEnd, Footer
from mcap.writer import MCAP0_MAGIC, Writer

from avatar import private
from avatar.research.format import (
    HEADER_TOPIC,
    MEDIA_TOPICS,
    SEAL_TOPIC,
    Header,
    Seal,
    schema_of,
    sealed,
    to_payload,
)
from bus.events import Event, Media

_BATCH = 1000  # Messages held before they are written, for a caller that never flushes.


def _ending() -> bytes:
    """The shortest end that a file can have: it has no index."""
    builder = RecordBuilder()
    DataEnd(data_section_crc=0).write(builder)
    Footer(summary_start=0, summary_offset_start=0, summary_crc=0).write(builder)
    return bytes(builder.end()) + MCAP0_MAGIC  # type: ignore[no-untyped-call]


class RecordingWriter:
    """After an `OSError` it is closed, and the file holds what was last flushed."""

    def __init__(self, path: Path, header: Header, started_ns: int | None = None) -> None:
        self.path = path
        self._file = private.create_file(path)
        self._whole_bytes = 0
        self._mcap = Writer(self._file)
        self._zero_ns = (started_ns or time.time_ns()) - header.start_ms * 10**6
        self._logged_ns = self._zero_ns + header.start_ms * 10**6
        self._channels: dict[str, int] = {}
        self._media: list[tuple[str, int, bytes]] = []
        self._events = [(HEADER_TOPIC, self._logged_ns, msgspec.json.encode(header))]
        self._mcap.start()
        self._mcap.add_metadata("avatar-engine", {"format_version": str(header.format_version)})
        self.flush()

    def add(self, event: Event) -> None:
        if isinstance(event, Media) and event.type not in MEDIA_TOPICS:
            return
        if event.type in (HEADER_TOPIC, SEAL_TOPIC):  # An outside program's cue may have any name.
            return
        # Readers sort by this time, so it must rise for the order to be kept.
        self._logged_ns = max(self._logged_ns + 1, self._zero_ns + event.published_ms * 10**6)
        batch = self._media if isinstance(event, Media) else self._events
        batch.append((event.type, self._logged_ns, to_payload(event, self._zero_ns)))
        if len(batch) >= _BATCH:
            self.flush()

    def flush(self) -> None:
        try:
            self._write_batches()
            whole_bytes = self._file.tell()
            self._file.write(_ending())  # The next chunk is written over it.
            self._file.flush()
            self._whole_bytes = self._file.seek(whole_bytes)
        except OSError:
            self._salvage()
            raise

    def close(self) -> None:
        if self._file.closed:
            return
        self.flush()
        try:
            self._mcap.finish()  # type: ignore[no-untyped-call]
            self._file.close()
        except OSError:
            self._salvage()
            raise

    def _write_batches(self) -> None:
        """Media gets chunks of its own, which a replay of decisions need not unpack."""
        if self._events:
            crc32 = 0
            for _, _, payload in self._events:
                crc32 = sealed(crc32, payload)
            self._logged_ns += 1
            self._events.append((SEAL_TOPIC, self._logged_ns, msgspec.json.encode(Seal(crc32))))
        for batch in (self._events, self._media):
            for topic, logged_ns, payload in batch:
                self._mcap.add_message(self._channel(topic), logged_ns, payload, logged_ns)
            self._mcap.flush()  # type: ignore[no-untyped-call]
            batch.clear()

    def _channel(self, topic: str) -> int:
        if topic not in self._channels:
            name, schema = schema_of(topic)
            schema_id = self._mcap.register_schema(name, "jsonschema", schema)
            self._channels[topic] = self._mcap.register_channel(topic, "json", schema_id)
        return self._channels[topic]

    def _salvage(self) -> None:
        """Goes back to the last whole chunk. Its ending had room before, so it has room now."""
        with contextlib.suppress(OSError):
            self._file.close()
        if not self._whole_bytes:
            self.path.unlink(missing_ok=True)
            return
        with self.path.open("r+b") as file:
            file.seek(self._whole_bytes)
            file.write(_ending())
            file.truncate()

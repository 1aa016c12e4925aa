"""Reads a recording from its start, a chunk at a time, however long it is."""

import heapq
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec
from mcap.writer import MCAP0_MAGIC

from avatar.errors import InputError
from avatar.research import chunks
from avatar.research.format import (
    AUDIO_TOPIC,
    FORMAT_VERSION,
    HEADER_TOPIC,
    MEDIA_TOPICS,
    SEAL_TOPIC,
    VIDEO_TOPIC,
    Header,
    Seal,
    sealed_fields,
    to_media,
)
from bus.events import (
    BadEvent,
    Cue,
    Event,
    Media,
    OperatorCommand,
    Selection,
    Talk,
    TypedText,
    from_fields,
)

_SKIPPING_BYTES = 1024  # Of what lies after a skipped chunk, little is wanted.
_FIELDS = msgspec.json.Decoder(dict[str, Any])


def is_recording(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            start = file.read(len(MCAP0_MAGIC))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the file's name.") from error
    if not start:
        raise InputError(f"{path}: the file is empty. Copy or record it again.")
    return start == MCAP0_MAGIC


class Recording:
    """One visit, as `avatar run --record` wrote it.

    Reading fills in `faults`, with what was wrong with the file, and `altered_ms`, with the time
    of the first events that do not match their seal.
    """

    has_echo = True  # An avatar spoke in the room, and `media` holds what it played.

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path)
        self.faults: set[str] = set()
        self.altered_ms: int | None = None
        if not is_recording(self.path):
            raise InputError(f"{self.path} is not an MCAP file. Give a recording.")
        self.header = self._read_header()
        self.start_ms = self.header.start_ms

    @cached_property
    def duration_ms(self) -> int | None:
        first_ns, last_ns = 0, 0
        with self.path.open("rb") as file, suppress(*chunks.DAMAGE):
            for start_ns, end_ns in chunks.chunk_times_ns(file):
                first_ns, last_ns = first_ns or start_ns, max(last_ns, end_ns)
        return (last_ns - first_ns) // 10**6 or None

    @cached_property
    def has_sound(self) -> bool:
        return any(self._messages(AUDIO_TOPIC.__eq__))

    @cached_property
    def has_picture(self) -> bool:
        return any(self._messages(VIDEO_TOPIC.__eq__))

    def events(self) -> Iterator[Event]:
        """All but media, in the order that the gateway met them."""
        crc32, since_ms = 0, self.start_ms
        at_ms = since_ms
        for topic, payload in self._messages(lambda topic: topic not in MEDIA_TOPICS):
            try:
                if topic == SEAL_TOPIC:
                    if msgspec.json.decode(payload, type=Seal).crc32 != crc32:
                        self._altered(since_ms)
                    crc32, since_ms = 0, at_ms
                    continue
                fields = _FIELDS.decode(payload)
                crc32 = sealed_fields(crc32, fields)  # Before today's types add their defaults.
                if topic != HEADER_TOPIC:
                    event = _to_event(topic, fields)
                    at_ms = event.published_ms
                    yield event
            except (ValueError, RecursionError):
                self._altered(since_ms)
        if crc32:
            self._altered(since_ms)

    def media(self) -> Iterator[Media]:
        """The microphone, the camera and what was played."""
        for topic, payload in self._messages(MEDIA_TOPICS.__contains__):
            try:
                yield to_media(topic, payload)
            except ValueError:
                self._damaged()

    def inputs(self) -> Iterator[Event]:
        """What came from outside the engine, for a replay of perception."""
        outside = TypedText | Selection | Talk | OperatorCommand | Cue
        events = (event for event in self.events() if isinstance(event, outside))
        return heapq.merge(events, self.media(), key=lambda event: event.published_ms)

    def _altered(self, at_ms: int) -> None:
        if self.altered_ms is None:
            self.altered_ms = at_ms
            seconds = (at_ms - self.start_ms) / 1000
            self.faults.add(f"an event soon after {seconds:.1f} s is not as it was recorded")

    def _damaged(self) -> None:
        self.faults.add("it is cut short or damaged; what could be read was used")

    def _read_header(self) -> Header:
        for _, payload in self._messages(HEADER_TOPIC.__eq__):
            with suppress(ValueError):
                version = msgspec.json.decode(payload, type=dict).get("format_version")
                if version != FORMAT_VERSION:
                    raise InputError(
                        f"{self.path} has format version {version}, and this engine reads version "
                        f"{FORMAT_VERSION}. Upgrade avatar-engine."
                    )
                return msgspec.json.decode(payload, type=Header)
        cause = "is cut short before its first event" if self.faults else "has no recording header"
        raise InputError(f"{self.path} {cause}. Give a file made by `avatar run --record`.")

    def _messages(self, wanted: Callable[[str], bool]) -> Iterator[tuple[str, bytes]]:
        with self.path.open("rb", buffering=_SKIPPING_BYTES) as file:
            try:
                yield from chunks.messages(file, wanted)
            except chunks.DAMAGE:
                self._damaged()


def _to_event(topic: str, fields: dict[str, Any]) -> Event:
    if fields.setdefault("type", topic) != topic:
        raise ValueError("the event is on another's channel")
    try:
        return from_fields(fields)
    except BadEvent:
        # A cue's name may have become one of our types since. Only the seal tells of a change.
        return msgspec.structs.replace(from_fields(fields | {"type": "cue"}), name=topic)

"""Version 1 of the recording format: what each MCAP message holds. See docs/research.md."""

import re
import zlib
from typing import Any

import msgspec

from bus.events import (
    EVENT_TYPES,
    SAMPLE_RATE,
    Audio,
    Event,
    Media,
    PlayedAudio,
    Video,
    encode,
)

FORMAT_VERSION = 1
HEADER_TOPIC = "recording.header"
SEAL_TOPIC = "recording.seal"
AUDIO_TOPIC = "media/audio"
VIDEO_TOPIC = "media/video"
PLAYED_TOPIC = "media/played"
MEDIA_TOPICS = frozenset({AUDIO_TOPIC, VIDEO_TOPIC, PLAYED_TOPIC})


class Header(msgspec.Struct, frozen=True, kw_only=True, tag_field="type", tag=HEADER_TOPIC):
    """The first message: all that the decisions depended on, apart from the events."""

    format_version: int = FORMAT_VERSION
    engine_version: str
    kiosk: str
    session: str = ""
    start_ms: int = 0  # Where the file begins, on the session's clock.
    participant: str = ""  # These two are from the last `hello` before the visit began.
    condition: str = ""
    anonymised: bool = False  # It is a copy with no faces, sound or visitor's words.
    matrix: dict[str, Any]
    phrases: dict[str, Any]
    settings: dict[str, Any]
    models: dict[str, str]  # The SHA-256 of each model file, by its path in the store.


class Seal(msgspec.Struct, frozen=True, tag_field="type", tag=SEAL_TOPIC):
    """Covers the header and events since the last seal. It shows a change, but is no signature."""

    crc32: int


def sealed(crc32: int, payload: bytes) -> int:
    """`crc32` with one more message, whatever the spacing and key order of its JSON."""
    return sealed_fields(crc32, msgspec.json.decode(payload))


def sealed_fields(crc32: int, fields: object) -> int:
    return zlib.crc32(msgspec.json.encode(fields, order="sorted"), crc32)


class _Time(msgspec.Struct):
    sec: int
    nsec: int


class _Block(msgspec.Struct, kw_only=True):
    """Foxglove's fields, and beside them our times."""

    timestamp: _Time
    data: bytes
    start_ms: int
    end_ms: int
    published_ms: int


class RawAudio(_Block, kw_only=True):
    format: str = "pcm-s16"
    sample_rate: int = SAMPLE_RATE
    number_of_channels: int = 1
    gap: bool = False


class CompressedImage(_Block, kw_only=True):
    format: str = "jpeg"
    frame_id: str = "camera"
    width: int
    height: int


def to_payload(event: Event, zero_ns: int) -> bytes:
    """`zero_ns` is the date at which the session's clock stood at 0."""
    if not isinstance(event, Audio | PlayedAudio | Video):
        return encode(event)
    times: dict[str, Any] = {
        "timestamp": _Time(*divmod(zero_ns + event.start_ms * 10**6, 10**9)),
        "start_ms": event.start_ms,
        "end_ms": event.end_ms,
        "published_ms": event.published_ms,
    }
    if isinstance(event, Video):
        image = CompressedImage(data=event.jpeg, width=event.width, height=event.height, **times)
        return msgspec.json.encode(image)
    gap = isinstance(event, Audio) and event.gap
    return msgspec.json.encode(RawAudio(data=event.pcm, gap=gap, **times))


def to_media(topic: str, payload: bytes) -> Media:
    if topic == VIDEO_TOPIC:
        image = msgspec.json.decode(payload, type=CompressedImage)
        return Video(jpeg=image.data, width=image.width, height=image.height, **_times(image))
    sound = msgspec.json.decode(payload, type=RawAudio)
    if topic == PLAYED_TOPIC:
        return PlayedAudio(pcm=sound.data, **_times(sound))
    return Audio(pcm=sound.data, gap=sound.gap, **_times(sound))


def _times(block: _Block) -> dict[str, Any]:
    return {"start_ms": block.start_ms, "end_ms": block.end_ms, "published_ms": block.published_ms}


_JSON_TYPES = {str: "string", int: "integer", bool: "boolean"}
_KINDS: dict[str, type] = {HEADER_TOPIC: Header, SEAL_TOPIC: Seal, **EVENT_TYPES}


def schema_of(topic: str) -> tuple[str, bytes]:
    """The name and the JSON Schema of a channel."""
    if topic in MEDIA_TOPICS:
        kind: type = CompressedImage if topic == VIDEO_TOPIC else RawAudio
        name = f"foxglove.{kind.__name__}"
    else:
        kind = _KINDS.get(topic) or msgspec.defstruct(
            "Cue", [], bases=(Event,), tag=topic, frozen=True
        )
        name = f"avatar.{topic}"
    _, definitions = msgspec.json.schema_components([kind], ref_template="{name}")
    return name, msgspec.json.encode(
        _for_viewers(_inline({"$ref": kind.__name__}, definitions)) | {"title": name}
    )


def _inline(node: Any, definitions: dict[str, Any], within: tuple[str, ...] = ()) -> Any:
    """Viewers follow no `$ref`. A type inside itself, as a reply in its options, is left open."""
    if isinstance(node, list):
        return [_inline(item, definitions, within) for item in node]
    if not isinstance(node, dict):
        return node
    if (name := node.get("$ref")) is None:
        return {key: _inline(value, definitions, within) for key, value in node.items()}
    if name in within:
        return {"type": "object"}
    return _inline(definitions[name], definitions, (*within, name))


def _for_viewers(schema: dict[str, Any]) -> dict[str, Any]:
    """Lichtblick refuses a channel unless each of its `properties` has one plain type.

    A field that may be null has none, so it is described under `patternProperties`, which
    validators obey and viewers pass over.
    """
    if values := schema.get("enum"):
        kinds = {_JSON_TYPES.get(type(value)) for value in values}
        return schema | {"type": kinds.pop()} if len(kinds) == 1 and None not in kinds else schema
    if isinstance(schema.get("items"), dict):
        return schema | {"items": _for_viewers(schema["items"])}
    if schema.get("type") != "object":
        return schema
    fields = {name: _for_viewers(each) for name, each in schema.get("properties", {}).items()}
    plain = {name: each for name, each in fields.items() if _is_plain(each)}
    others = {f"^{re.escape(name)}$": each for name, each in fields.items() if name not in plain}
    return schema | {"properties": plain} | ({"patternProperties": others} if others else {})


def _is_plain(schema: dict[str, Any]) -> bool:
    if schema.get("type") == "array":
        schema = schema.get("items") or {}
    return schema.get("type") in ("boolean", "string", "number", "integer", "object")

"""Events as bytes: JSON, or MessagePack for media."""

from collections.abc import Iterator
from typing import Any

import msgspec

from bus.events import client, decision, nlp, session, speaker, vision, voice, workers
from bus.events.base import Cue, Event, Media

MEDIA_PREFIX = "media/"
_LATEST_MS = 2**48  # Far beyond any session, and exact in every JSON reader.


class BadEvent(ValueError):
    """A payload that is not an event. The message names the field."""


def _defined_types() -> Iterator[type[Event]]:
    for module in (client, decision, nlp, session, speaker, vision, voice, workers):
        for item in vars(module).values():
            if isinstance(item, type) and issubclass(item, Event) and item not in (Event, Media):
                yield item


EVENT_TYPES = {str(kind.__struct_config__.tag): kind for kind in _defined_types()}
_COMMON = frozenset(Event.__struct_fields__)


def to_fields(event: Event) -> dict[str, Any]:
    fields: dict[str, Any] = msgspec.to_builtins(event, builtin_types=(bytes,))
    if isinstance(event, Cue):
        fields["type"] = fields.pop("name")
        own = fields.pop("fields")
        fields |= {name: value for name, value in own.items() if name not in fields}
    return fields


def from_fields(fields: dict[str, Any]) -> Event:
    name = fields.get("type")
    if not isinstance(name, str) or not name:
        raise BadEvent("an event needs a `type`")
    kind = EVENT_TYPES.get(name, Cue)
    if kind is Cue:
        own = {key: value for key, value in fields.items() if key not in _COMMON | {"type"}}
        fields = {key: fields[key] for key in _COMMON & fields.keys()}
        fields |= {"name": name, "fields": own}
    try:
        event = msgspec.convert(fields, kind)
    except msgspec.ValidationError as error:
        raise BadEvent(f"{name}: {error}") from error
    if not 0 <= event.confidence <= 1:
        raise BadEvent(f"{name}: `confidence` must be from 0 to 1")
    if not all(abs(n) < _LATEST_MS for n in (event.start_ms, event.end_ms, event.published_ms)):
        raise BadEvent(f"{name}: a time is out of range")
    return event


def encode(event: Event) -> bytes:
    if isinstance(event, Media):
        return msgspec.msgpack.encode(event)
    return msgspec.json.encode(to_fields(event) if isinstance(event, Cue) else event)


def decode(event_type: str, payload: bytes) -> Event:
    """`event_type` is the one that the topic names; the payload need not repeat it."""
    codec = msgspec.msgpack if event_type.startswith(MEDIA_PREFIX) else msgspec.json
    try:
        fields = codec.decode(payload, type=dict[str, Any])
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise BadEvent(f"{event_type}: {error}") from error
    if fields.setdefault("type", event_type) != event_type:
        raise BadEvent(f"{event_type}: the payload names another `type` than its topic")
    return from_fields(fields)

"""What every event has."""

from typing import Any, ClassVar, Self

import msgspec
from msgspec.structs import replace


class Value(msgspec.Struct, frozen=True, kw_only=True):
    """A part of an event."""


class Event(msgspec.Struct, frozen=True, kw_only=True, tag_field="type"):
    """Something that happened. A driver fills in `id`, `session`, `source` and `published_ms`."""

    id: str = ""  # source/epoch/seq
    session: str = ""
    source: str = ""
    start_ms: int = 0  # When it happened in the room, on the session's clock.
    end_ms: int = 0  # If both are left at 0, the driver sets them to the present.
    published_ms: int = 0
    confidence: float = 1.0
    causes: tuple[str, ...] = ()
    hops: int = 0  # The decisions on the longest path through its causes.

    counts_as_hop: ClassVar[bool] = False

    @property
    def type(self) -> str:
        return str(self.__struct_config__.tag)

    def because(self, *causes: "Event") -> Self:
        """This event, with the ids of its causes and the hops that follow from them."""
        hops = max((cause.hops + cause.counts_as_hop for cause in causes), default=0)
        return replace(self, causes=tuple(cause.id for cause in causes if cause.id), hops=hops)


class Cue(Event, frozen=True, kw_only=True, tag="cue"):
    """An event of a type that we do not define. On the wire its fields stand beside the others."""

    name: str
    fields: dict[str, Any] = {}

    @property
    def type(self) -> str:
        return self.name


class Media(Event, frozen=True, kw_only=True):
    """Sound or a picture. It travels as MessagePack, has no id and is nobody's cause."""

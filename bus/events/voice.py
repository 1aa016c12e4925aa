"""What the voice agent hears.

A stretch is speech that is decoded as one piece, short pauses included. Each pause is announced by
`VoiceActivity`, then answered by one `Transcript` or `Noise` with the same `end_ms`, unless the
voice comes back first. A later transcript of a stretch replaces the earlier ones.
"""

from bus.events.base import Event, Value


class VoiceActivity(Event, frozen=True, kw_only=True, tag="voice.activity"):
    """A voice began at `start_ms`, or was last heard at `end_ms`."""

    stretch: int
    speaking: bool


class Alternative(Value, frozen=True, kw_only=True):
    """What else the words may have been."""

    text: str
    confidence: float


class Transcript(Event, frozen=True, kw_only=True, tag="voice.transcript"):
    """All the words of a stretch so far, from its onset to the last voiced sample decoded.

    Final transcripts never overlap. One often repeats the last text and times of its stretch.
    """

    stretch: int = 0
    text: str
    alternatives: tuple[Alternative, ...] = ()  # Likeliest first.
    level_db: float | None = None  # Of its loudest sound, below full scale.
    language: str = ""  # It was read in this one. Empty in a kiosk that has only one.
    language_chance: float = 0.0  # That it was spoken in it, by the sound alone.
    final: bool = True  # This stretch will not be decoded again.


class Noise(Event, frozen=True, kw_only=True, tag="voice.noise"):
    """The sound that ended at `end_ms` added no words."""

    stretch: int

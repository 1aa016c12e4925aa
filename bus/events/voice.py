"""What the voice agent hears.

A stretch is speech that is decoded as one piece, short pauses included. Each pause is announced by
`VoiceActivity`, then answered by one `Transcript` or `Noise` with the same `end_ms`, unless the
voice comes back first. A later transcript of a stretch replaces the earlier ones.

Only a replay that observes fills in `speaker` and `words`. It reads each stretch once, at its end.
"""

from bus.events.base import Event, Value
from bus.events.speaker import Word


class VoiceActivity(Event, frozen=True, kw_only=True, tag="voice.activity"):
    """A voice began at `start_ms`, or was last heard at `end_ms`."""

    stretch: int
    speaking: bool
    speaker: str = ""  # Such as "channel 1" or "face 2". Empty if it is not known.


class Alternative(Value, frozen=True, kw_only=True):
    """What else the words may have been."""

    text: str
    confidence: float


class Transcript(Event, frozen=True, kw_only=True, tag="voice.transcript"):
    """All the words of a stretch so far, from its onset to the last voiced sample decoded.

    One speaker's final transcripts never overlap. One often repeats the last text and times of its
    stretch.
    """

    stretch: int = 0
    text: str
    alternatives: tuple[Alternative, ...] = ()  # Likeliest first.
    level_db: float | None = None  # Of its loudest sound, below full scale.
    language: str = ""  # It was read in this one. Empty in a kiosk that has only one.
    language_chance: float = 0.0  # That it was spoken in it, by the sound alone.
    final: bool = True  # This stretch will not be decoded again.
    speaker: str = ""  # As in `VoiceActivity`.
    words: tuple[Word, ...] = ()  # With their times on the session's clock.


class Noise(Event, frozen=True, kw_only=True, tag="voice.noise"):
    """The sound that ended at `end_ms` added no words."""

    stretch: int
    speaker: str = ""  # The channel, since each counts its own stretches.

"""What the speaker makes of an utterance. Marks come before the audio that they describe."""

from bus.events.base import Event, Media, Value

VISEMES = (
    "sil", "PP", "FF", "TH", "DD", "kk", "CH", "SS", "nn", "RR", "aa", "E", "ih", "oh", "ou",
)  # fmt: skip


class Viseme(Value, frozen=True, kw_only=True):
    viseme: str
    start_ms: int  # From the start of the utterance.
    end_ms: int


class Word(Value, frozen=True, kw_only=True):
    word: str  # As the caption writes it: there is one for each item of `text.split()`.
    start_ms: int
    end_ms: int


class Marks(Event, frozen=True, kw_only=True, tag="speaker.marks"):
    utterance: int
    visemes: tuple[Viseme, ...]
    words: tuple[Word, ...]


class Speech(Media, frozen=True, kw_only=True, tag="media/speech"):
    """Mono s16le, in order, as fast as it is made. The gateway paces it."""

    utterance: int
    first_sample: int
    rate: int
    pcm: bytes


class SpeechDone(Event, frozen=True, kw_only=True, tag="speaker.done"):
    """All the audio of an utterance has been sent."""

    utterance: int
    failed: bool = False

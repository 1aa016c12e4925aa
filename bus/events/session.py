"""What the gateway reports, and the media that it shares."""

from typing import Literal

from bus.events.base import Event, Media
from bus.events.nlp import Level, Reply

SAMPLE_RATE = 16_000  # Of `Audio` and `PlayedAudio`, which are mono s16le.


class Audio(Media, frozen=True, kw_only=True, tag="media/audio"):
    """The microphone, in order, in chunks of at most 100 ms."""

    pcm: bytes
    gap: bool = False  # Sound was lost just before this chunk.


class PlayedAudio(Media, frozen=True, kw_only=True, tag="media/played"):
    """The avatar's voice, for echo cancellation, timed no later than the loudspeaker played it."""

    pcm: bytes


class Video(Media, frozen=True, kw_only=True, tag="media/video"):
    """A camera frame, upright and not mirrored."""

    jpeg: bytes
    width: int
    height: int


class Status(Event, frozen=True, kw_only=True, tag="session.status"):
    """The first event that a core gets, also after a restart. It is sent again on any change."""

    camera: bool = False  # Frames are arriving and vision is up.
    down: tuple[str, ...] = ()  # The agents that have no worker.
    # What a restarted arbitrator needs to carry on:
    last_utterance: int = 0
    last_visit: int = 0
    in_visit: bool = False
    playing: bool = False  # The last utterance is being played to its end.
    language: str = ""
    decided_ms: int = 0  # When its predecessor last decided anything.
    unfinished: Reply | None = None  # Only its cards, options, question and pending call.


class SessionEnd(Event, frozen=True, kw_only=True, tag="session.end"):
    """The client left."""


class TypedText(Event, frozen=True, kw_only=True, tag="input.text"):
    text: str


class Selection(Event, frozen=True, kw_only=True, tag="input.select"):
    """A touched card or choice."""

    choice: str  # A `Card.id` or an `Option.id`.


class Talk(Event, frozen=True, kw_only=True, tag="input.talk"):
    """The push-to-talk button."""

    down: bool


class LanguageChoice(Event, frozen=True, kw_only=True, tag="input.language"):
    """One of the kiosk's languages is asked for."""

    language: str
    by: Literal["button", "hello"] = "button"


class StartOver(Event, frozen=True, kw_only=True, tag="input.start_over"):
    """The visitor asks for the conversation to be forgotten."""


class Touch(Event, frozen=True, kw_only=True, tag="input.touch"):
    """Someone is touching the screen or typing."""


class OperatorCommand(Event, frozen=True, kw_only=True, tag="operator.command"):
    command: Literal["say", "stop", "take_over", "give_back"]
    text: str = ""
    visit: int | None = None  # The one it is meant for, or 0 for none. In any other it is dropped.


class Playback(Event, frozen=True, kw_only=True, tag="gateway.playback"):
    """How far an utterance has come. Each ends in one of `finished`, `stopped` or `failed`.

    With no speaker its text is shown as a caption, and is reported as if it were played.
    """

    utterance: int
    status: Literal["started", "paused", "resumed", "finished", "stopped", "failed"]
    played_ms: int = 0
    text: str = ""  # The words played so far.


class Missed(Event, frozen=True, kw_only=True, tag="gateway.missed"):
    """A fault has swallowed a request, or a sound that may have been one."""

    certain: bool = False  # It was a request, and not just a sound.


Ending = Level | Literal["unclear", "operator", "failed", "withdrawn"]


class Outcome(Event, frozen=True, kw_only=True, tag="gateway.outcome"):
    """How a question ended. There is exactly one for each."""

    ending: Ending
    """The level that replied. Or else: the avatar asked back and was not told; staff had taken
    over; a fault got in the way; the visitor went on to something else before any reply."""
    answers: tuple[str, ...] = ()
    unanswered: tuple[str, ...] = ()

"""The JSON messages between a client and the engine, on the WebSocket or the data channel."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from bus.events import Card, State, Tool, Viseme, Word

MICROPHONE = 0x01  # The first byte of a binary frame from the client.
CAMERA = 0x02
SPEECH = 0x01  # The first byte of a binary frame from the engine.

_HAS_TYPE = {"properties": {"type": {"type": "string"}}, "required": ["type"]}

Name = Annotated[str, Meta(min_length=1, max_length=100)]
Label = Annotated[str, Meta(max_length=100)]


class Message(msgspec.Struct, frozen=True, tag_field="type", omit_defaults=True):
    pass


class Hello(Message, frozen=True, tag="hello"):
    """The client's first message."""

    rate: Annotated[int, Meta(ge=4_000, le=384_000, description="Microphone, in Hz.")] = 16_000
    token: str | None = None
    context: Annotated[Any, Meta(description="Text or any JSON, for the language model.")] = None
    language: Annotated[Label, Meta(description='Of the first visit, as "de" or "de-CH".')] = ""
    voice: Label = ""
    participant: Label = ""
    condition: Label = ""
    tools: Annotated[tuple[Tool, ...], Meta(max_length=64)] = ()
    arkit_fps: Literal[0, 30, 60] = 0


class Text(Message, frozen=True, tag="text"):
    """A typed question."""

    text: str


class Select(Message, frozen=True, tag="select"):
    """A touched card or choice."""

    id: Annotated[str, Meta(max_length=500)]


class Talk(Message, frozen=True, tag="talk"):
    """The push-to-talk button."""

    down: bool


class Played(Message, frozen=True, tag="played"):
    """How much of an utterance has been heard. Without these, playback is taken as real time."""

    utterance: Annotated[int, Meta(ge=0)]
    ms: Annotated[float, Meta(ge=0, le=86_400_000)]


class Inspect(Message, frozen=True, tag="inspect"):
    """Asks for this session's events and decisions, as `event` messages, if the kiosk allows it."""

    on: bool


class StartOver(Message, frozen=True, tag="start_over"):
    """Ends the visit, so that its conversation is forgotten."""


class Touch(Message, frozen=True, tag="touch"):
    """Someone is touching the screen or typing, so they are there even if no camera sees them."""


class Ping(Message, frozen=True, tag="ping"):
    """Asks for a `pong`, by which a client can tell that the engine is alive."""


class Say(Message, frozen=True, tag="say"):
    """Text for the avatar to say. While `more` is true, the next `say` is appended to it."""

    text: str = ""
    more: bool = False


class Stop(Message, frozen=True, tag="stop"):
    """Stops the avatar, and drops what was waiting to be said."""


class Express(Message, frozen=True, tag="express"):
    name: Name


class Gesture(Message, frozen=True, tag="gesture"):
    """Done once: `wave`, `nod`, `shake`, or a name of the kiosk's own. It goes both ways."""

    name: Name


class Language(Message, frozen=True, tag="language"):
    """From a client, the visitor chooses it. From the engine, the visit is now in it."""

    language: Name


class ToolResult(Message, frozen=True, tag="tool.result"):
    """Answers `tool.call`, with any JSON or with an `error`."""

    id: Name
    result: Any = None
    error: str = ""


ClientMessage = (
    Hello | Text | Select | Talk | Played | Inspect | StartOver | Touch | Ping
    | Say | Stop | Express | Gesture | ToolResult | Language
)  # fmt: skip


class Ready(Message, frozen=True, tag="ready"):
    """Answers `hello`. A snapshot follows: `state`, `status`, `show`, `expression`, `gaze`."""

    session: str
    languages: Annotated[tuple[str, ...], Meta(description="Codes, the default first.")] = ()


class AvatarState(Message, frozen=True, tag="state"):
    state: State


class Status(Message, frozen=True, tag="status"):
    """What works at present."""

    camera: bool
    down: tuple[str, ...]
    recording: bool


class Transcript(Message, frozen=True, tag="transcript"):
    """What was heard. It is `final` once a turn. With no text, it takes back the words so far."""

    text: str
    final: bool


class Turn(Message, frozen=True, tag="turn"):
    """A finished turn, in client mode. One that `continues` the last replaces it."""

    text: str
    typed: bool
    label: str
    confidence: float
    continues: bool
    gestures: tuple[str, ...]
    people: int
    engaged: bool
    language: str


class ToolCall(Message, frozen=True, tag="tool.call"):
    """The language model calls one of the tools that `hello` declared."""

    id: str
    name: str
    arguments: dict[str, Any]


class SpeechStart(Message, frozen=True, tag="speech.start"):
    """An utterance begins. Over WebRTC its first sample is `track_ms` into the audio track, and
    has the RTP timestamp `track_rtp` (48 kHz, 32 bits). With no speaker, no audio follows."""

    utterance: int
    text: str
    answers: tuple[str, ...]
    rate: int
    track_ms: int | None = None
    track_rtp: int | None = None
    asks: tuple[str, ...] = ()
    language: Annotated[str, Meta(description="Of `text`. It is always sent.")] = ""


class SpeechText(Message, frozen=True, tag="speech.text"):
    """More text, to add after a space."""

    utterance: int
    text: str


class SpeechMarks(Message, frozen=True, tag="speech.marks"):
    """Sent before the audio that it describes. Times count from the utterance's start."""

    utterance: int
    visemes: tuple[Viseme, ...]
    words: tuple[Word, ...]


class SpeechPause(Message, frozen=True, tag="speech.pause"):
    """Hold playback, keeping what is buffered."""

    utterance: int


class SpeechResume(Message, frozen=True, tag="speech.resume"):
    """Go on. Over WebRTC, the sample `from_ms` into the utterance is at this place on the track."""

    utterance: int
    from_ms: int | None = None
    track_ms: int | None = None
    track_rtp: int | None = None


class SpeechStop(Message, frozen=True, tag="speech.stop"):
    """The utterance is cut short, perhaps after its `speech.end`: drop what is buffered."""

    utterance: int
    heard: Annotated[str, Meta(description="The words that had been played.")]
    played_ms: int


class SpeechEnd(Message, frozen=True, tag="speech.end"):
    """All of its audio was sent."""

    utterance: int


class Gaze(Message, frozen=True, tag="gaze"):
    """Where to look: `x` from -1, the visitor's left, to 1, and `y` from -1, down, to 1."""

    x: float
    y: float


class Expression(Message, frozen=True, tag="expression"):
    """`neutral`, `happy`, `sorry`, `surprised`, `puzzled`, or a name of the kiosk's own."""

    name: str


class ArkitNames(Message, frozen=True, tag="arkit.names"):
    """Comes before the first `arkit` frame, and names its weights in order."""

    names: tuple[str, ...]


class Arkit(Message, frozen=True, tag="arkit"):
    """The face, to show `ms` into the audio of `utterance`, or while none plays if that is 0."""

    utterance: int
    ms: int
    weights: tuple[float, ...]


class Choice(msgspec.Struct, frozen=True):
    id: str
    label: str
    number: int | None


class Show(Message, frozen=True, tag="show"):
    """Replaces what is on the screen. Cards run from the visitor's left to their right."""

    cards: tuple[Card, ...]
    choices: tuple[Choice, ...]


class Progress(Message, frozen=True, tag="progress"):
    """How a slow answer is coming along."""

    utterance: int
    stage: Literal["thinking", "routing", "tool_call", "text", "done"]
    detail: str


class VisitBegin(Message, frozen=True, tag="visit.begin"):
    """Someone has stopped and looked, spoken or touched the screen."""


class VisitEnd(Message, frozen=True, tag="visit.end"):
    """The visitor has left: take their words off the screen."""


class Pong(Message, frozen=True, tag="pong"):
    """Answers `ping`."""


class Inspected(Message, frozen=True, tag="event"):
    """An event of this session as it is on the bus, after `inspect`."""

    event: Annotated[dict[str, Any], Meta(extra_json_schema=_HAS_TYPE)]


class Error(Message, frozen=True, tag="error"):
    """The connection stays up, unless the code is `unauthorised` or `busy`."""

    code: Literal["bad_message", "too_large", "too_fast", "unauthorised", "busy"]
    message: str


EngineMessage = (
    Ready | AvatarState | Status | Transcript | Turn | ToolCall | VisitBegin
    | SpeechStart | SpeechText | SpeechMarks | SpeechPause | SpeechResume | SpeechStop | SpeechEnd
    | Gaze | Expression | Gesture | Show | Progress | VisitEnd | Pong | Inspected | Error
    | ArkitNames | Arkit | Language
)  # fmt: skip


def schema() -> dict[str, Any]:
    """A JSON Schema that any message, in either direction, satisfies."""
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "avatar-engine client protocol, version 1",
        **msgspec.json.schema(ClientMessage | EngineMessage),
    }

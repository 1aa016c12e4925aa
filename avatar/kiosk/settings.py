"""What kiosk.toml may say. Each core defines its own table; the application's tables are here."""

import re
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, field

from agents.nlp.settings import NlpSettings
from agents.speaker.settings import SpeakerSettings
from agents.vision.settings import VisionSettings
from agents.voice.settings import VoiceSettings
from arbitrator.settings import TurnSettings
from languages.packs import language_code

Count = Annotated[int, Meta(ge=1)]
Colour = Annotated[str, Meta(pattern=r"^#([0-9A-Fa-f]{3}){1,2}\Z")]
Reason = Literal["urgent", "person", "handover"]  # For calling staff.
TopicName = Annotated[str, Meta(pattern=r"^[^+#\x00-\x1f]{0,1000}\Z")]

# What aiortc and browsers both take. One address that they do not would fail every connection.
_ICE_URL = re.compile(
    r"(?P<scheme>stuns?|turns?):[\w.-]+(:(?P<port>[0-9]{1,5}))?(\?transport=(?P<transport>\w+))?"
)
_ICE_TRANSPORTS = {"stun": (), "stuns": (), "turn": ("udp", "tcp"), "turns": ("tcp",)}


class _Table(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class Slide(_Table, frozen=True, kw_only=True):
    picture: str = ""  # In pictures/.
    text: str = ""


class PageSettings(_Table, frozen=True, kw_only=True):
    welcome: str = ""  # The heading while nothing is being said. The language's own by default.
    welcome_in: dict[str, str] = {}  # By further language. Written as `welcome_de`.
    logo: str = ""  # In pictures/. By default the one named "logo", if there is one.
    slides: tuple[Slide, ...] | None = None  # For the idle screen. By default, pictures/slides/.
    slide_s: Annotated[float, Meta(ge=2, le=3600)] = 8
    accent: Colour = "#14615f"  # Buttons and the visitor's words.
    backdrop: Colour = "#17403f"  # Behind the avatar.
    microphone: bool = True
    camera: bool = True
    inspect: bool = False  # Whether a client may see its session's events, as the overlay does.
    avatar: str = ""  # Needed only where the folder holds several .vrm or .glb files.
    colours: dict[str, Colour] = {}  # Of the avatar's materials, by name.
    shapes: dict[str, dict[str, float]] = {}  # For a viseme, the weights of the avatar's shapes.


class RecordingSettings(_Table, frozen=True, kw_only=True):
    events_only: bool = False  # No sound or picture. Transcripts are events, so they are kept.
    # Past either limit, the oldest files are deleted. With neither, none is.
    keep_days: Annotated[float, Meta(gt=0)] | None = None
    keep_gb: Annotated[float, Meta(gt=0)] | None = None


class ConsoleSettings(_Table, frozen=True, kw_only=True):
    # How long the words of unanswered questions stay on disk. At 0 they are only counted.
    keep_unanswered_days: Annotated[int, Meta(ge=0, le=3650)] = 0


class NotifySettings(_Table, frozen=True, kw_only=True):
    """One place where staff are called. A name that ends in `_env` is an environment variable's."""

    url: str = ""
    url_env: str = ""  # For a webhook whose address is a secret.
    topic: TopicName = ""
    reply_topic: TopicName = ""  # Where staff acknowledge. By default, `topic`/acknowledge.
    broker: str = ""  # By default, that of `avatar run --broker`.
    key_env: str = ""  # A webhook's bearer token, or the password of `broker`.
    on: Annotated[tuple[Reason, ...], Meta(min_length=1)] = ("urgent", "person")
    words: bool = False  # Whether the visitor's question goes out with the alert.
    retry_s: Annotated[float, Meta(ge=0, le=3600)] = 300  # For how long an alert is tried again.

    def __post_init__(self) -> None:
        if sum(map(bool, (self.url, self.url_env, self.topic))) != 1:
            raise ValueError('Each [[notify]] needs exactly one of "url", "url_env" and "topic"')
        if self.url and not self.url.lower().startswith(("http://", "https://")):
            raise ValueError('"url" must begin with http:// or https://')
        if (self.broker or self.reply_topic) and not self.topic:
            raise ValueError('"broker" and "reply_topic" go with "topic"')
        if self.topic and self.reply_topic == self.topic:
            raise ValueError('"reply_topic" must differ from "topic"')
        if ":" in self.broker.rpartition("://")[2].rpartition("@")[0]:
            raise ValueError('The password of "broker" goes in the variable that "key_env" names')


class IceServer(_Table, frozen=True, kw_only=True):
    url: str
    username: str | None = None
    password_env: str | None = None  # The environment variable that holds the password.

    def __post_init__(self) -> None:
        found = _ICE_URL.fullmatch(self.url)
        is_usable = found and found["transport"] in (None, *_ICE_TRANSPORTS[found["scheme"]])
        if not (found and is_usable and 0 < int(found["port"] or 1) < 2**16):
            raise ValueError(
                '"url" must be stun:HOST[:PORT], turn:HOST[:PORT][?transport=udp or tcp] or '
                "turns:HOST[:PORT], with a name or an IPv4 address, and no // or user name"
            )


class NetworkSettings(_Table, frozen=True, kw_only=True):
    origins: tuple[str, ...] = ()  # Other web pages that may connect, as https://host[:port].
    commands: bool = False  # Lets clients make the avatar speak. In client mode they always may.
    ice_servers: tuple[IceServer, ...] = ()


class Limits(_Table, frozen=True, kw_only=True):
    sessions: Count = 16
    message_bytes: Count = 4 * 2**20
    messages_per_s: Count = 1000  # An AudioWorklet that sends every block sends 375.
    requests_per_s: Count = 10  # Typed questions and touches.
    picture_side_px: Count = 4096
    text_chars: Count = 2000
    say_chars: Count = 20_000  # Of one text from a client, whole or streamed.
    context_chars: Count = 20_000  # Of a session's context, its tools, or one tool's result.


class Settings(_Table, frozen=True, kw_only=True):
    name: str = ""  # Shown on the page. The folder's name by default.
    id: Annotated[str, Meta(pattern=r"^[A-Za-z0-9_-]{0,64}\Z")] = ""  # In topics. Likewise.
    language: str = ""  # Once loaded, the default: the first of `languages`.
    languages: Annotated[tuple[str, ...], Meta(min_length=1)] = ()  # Once loaded, never empty.
    phrases: dict[str, str] = {}  # Overrides of stock phrases, as `greeting` or `greeting_de`.
    agents: dict[str, dict[str, Any]] = {}  # Third-party agents to run, each with its options.
    voice: VoiceSettings = field(default_factory=VoiceSettings)
    vision: VisionSettings = field(default_factory=VisionSettings)
    nlp: NlpSettings = field(default_factory=NlpSettings)
    speaker: SpeakerSettings = field(default_factory=SpeakerSettings)
    turns: TurnSettings = field(default_factory=TurnSettings)
    page: PageSettings = field(default_factory=PageSettings)
    recording: RecordingSettings = field(default_factory=RecordingSettings)
    console: ConsoleSettings = field(default_factory=ConsoleSettings)
    notify: tuple[NotifySettings, ...] = ()
    network: NetworkSettings = field(default_factory=NetworkSettings)
    limits: Limits = field(default_factory=Limits)

    def __post_init__(self) -> None:
        default = language_code(self.language)
        codes = tuple(dict.fromkeys(map(language_code, self.languages))) or (default or "en",)
        if default and default != codes[0]:
            raise ValueError(
                f'"language" is "{default}", but the default is the first of "languages", '
                f'which is "{codes[0]}"'
            )
        if codes[1:] and self.voice.url and self.voice.server_model.lower().endswith(".en"):
            raise ValueError(
                f'"server_model" under [voice] is "{self.voice.server_model}", which hears only '
                'English, but "languages" has several. Name a model without ".en"'
            )
        msgspec.structs.force_setattr(self, "language", codes[0])
        msgspec.structs.force_setattr(self, "languages", codes)

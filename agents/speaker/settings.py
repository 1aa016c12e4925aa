"""The `[speaker]` table of kiosk.toml."""

import re
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from languages.entries import PIPER_VOICE
from languages.packs import pack

SLOWEST = 0.5  # Past these two, words cannot be made out.
FASTEST = 2.0
Name = Annotated[str, Meta(min_length=1)]


def is_local(voice: str) -> bool:
    return bool(re.fullmatch(PIPER_VOICE, voice))


class SpeakerSettings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    voice: str = ""
    """A Piper voice. By default, the one for the kiosk's language."""
    voice_in: dict[str, str] = {}
    """The same by further language, written as `voice_de`. An empty name asks for captions."""
    speed: Annotated[float, Meta(ge=SLOWEST, le=FASTEST)] = 1.0
    cache_mb: Annotated[int, Meta(ge=0)] = 1000
    """Disk for fixed texts that are rendered ahead. This much holds six hours of speech."""
    pronounce: dict[str, str] = {}
    """Words as they are written, and a spelling that the voice says correctly."""
    voices: tuple[Name, ...] = ()
    """More for a session to choose from. A name that is not a Piper voice's is the server's."""
    loaded_voices: Annotated[int, Meta(ge=1)] = 1
    """How many voices of further languages stay in memory. The one used longest ago makes way."""
    url: Annotated[str, Meta(pattern=r"^(https?://[^/\s]\S*)?\Z")] = ""
    """An OpenAI-compatible speech server. `voice` then speaks only when that fails."""
    server_model: Name = "tts-1"
    server_voice: Name = "alloy"
    server_voice_in: dict[str, Name] = {}
    """Written as `server_voice_de`. A further language with none is not sent to the server."""
    response_format: Literal["wav", "pcm", "mp3", "flac"] = "wav"
    key_env: str = ""
    """The environment variable that holds the server's key, if it wants one."""
    timeout_s: Annotated[float, Meta(gt=0, le=6)] = 3.0
    """For all the sound of a sentence. After 8 s of silence the gateway shows only the caption."""

    def __post_init__(self) -> None:
        further = {f"voice_{code}": name for code, name in self.voice_in.items()}
        for key, name in {"voice": self.voice, **further}.items():
            if name and not is_local(name):
                raise ValueError(
                    f'"{key}" must name a Piper voice, such as "en_GB-cori-high". '
                    f'A server\'s voice goes in "server_{key}"'
                )
        for code in () if self.url else self.server_voice_in:
            raise ValueError(f'"server_voice_{code}" needs a server. Set "url"')
        for name in self.voices:
            if not (self.url or is_local(name)):
                raise ValueError(
                    f'"{name}" in "voices" is not a Piper voice, such as "en_GB-cori-high". '
                    'For a server\'s voice, set "url"'
                )

    def local_voice(self, language: str) -> str:
        return self.voice or pack(language).about.voice

    def further_voice(self, language: str) -> str:
        """The Piper voice of a language other than the default, if it has one."""
        return self.voice_in.get(language, pack(language).about.voice)

    def names(self, language: str) -> tuple[str, ...]:
        """The voices that a session may choose, the default first."""
        outside = [self.server_voice] if self.url else []
        return tuple(dict.fromkeys([*outside, self.local_voice(language), *self.voices]))

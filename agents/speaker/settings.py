"""The `[speaker]` table of kiosk.toml."""

from typing import Annotated

import msgspec
from msgspec import Meta

DEFAULT_VOICES = {
    "en": "en_US-ljspeech-medium",
    "fr": "fr_FR-siwis-medium",
    "de": "de_DE-thorsten-medium",
    "es": "es_ES-davefx-medium",
}
SLOWEST = 0.5  # Past these two, words cannot be made out.
FASTEST = 2.0


class SpeakerSettings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    voice: Annotated[
        str, Meta(pattern=r"^([a-z]{2,3}_[A-Z]{2}-\w+-(x_low|low|medium|high))?\Z")
    ] = ""
    """A Piper voice. By default, the one for the kiosk's language."""
    speed: Annotated[float, Meta(ge=SLOWEST, le=FASTEST)] = 1.0
    cache_mb: Annotated[int, Meta(ge=0)] = 1000
    """Disk for fixed texts that are rendered ahead. This much holds six hours of speech."""
    pronounce: dict[str, str] = {}
    """Words as they are written, and a spelling that the voice says correctly."""

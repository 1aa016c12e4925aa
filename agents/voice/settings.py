"""The `[voice]` table of kiosk.toml."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta


class VoiceSettings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    model: Literal["tiny", "base", "small"] = "base"  # The size of Whisper.
    threads: Annotated[int, Meta(ge=1, le=64)] = 1  # For one recognition on the CPU.

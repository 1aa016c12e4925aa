"""The `[voice]` table of kiosk.toml."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta


class VoiceSettings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    model: Literal["tiny", "base", "small"] = "base"  # The size of Whisper.
    threads: Annotated[int, Meta(ge=1, le=64)] = 1  # For one recognition on the CPU.
    parallel: Annotated[int, Meta(ge=1, le=64)] | None = None  # Recognitions at the same time.
    # An OpenAI-compatible server. The local Whisper then writes captions, and stands in for it.
    url: Annotated[str, Meta(pattern=r"^(https?://[^/\s]\S*)?\Z")] = ""
    server_model: Annotated[str, Meta(min_length=1)] = "whisper-1"
    key_env: str = ""  # The environment variable that holds its key, if it wants one.
    timeout_s: Annotated[float, Meta(gt=0, le=10)] = 2.0  # For one reading.

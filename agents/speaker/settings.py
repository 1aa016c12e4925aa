"""The `[speaker]` table of kiosk.toml."""

import msgspec


class SpeakerSettings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass

"""The `[voice]` table of kiosk.toml."""

import msgspec


class VoiceSettings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass

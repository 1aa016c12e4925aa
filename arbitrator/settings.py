"""The `[turns]` table of kiosk.toml."""

import msgspec


class TurnSettings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass

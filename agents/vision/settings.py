"""The `[vision]` table of kiosk.toml."""

import msgspec


class VisionSettings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass

"""The `[nlp]` table of kiosk.toml."""

import msgspec


class NlpSettings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass

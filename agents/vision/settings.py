"""The `[vision]` table of kiosk.toml."""

from typing import Annotated

import msgspec
from msgspec import Meta


class VisionSettings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    # How long someone must stand and look. Long enough to tell a stop from a stroll.
    engage_ms: Annotated[int, Meta(ge=100, le=10_000)] = 500
    # Nobody farther away is engaged.
    engage_distance_m: Annotated[float, Meta(gt=0, le=20)] = 3.5
    # How long the visitor's face may be gone. A look over the shoulder is shorter.
    leave_ms: Annotated[int, Meta(ge=500, le=600_000)] = 3000
    # Across the picture's longer side. Distances follow from it.
    field_of_view_deg: Annotated[float, Meta(ge=20, le=150)] = 70

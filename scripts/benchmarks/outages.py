"""What a blow costs an open session, by the statuses that its client is sent."""

import math
from contextlib import suppress

from tests.clients import Client

KILLED_LIMIT_S = 2
FROZEN_LIMIT_S = 4
_GIVE_UP_S = 40


async def outage_s(client: Client, struck_at: float) -> float:
    """From the blow until every agent serves the session again."""

    def back_at() -> float | None:
        statuses = (m for m in client.messages if m["type"] == "status" and m["at"] > struck_at)
        was_down = False
        for status in statuses:
            if was_down and not status["down"]:
                return float(status["at"])
            was_down |= bool(status["down"])
        return None

    with suppress(TimeoutError):
        return float(await client.until(back_at, _GIVE_UP_S)) - struck_at
    return math.inf

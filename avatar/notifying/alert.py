"""One call for staff, and the JSON that a target gets of it."""

import html
import re
import secrets
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal

from avatar.kiosk.settings import Reason

State = Literal["open", "called", "unreachable", "coming"]

_HEADLINES: dict[Reason, str] = {
    "urgent": "URGENT: a visitor needs help",
    "person": "A visitor asks for a person",
    "handover": "A visitor's question was not answered",
}
_MOST_CHAT_CHARS = 500
# Where chat programs would see a mention, an address or a link.
_LIVE_SPOTS = re.compile(r"(?<=@)|(?<=:)(?=//)|(?<=\w\.)(?=[^\W\d])|(?<=\])(?=\()")


@dataclass
class Alert:
    reason: Reason
    session: str
    visit: int
    answers: tuple[str, ...]
    question: str = field(repr=False)  # Empty if it is private.
    state: State = "open"
    sending: int = 0  # Targets that are still being tried.
    told_s: float = 0.0
    since_s: float = field(default_factory=time.monotonic)  # In this state.
    at_s: float = field(default_factory=time.monotonic)
    at: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))
    id: str = field(default_factory=lambda: secrets.token_hex(12))
    secret: str = field(default_factory=lambda: secrets.token_urlsafe(24), repr=False)

    def has_secret(self, secret: str) -> bool:
        return secrets.compare_digest(secret.encode(errors="replace"), self.secret.encode())

    def facts(self) -> dict[str, Any]:
        names = ("id", "reason", "at", "session", "visit", "answers")
        return {name: getattr(self, name) for name in names}

    def message(self, kiosk: str, name: str, *, words: bool) -> dict[str, Any]:
        rows = f" ({', '.join(self.answers)})" if self.answers else ""
        text = html.escape(f"{_HEADLINES[self.reason]} at {name}{rows}.", quote=False)
        message = self.facts() | {"kiosk": kiosk, "text": text}
        if words and self.question:
            message |= {"question": self.question, "text": f"{text} {_inert(self.question)}"}
        return message


def _inert(words: str) -> str:
    """For a field that chat programs read as markup: it can ping nobody and link nowhere."""
    shown = "".join(each if each.isprintable() else " " for each in words[:_MOST_CHAT_CHARS])
    broken = _LIVE_SPOTS.sub("\N{ZERO WIDTH SPACE}", shown.replace("`", "'"))
    return f"`{html.escape(broken, quote=False)}`"

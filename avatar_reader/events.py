"""What the reader publishes. Other agents, rules and skills get these as cues."""

from avatar.api import Event

UNREADABLE = "\ufffd"  # Stands for each digit of a line that cannot be trusted.


class Text(Event, frozen=True, kw_only=True, tag="reader.text"):
    """Answers a `sense` decision. With nothing to read, it is empty and its confidence is 0."""

    text: str = ""  # The first of `readings`.
    readings: tuple[str, ...] = ()  # One for each frame. Believe only what they agree on.
    codes: tuple[str, ...] = ()  # Of QR codes.
    remembered: bool = False  # No page is in view, and this one was shown earlier in the visit.


class Page(Event, frozen=True, kw_only=True, tag="reader.page"):
    """Print is in view while the visitor's face is not."""

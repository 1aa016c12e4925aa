"""The `[turns]` table of kiosk.toml."""

from typing import Annotated

import msgspec
from msgspec import Meta

Milliseconds = Annotated[int, Meta(ge=0, le=86_400_000)]
Deadline = Annotated[int, Meta(ge=100, le=86_400_000)]
Share = Annotated[float, Meta(ge=0, le=1)]


class TurnSettings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    push_to_talk: bool = False  # Speech counts only while the button is down.
    half_duplex: bool = False  # Speech does not count while the avatar can be heard.
    echo_tail_ms: Milliseconds = 400  # In half-duplex: a loudspeaker's delay and the room's ring.

    shortest_silence_ms: Milliseconds = 200  # After a complete request: the gap that people leave.
    longest_silence_ms: Milliseconds = 1400  # A pause of 1.2 s, and time to notice that it ended.
    complete: Share = 0.85  # From this completeness up, the shortest silence ends a turn.
    unfinished: Share = 0.35  # From this one down, only the longest does.
    longest_turn_ms: Deadline = 60_000  # Then what was said so far is answered.

    words_deadline_ms: Deadline = 10_000  # For news from voice or nlp, even on a loaded machine.
    sense_deadline_ms: Deadline = 10_000  # For a cue that a reply needs, such as a page read.
    answer_deadline_ms: Deadline = 12_000  # For each part of a deferred reply.
    playback_deadline_ms: Deadline = 300_000  # Longer than any answer: its report must be lost.

    inactivity_ms: Deadline = 60_000  # Time to read a card or scan a code before the visit ends.
    linger_ms: Milliseconds = 8000  # For a hidden face to come back after its answer.
    same_person_ms: Milliseconds = 1500  # Too short for one person to take another's place.
    hint_ms: Deadline = 10_000  # How long a hint stays on the screen.
    take_over_ms: Deadline = 600_000  # After the last command, so a closed console mutes nothing.

    def __post_init__(self) -> None:
        if self.shortest_silence_ms > self.longest_silence_ms:
            raise ValueError("`shortest_silence_ms` must not be above `longest_silence_ms`")
        if self.unfinished >= self.complete:
            raise ValueError("`unfinished` must be below `complete`")

    def silence_ms(self, completeness: float) -> int:
        """The silence that ends a turn."""
        doubt = (self.complete - completeness) / (self.complete - self.unfinished)
        extra_ms = (self.longest_silence_ms - self.shortest_silence_ms) * min(1, max(0, doubt))
        return self.shortest_silence_ms + round(extra_ms)

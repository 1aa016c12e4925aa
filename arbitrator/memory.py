"""All that the arbitrator remembers of a session. Every part is bounded."""

from typing import Any, Literal

import msgspec
from msgspec import field

from arbitrator.screen import Screen
from arbitrator.signals import Signal
from arbitrator.turn import NEVER_MS, SpokenTurn
from arbitrator.typed import TypedTurns
from arbitrator.utterance import Utterance
from arbitrator.visit import Visit
from bus.events import State

# What a rule's `context` may test.
CONTEXT: dict[str, Any] = {
    "question": Literal["none", "yes_no", "choice"],
    "cards": int,
    "hearing": bool,
    "paused": bool,
    "camera": bool,
    "engaged": bool,
    "alone_ms": int,
    "in_visit": bool,
    "greeted": bool,
    "operator": bool,
    "saying": str,
    "down": str,
}


class Memory(msgspec.Struct):
    now_ms: int = 0
    started: bool = False
    down: tuple[str, ...] = ()
    seen: list[str] = []  # The latest ids, to know a duplicate by.
    recent: list[Signal] = []  # Cues that wait, or that a later one may combine with.
    looped_ms: int = NEVER_MS

    visit: Visit = field(default_factory=Visit)
    spoken: SpokenTurn = field(default_factory=SpokenTurn)
    typed: TypedTurns = field(default_factory=TypedTurns)
    screen: Screen = field(default_factory=Screen)
    utterance: Utterance | None = None
    last_utterance: int = 0
    operator_until_ms: int = 0

    # What the client was last told:
    told_state: State | None = "idle"
    expression: str = "neutral"
    gaze: tuple[float, float] = (0.0, 0.0)

    @property
    def nlp_down(self) -> bool:
        return "nlp" in self.down

    @property
    def listening(self) -> bool:
        return self.spoken.open or any(signal.turn for signal in self.recent)

    @property
    def state(self) -> State:
        """For rules, the avatar speaks from the decision to do so until the end of playback."""
        if self.utterance:
            return "speaking" if self.utterance.said else "thinking"
        if self.listening:
            return "listening"
        return "asking" if self.screen.question else "idle"

    @property
    def visible_state(self) -> State:
        """For the visitor, it speaks only while it can be heard."""
        if self.utterance is None:
            return self.state
        if self.utterance.audible:
            return "speaking"
        if self.listening:
            return "listening"
        return "thinking" if self.utterance.audible is None else self.told_state or "thinking"

    def context(self) -> dict[str, Any]:
        return {
            "state": self.state,
            "question": self.screen.question or "none",
            "cards": len(self.screen.cards),
            "hearing": self.spoken.open,
            "paused": bool(self.utterance and self.utterance.paused),
            "camera": self.visit.camera,
            "engaged": self.visit.engaged,
            "alone_ms": self.visit.alone_ms(self.now_ms),
            "in_visit": self.visit.open,
            "greeted": self.visit.greeted,
            "operator": self.now_ms < self.operator_until_ms,
            "saying": self.utterance.rule if self.utterance else "nothing",
            "down": self.down,
        }

"""All that the arbitrator remembers of a session. Every part is bounded."""

from collections.abc import Sequence
from typing import Any, Literal

import msgspec
from msgspec import field
from msgspec.structs import replace

from arbitrator.screen import Screen
from arbitrator.signals import Signal
from arbitrator.speakers import Speakers
from arbitrator.turn import NEVER_MS, SpokenTurn
from arbitrator.typed import TypedTurns
from arbitrator.utterance import Utterance
from arbitrator.visit import Visit
from bus.events import Evidence, State

_GESTURE_GAP_MS = 1500
# What a rule's `context` may test.
CONTEXT: dict[str, Any] = {
    "question": Literal["none", "yes_no", "choice"],
    "cards": int,
    "hearing": bool,
    "paused": bool,
    "camera": bool,
    "engaged": bool,
    "alone_ms": int,
    "lips_rested_ms": int,
    "insists": bool,
    "ignored": int,
    "in_visit": bool,
    "greeted": bool,
    "operator": bool,
    "saying": str,
    "acting": bool,
    "down": str,
    "language": str,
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
    speakers: Speakers = field(default_factory=Speakers)
    typed: TypedTurns = field(default_factory=TypedTurns)
    screen: Screen = field(default_factory=Screen)
    utterance: Utterance | None = None
    pending: str = ""  # nlp's token for the skill call that is being filled.
    language: str = ""  # The visit's. Empty for the kiosk's default.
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
        return self.spoken.open or (bool(self.recent) and any(cue.turn for cue in self.recent))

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

    def attribute(self, words: Signal) -> Signal:
        """Adds to spoken words what the camera saw meanwhile."""
        # Words that go on from an earlier turn may be someone else's.
        start_ms = min(max(words.start_ms, self.spoken.first_onset_ms), words.end_ms)
        who = self.speakers.who(start_ms, words.end_ms) if self.visit.camera else None
        if who is None or words.turn is None or words.turn.typed:
            return words
        is_answer = words.get("label") in ("yes", "no", "number") or words.get("names_option")
        is_known = words.get("sure") and words.get("level") not in (None, "handoff")
        speaker = self.speakers.speaker(
            who,
            level_db=self.spoken.level_db,
            certainty=1.0
            if words.get("label") == "stop"
            else words.get("certainty") * bool(is_known),
            answers_question=bool(self.screen.question and is_answer),
        )
        words.turn = replace(words.turn, speaker=speaker)
        words.fields |= {"lips": speaker.lips, "facing": who.is_facing}
        words.fields |= {"addressed": speaker.addressed, "distance_m": speaker.distance_m}
        words.fields |= {"x": who.face.x, "y": who.face.y}
        return words

    def circumstances(self, cues: Sequence[Signal]) -> tuple[Evidence, ...]:
        """Of a turn: how it was read, who is in view, and the gestures that went with it."""
        words = next(cue for cue in cues if cue.type == "turn")
        reading = {name: words.get(name) for name in ("label", "continues")}
        seen = self.visit.camera
        presence = {"people": self.visit.people * seen, "engaged": self.visit.engaged and seen}
        gestures = (
            Evidence(
                type=cue.type, confidence=cue.confidence, fields={"gesture": cue.get("gesture")}
            )
            for cue in self.recent
            if cue.type == "vision.gesture" and cue.gap_ms(words) <= _GESTURE_GAP_MS
        )
        return (
            Evidence(type="turn", confidence=words.confidence, fields=reading),
            Evidence(type="vision.presence", confidence=1.0, fields=presence),
            *gestures,
        )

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
            "lips_rested_ms": self.speakers.rested_ms(self.now_ms),
            "insists": self.now_ms < self.speakers.insists_until_ms,
            "ignored": self.speakers.ignored,
            "in_visit": self.visit.open,
            "greeted": self.visit.greeted,
            "operator": self.now_ms < self.operator_until_ms,
            "saying": self.utterance.rule if self.utterance else "nothing",
            "acting": bool(self.utterance and self.utterance.acts),
            "down": self.down,
            "language": self.language,
        }

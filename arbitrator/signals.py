"""Cues as rules see them: events from the bus, and what the reducers conclude from events."""

from typing import Any, Literal, Self

import msgspec

from arbitrator.utterance import Stage
from bus.events import (
    Assignment,
    Channel,
    Cue,
    Decision,
    Event,
    Heartbeat,
    Introduction,
    Joined,
    JournalEntry,
    Label,
    Level,
    LipState,
    Marks,
    Outcome,
    Progress,
    Proposal,
    Reply,
    SpeechDone,
    State,
    ToolCall,
    ToolResult,
    Transcript,
    Turn,
    TypedText,
)

# These mean nothing to the arbitrator, and stay out of its journal.
UNHEARD = (
    Marks, SpeechDone, Progress, Outcome, Assignment, Joined, Heartbeat, Decision, JournalEntry,
    Introduction, ToolCall, ToolResult,
)  # fmt: skip

# The cues that it derives, with the types of their fields. No event may take one of these names.
DERIVED: dict[str, dict[str, Any]] = {
    "turn": {
        "label": Label | Literal["unread"],
        "number": int,
        "names_option": bool,
        "option": str,
        "completeness": float,
        "duration_ms": int,
        "answers": str,
        "level": Level,
        "typed": bool,
        "language": str,
        "muted": bool,
        "continues": bool,
        "same_answer": bool,
        "urgent": bool,
        "certainty": float,
        "sure": bool,
        "lips": LipState,
        "facing": bool,
        "addressed": float,
        "distance_m": float,
        "x": float,
        "y": float,
    },
    "turn.revised": {},
    "turn.ignored": {"rule": str, "label": Label | Literal["unread"]},
    "voice.began": {},
    "voice.cleared": {},
    "voice.continues": {},
    "visitor.arrived": {},
    "visitor.moved": {"x": float, "y": float},
    "visitor.left": {},
    "visitor.unknown": {"by": Literal["face", "words", "touch"], "replaces": bool},
    "visitor.parted": {},
    "visit.inactive": {},
    "visit.ended": {},
    "answer.failed": {"stage": Stage},
    "avatar.state": {"state": State},
    "arbitrator.restarted": {"playing": bool},
    "arbitrator.loop": {},
    "nlp.returned": {},
}

UNREAD = "unread"  # The label of words that nlp has not proposed a reply for.


class Signal(msgspec.Struct, kw_only=True, omit_defaults=True):
    type: str
    fields: dict[str, Any] = {}
    causes: tuple[str, ...] = ()
    hops: int = 0
    confidence: float = 1.0
    start_ms: int
    end_ms: int
    arrived_ms: int
    held_until_ms: int | None = None  # A held gesture goes on past `end_ms`.
    turn: Turn | None = None  # Until a decision carries it.
    reply: Reply | None = None
    question_back: Reply | None = None
    visit: int = 0  # The one whose conversation `reply` draws on.
    owed: bool = False  # It is owed a decision, if only one that says why it was dropped.
    spent: tuple[Channel, ...] = ()  # The channels on which a rule has used it.
    waits: dict[Channel, int] = {}  # The channels on which it is undecided, and until when.

    @classmethod
    def of(cls, event: Event, now_ms: int, kind: str = "", **fields: Any) -> Self:
        """A cue derived from an event or, with no `kind`, the event itself."""
        if not kind:
            fields = event.fields if isinstance(event, Cue) else msgspec.structs.asdict(event)
        return cls(
            type=kind or event.type,
            fields=fields,
            causes=(event.id,) if event.id else (),
            hops=event.hops,
            confidence=event.confidence,
            start_ms=event.start_ms,
            end_ms=event.end_ms,
            arrived_ms=now_ms,
        )

    @classmethod
    def at(cls, now_ms: int, kind: str, cause: "Signal | None" = None, **fields: Any) -> Self:
        """A cue that happens at this moment."""
        return cls(
            type=kind,
            fields=fields,
            causes=cause.causes if cause else (),
            hops=cause.hops if cause else 0,
            start_ms=now_ms,
            end_ms=now_ms,
            arrived_ms=now_ms,
        )

    def get(self, name: str) -> Any:
        return self.confidence if name == "confidence" else self.fields.get(name)

    def gap_ms(self, other: "Signal") -> int:
        """The time between the two as they happened: 0 if they overlap."""
        return max(0, self.start_ms - other._last_ms(), other.start_ms - self._last_ms())

    def _last_ms(self) -> int:
        return self.end_ms if self.held_until_ms is None else self.held_until_ms


def turn_signal(words: Proposal | Transcript | TypedText, now_ms: int) -> Signal:
    typed = words.typed if isinstance(words, Proposal) else isinstance(words, TypedText)
    signal = Signal.of(words, now_ms, "turn", label=UNREAD, completeness=0.0, typed=typed)
    signal.fields |= {"muted": False, "continues": False, "same_answer": False}
    signal.fields |= {"urgent": False, "certainty": 0.0, "lips": "unknown"}
    signal.fields["duration_ms"] = words.end_ms - words.start_ms
    signal.owed = True
    proposal = ""
    if isinstance(words, Proposal):
        proposal = words.id
        signal.reply, signal.question_back = words.reply, words.question_back
        signal.visit = words.visit
        signal.fields |= {
            "label": words.label,
            "number": words.number,
            "names_option": bool(words.option),
            "option": words.option,
            "completeness": words.completeness,
            "answers": list(words.reply.answers),
            "level": words.reply.level,
            "continues": words.continues,
            "urgent": words.reply.urgent,
            "certainty": words.certainty,
            "sure": words.sure,
            "language": words.language,
        }
    signal.turn = Turn(proposal=proposal, text=words.text, end_ms=words.end_ms, typed=typed)
    return signal

"""What the arbitrator chooses, and why."""

from typing import Any, ClassVar, Literal

from bus.events.base import Event, Value
from bus.events.nlp import Card, Option, Reply
from bus.events.vision import LipState

State = Literal["idle", "listening", "thinking", "speaking", "asking"]
Channel = Literal["speech", "gaze", "expression", "body", "screen", "session"]
Action = Literal[
    "say",  # Begin `utterance` with `reply`. Any earlier one has been stopped or has ended.
    "say_more",  # Add `reply.text` to an utterance that had `more`.
    "think",  # Have nlp work out the deferred `reply`, as `utterance`.
    "sense",  # Have whichever agent can do so publish a cue of the type `value`.
    "pause",
    "resume",
    "stop",  # End `utterance`, whether it is being spoken or thought about.
    "look",  # At `x`, `y`.
    "express",  # The expression `value`.
    "gesture",  # The gesture `value`.
    "show",  # `cards` and `choices` replace what is on the screen.
    "state",  # The avatar's state is now `value`.
    "caption",  # The words `value`, of a turn that is still open, may be shown.
    "refer",  # The `turn` is left to the operator.
    "relay",  # The `turn` is passed to the client, with its gestures and presence as `evidence`.
    "remind",  # Tells a new nlp the open `cards` and `choices`, and the pending call as `value`.
    "set_language",  # Nothing changes but `language`.
    "begin_visit",
    "end_visit",
    "ignore",  # Nothing is done, for the reason in `value`.
]


class Rival(Value, frozen=True, kw_only=True):
    """A rule that had its cues, but lost."""

    rule: str
    events: tuple[str, ...]
    reason: str


class Speaker(Value, frozen=True, kw_only=True):
    """Who spoke a turn, as far as the camera could tell."""

    face: int  # Its id, or 0 if no lips were seen to move.
    lips: LipState
    gaze: float  # 0 to 1: how squarely that face, or else the visitor's, was turned to the kiosk.
    distance_m: float
    addressed: float  # The chance that the words were meant for the kiosk.


class Turn(Value, frozen=True, kw_only=True):
    """The proposal that a decision commits. Speech up to `end_ms` is dealt with."""

    proposal: str
    text: str
    end_ms: int
    typed: bool = False
    speaker: Speaker | None = None  # Only with a face in view.


class Evidence(Value, frozen=True, kw_only=True):
    """A cue that a deferred reply asked for."""

    type: str
    confidence: float
    fields: dict[str, Any]


class Decision(Event, frozen=True, kw_only=True, tag="decision"):
    rule: str
    action: Action
    channel: Channel
    visit: int = 0
    language: str = ""  # The visit's from now on. Empty for the kiosk's default.
    rivals: tuple[Rival, ...] = ()
    turn: Turn | None = None  # On the one decision, whatever its action, that ends a turn.
    utterance: int = 0
    reply: Reply | None = None
    more: bool = False  # `say_more` will follow.
    evidence: tuple[Evidence, ...] = ()
    value: str = ""
    x: float = 0.0  # As in `Face`.
    y: float = 0.0
    cards: tuple[Card, ...] = ()
    choices: tuple[Option, ...] = ()

    counts_as_hop: ClassVar[bool] = True


class JournalEntry(Event, frozen=True, kw_only=True, tag="arbitrator.journal"):
    """One input of the arbitrator, at the time `end_ms`. It comes before the decisions it caused.

    Entries are numbered from 1 in each epoch.
    """

    number: int
    event: dict[str, Any] | None  # As on the wire, or None for a timer tick.
    decisions: int = 0  # How many it caused.
    state: dict[str, Any] | None = None  # If it began a visit or an epoch: the state before it.

"""What the nlp agent makes of words."""

from typing import Literal

from bus.events.base import Event, Value

Level = Literal["intent", "split", "keyword", "table", "documents", "llm", "handoff"]
Label = Literal["request", "yes", "no", "stop", "backchannel", "number", "deictic"]
Stage = Literal["thinking", "routing", "tool_call", "text", "done"]


class Card(Value, frozen=True, kw_only=True):
    """Something to show. Cards stand in a row, from the visitor's left to their right."""

    id: str
    title: str = ""
    text: str = ""
    picture: str = ""  # A path inside the kiosk's `pictures/`.
    qr: str = ""  # Text to show as a QR code.


class Option(Value, frozen=True, kw_only=True):
    """A reply that the arbitrator may choose later, with no trip back to nlp."""

    id: str  # "yes" and "no" for a yes-or-no question, and the card's id for a card.
    label: str
    number: int | None = None  # Its place in a numbered choice, from 1.
    reply: "Reply"


class Act(Value, frozen=True, kw_only=True):
    """An expression or a gesture that goes with a word."""

    kind: Literal["express", "gesture"]
    name: str
    word: int  # How many items of the reply's `text.split()` come before it.


class Reply(Value, frozen=True, kw_only=True):
    text: str = ""
    answers: tuple[str, ...] = ()  # The rows and skills that answer, in the order asked.
    level: Level | None = None  # None for a stock phrase.
    expression: str = ""
    speed: float = 1.0
    cards: tuple[Card, ...] = ()
    options: tuple[Option, ...] = ()
    question: Literal["yes_no", "choice"] | None = None  # It ends by asking for an option.
    deferred: str = ""
    """If set, the reply is not worked out yet: a `think` decision hands this token back to nlp."""
    needs: tuple[str, ...] = ()
    """Types of cue that a deferred reply wants first, each asked for by a `sense` decision."""
    unanswered: tuple[str, ...] = ()  # The questions that it admits it cannot answer.
    urgent: bool = False  # It comes from an urgent row, so staff are alerted when it is said.
    notify: bool = False  # It answers a request for a person, so staff are called when it is said.
    farewell: bool = False  # It answers a goodbye.
    pending: str | None = None
    """The skill call being filled, as a token of nlp's. Empty ends it, and None keeps it."""
    key: str = ""  # Of the one change to the world that this deferred reply makes.
    private: bool = False  # It and the words around it are not for staff.
    acts: tuple[Act, ...] = ()
    asks: tuple[str, ...] = ()  # In a question back: the rows and skills offered, best first.
    language: str = ""  # Of `text`. Empty for the kiosk's default.
    untranslated: tuple[str, ...] = ()  # The stretches of `text` that are in the default instead.


class Proposal(Event, frozen=True, kw_only=True, tag="nlp.proposal"):
    """One revision of a turn: all that was said so far, and what could be said back.

    Its times are those of the speech, and its `confidence` is how surely the words were heard.
    It has no effect on the conversation until a decision commits it.
    """

    text: str
    label: Label = "request"
    number: int | None = None
    option: str = ""  # The id of the card or choice that the words name, by its title or its place.
    completeness: float = 1.0  # 0 to 1: how likely it is that the visitor has finished.
    reply: Reply  # What to say if no open question or card gives the label a meaning.
    typed: bool = False
    continues: bool = False
    """It extends speech that was committed already. `text` and `reply` are for the whole, and
    `label` for the added words alone."""
    steps: tuple[str, ...] = ()  # The way taken down the ladder, as "step: outcome".
    visit: int = 0  # The one whose conversation it draws on, if any. It is void in any other.
    language: str = ""  # In which it was read. Empty in a kiosk that has only one.
    certainty: float = 1.0  # The chance that `reply` is what the visitor wants.
    sure: bool = True  # That chance reaches the kiosk's `threshold`.
    question_back: Reply | None = None  # What to ask instead, if any answer fits well enough.


class Answer(Event, frozen=True, kw_only=True, tag="nlp.answer"):
    """A deferred reply, whole or clause by clause. The last part may have no text."""

    utterance: int  # From the `think` decision.
    reply: Reply
    last: bool = True


class Progress(Event, frozen=True, kw_only=True, tag="nlp.progress"):
    utterance: int
    stage: Stage
    detail: str = ""
    # On `done`, if a language model answered. `start_ms` is then when the thinking began.
    input_tokens: int = 0
    output_tokens: int = 0


class Line(Value, frozen=True, kw_only=True):
    who: Literal["visitor", "avatar"]
    text: str


class Handoff(Event, frozen=True, kw_only=True, tag="nlp.handoff"):
    """A committed question that the kiosk could not answer, for staff."""

    question: str
    conversation: tuple[Line, ...]

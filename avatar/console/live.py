"""What staff see of the present. It is held in memory only."""

import math
import secrets
from collections import deque
from dataclasses import dataclass, field
from typing import Any

from babel import Locale

from avatar.console.privacy import MARK, Privacy
from avatar.drivers.stamping import ARBITRATOR
from bus.events import Decision, Event, Handoff, Line, OperatorCommand, Presence, Reply, Status

_MOST_LINES = 30
_MOST_HANDOVERS = 50
_MOST_ALERTS = 200
_MOST_WITHHELD = 1_000
_WORDS_S = 30 * 60  # By then the visitor has long gone.


@dataclass
class Call:
    """For staff: a hand-over, an urgent alert, or a question that had to be confirmed."""

    at_s: float
    session: str
    screen: str  # The session's name.
    visit: int
    question: str
    lines: tuple[Line, ...]
    answers: tuple[str, ...] = ()
    language: str = ""  # The visit's.
    answered: bool = False  # Staff have spoken to the visitor since.
    taught: str = ""  # The id of the change to the sheet that it led to.
    # Not a count, which would start again with the engine while a console stays open.
    id: str = field(default_factory=lambda: secrets.token_hex(8))

    def is_old(self, now_s: float) -> bool:
        return now_s - self.at_s >= _WORDS_S

    def view(self, now_s: float) -> dict[str, Any]:
        return {
            "id": self.id,
            "age_s": now_s - self.at_s,
            "session": self.session,
            "screen": self.screen,
            "visit": self.visit,
            "question": self.question,
            "private": self.question == MARK,
            "answers": self.answers,
            "answered": self.answered,
            "taught": bool(self.taught),
            "lines": self.lines,
        }


@dataclass
class Session:
    id: str
    opened_s: float
    take_over_s: float  # How long after the last command the arbitrator takes back control.
    name: str = ""
    default_language: str = ""
    language: str = ""  # The visit's, if it is another.
    visit: int = 0  # The open one, or 0.
    begun_by_staff: bool = False  # Their own Say opened it, and nobody new came.
    state: str = "idle"
    people: int = 0
    camera: bool = False
    down: tuple[str, ...] = ()
    taken_until_s: float = -math.inf
    lines: deque[Line] = field(default_factory=lambda: deque(maxlen=_MOST_LINES))
    question: str = ""  # The visitor's words that led to the latest reply.
    question_visit: int = 0  # It outlasts the visit, as a hand-over may come just after.
    privacy: Privacy = field(default_factory=Privacy)
    is_hidden: bool = False  # The words of the latest decision are private.
    confirmed: str = ""  # The question whose answer the latest decision gave after asking back.
    _asked: tuple[str, tuple[str, ...]] = ("", ())  # A question, and the answers offered for it.
    _utterance: int = 0  # The one that replies to the visitor's latest words.
    _command: str = ""  # The id of the latest.
    _offered: tuple[str, ...] = ()  # The replies among which the avatar last asked them to choose.

    @property
    def title(self) -> str:
        if not self.language:
            return self.name
        return f"{self.name} ({Locale('en').languages.get(self.language, self.language)})"

    def is_at(self, visit: int | None) -> bool:
        """Whether a command that was given while `visit` was on show still applies."""
        return visit in (None, self.visit) or (visit == 0 and self.begun_by_staff)

    def follow(self, event: Event, now_s: float) -> None:
        if isinstance(event, OperatorCommand):
            self._command = event.id
        match event:
            case Status():
                self.camera, self.down = event.camera, event.down
                if ARBITRATOR in event.down:  # Its successor knows of no operator.
                    self.state, self.taken_until_s = "idle", -math.inf
            case Presence():
                self.people = event.people
            case OperatorCommand() if event.visit not in (None, self.visit):
                pass
            case OperatorCommand(command="give_back"):
                self.taken_until_s = -math.inf
            case OperatorCommand() if event.command == "take_over" or now_s < self.taken_until_s:
                self.taken_until_s = now_s + self.take_over_s
            case Decision():
                self._follow_decision(event)

    def view(self, now_s: float) -> dict[str, Any]:
        return {
            "id": self.id,
            "name": self.title,
            "age_s": now_s - self.opened_s,
            "visit": self.visit,
            "begun_by_staff": self.begun_by_staff,
            "state": self.state,
            "people": self.people,
            "camera": self.camera,
            "down": self.down,
            "taken_over": now_s < self.taken_until_s,
            "lines": list(self.lines),
        }

    def _follow_decision(self, decision: Decision) -> None:
        reply = decision.reply
        is_default = decision.language == self.default_language or decision.action == "end_visit"
        self.language = "" if is_default else decision.language
        self.is_hidden, self.confirmed = self.privacy.hides(decision, self.visit), ""
        text = MARK if self.is_hidden else reply.text if reply else ""
        if decision.turn and decision.action != "ignore":
            words = MARK if self.is_hidden else decision.turn.text
            self.lines.append(Line(who="visitor", text=words))
            # By itself, the "yes" that confirms a cry for help would tell staff nothing.
            earlier = self.question.partition(" … ")[0]
            self.question = f"{earlier} … {words}" if text in self._offered else words
            self.question_visit, self._utterance = self.visit, decision.utterance
        elif self.is_hidden and reply and decision.utterance == self._utterance != 0:
            self.question = MARK  # Only the finished reply has shown that the turn was private.
            if self.lines and self.lines[-1].who == "visitor":
                self.lines[-1] = Line(who="visitor", text=MARK)
        match decision.action:
            case "say":
                self.lines.append(Line(who="avatar", text=text))
                self._follow_offers(reply if reply and not self.is_hidden else Reply())
            case "say_more" if self.is_hidden and self.lines and self.lines[-1].text.endswith(MARK):
                pass
            case "say_more" if self.lines and self.lines[-1].who == "avatar":
                self.lines[-1] = Line(who="avatar", text=f"{self.lines[-1].text} {text}")
            case "state":
                self.state = decision.value
            case "begin_visit":
                self.visit, self.begun_by_staff = decision.visit, self._command in decision.causes
            case "end_visit":
                self.visit, self.begun_by_staff, self.taken_until_s = 0, False, -math.inf
                self.question, self._offered, self._asked = "", (), ("", ())
                self.lines.clear()

    def _follow_offers(self, reply: Reply) -> None:
        question, offered = self._asked
        if reply.answers and {*reply.answers} <= {*offered} and not reply.urgent:
            self.confirmed = question
        self._asked = (self.question, reply.asks)
        self._offered = tuple(option.reply.text for option in reply.options)


class Live:
    def __init__(self) -> None:
        self.sessions: dict[str, Session] = {}
        self._handovers: deque[Call] = deque(maxlen=_MOST_HANDOVERS)
        self._alerts: deque[Call] = deque(maxlen=_MOST_ALERTS)
        self._confirmed: deque[Call] = deque(maxlen=_MOST_HANDOVERS)
        # Hashes of private questions that went unanswered, which later events bring up again.
        self._withheld: deque[int] = deque(maxlen=_MOST_WITHHELD)

    def is_private(self, question: str) -> bool:
        return hash(question) in self._withheld

    def follow(self, event: Event, now_s: float) -> None:
        if not (session := self.sessions.get(event.session)):
            return
        session.follow(event, now_s)
        self._forget(now_s)
        if isinstance(event, Decision) and event.reply and session.is_hidden:
            self._withheld.extend(map(hash, event.reply.unanswered))
        match event:
            case Handoff(question=question, conversation=lines):
                visit = session.question_visit
                if session.privacy.visit in (visit, session.visit):  # nlp's lines have every word.
                    lines = tuple(session.lines)
                question = MARK if self.is_private(question) else question
                call = Call(now_s, session.id, session.name, visit, question, lines)
                call.language = session.language
                self._handovers.append(call)
            case Decision(action="say" | "say_more", reply=reply) if reply and reply.urgent:
                self._alert(session, reply.answers, now_s)
            case Decision(reply=reply) if reply and session.confirmed:
                place = (session.id, session.name, session.visit)
                call = Call(now_s, *place, session.confirmed, (), reply.answers, session.language)
                self._confirmed.append(call)
            case OperatorCommand(command="say") if event.visit in (None, session.visit):
                for call in self._handovers:
                    call.answered |= (call.session, call.visit) == (session.id, session.visit)

    def language_of(self, id: str) -> str:
        calls = (*self._handovers, *self._confirmed)
        return next((call.language for call in calls if call.id == id), "")

    def mark_taught(self, id: str, change: str) -> None:
        for call in (*self._handovers, *self._confirmed):
            if call.id == id:
                call.taught = change

    def mark_undone(self, change: str) -> None:
        for call in (*self._handovers, *self._confirmed):
            if call.taught == change:
                call.taught = ""

    def dismiss(self, id: str) -> None:
        for calls in (self._handovers, self._alerts, self._confirmed):
            for call in [call for call in calls if call.id == id]:
                calls.remove(call)

    def view(self, now_s: float) -> dict[str, Any]:
        self._forget(now_s)
        return {
            "sessions": [session.view(now_s) for session in self.sessions.values()],
            "handovers": [call.view(now_s) for call in reversed(self._handovers)],
            "alerts": [call.view(now_s) for call in reversed(self._alerts)],
            "confirmed": [call.view(now_s) for call in reversed(self._confirmed)],
        }

    def _alert(self, session: Session, answers: tuple[str, ...], now_s: float) -> None:
        """Someone who repeats their cry adds to their alert, and so cannot bury another's."""
        lines = tuple(session.lines)
        for alert in self._alerts:
            same = (alert.session, alert.visit, alert.answers) == (
                session.id,
                session.visit,
                answers,
            )
            if same and not alert.is_old(now_s):
                alert.lines = lines
                return
        self._alerts.append(
            Call(now_s, session.id, session.name, session.visit, session.question, lines, answers)
        )

    def _forget(self, now_s: float) -> None:
        for calls in (self._handovers, self._confirmed):
            while calls and calls[0].is_old(now_s):
                calls.popleft()
        for alert in self._alerts:
            if alert.is_old(now_s):
                alert.question, alert.lines = "", ()

"""What staff see of the present. It is held in memory only."""

import math
from collections import deque
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from avatar.drivers.seat import ARBITRATOR
from bus.events import Decision, Event, Handoff, OperatorCommand, Presence, Status

_MOST_LINES = 30
_MOST_HANDOVERS = 50
_HANDOVER_S = 30 * 60  # By then the visitor has long gone.


@dataclass
class Session:
    id: str
    opened_s: float
    take_over_s: float  # How long after the last command the arbitrator takes back control.
    state: str = "idle"
    people: int = 0
    camera: bool = False
    down: tuple[str, ...] = ()
    taken_until_s: float = -math.inf
    lines: deque[dict[str, str]] = field(default_factory=lambda: deque(maxlen=_MOST_LINES))

    def follow(self, event: Event, now_s: float) -> None:
        match event:
            case Status():
                self.camera, self.down = event.camera, event.down
                if ARBITRATOR in event.down:  # Its successor knows of no operator.
                    self.state, self.taken_until_s = "idle", -math.inf
            case Presence():
                self.people = event.people
            case OperatorCommand(command="give_back"):
                self.taken_until_s = -math.inf
            case OperatorCommand() if event.command == "take_over" or now_s < self.taken_until_s:
                self.taken_until_s = now_s + self.take_over_s
            case Decision():
                self._follow_decision(event)

    def view(self, now_s: float) -> dict[str, Any]:
        return {
            "id": self.id,
            "age_s": now_s - self.opened_s,
            "state": self.state,
            "people": self.people,
            "camera": self.camera,
            "down": self.down,
            "taken_over": now_s < self.taken_until_s,
            "lines": list(self.lines),
        }

    def _follow_decision(self, decision: Decision) -> None:
        if decision.turn:
            self.lines.append({"who": "visitor", "text": decision.turn.text})
        text = decision.reply.text if decision.reply else ""
        match decision.action:
            case "say":
                self.lines.append({"who": "avatar", "text": text})
            case "say_more" if self.lines and self.lines[-1]["who"] == "avatar":
                self.lines[-1]["text"] += f" {text}"
            case "state":
                self.state = decision.value
            case "end_visit":
                self.lines.clear()


class Live:
    def __init__(self) -> None:
        self.sessions: dict[str, Session] = {}
        self._handovers: dict[int, tuple[float, Handoff]] = {}
        self._numbers = count(1)

    def follow(self, event: Event, now_s: float) -> None:
        if session := self.sessions.get(event.session):
            session.follow(event, now_s)
        if isinstance(event, Handoff):
            self._handovers[next(self._numbers)] = (now_s, event)
            self._forget(now_s)

    def dismiss(self, number: int) -> None:
        self._handovers.pop(number, None)

    def view(self, now_s: float) -> dict[str, Any]:
        self._forget(now_s)
        sessions = [session.view(now_s) for session in self.sessions.values()]
        handovers = [
            {
                "number": number,
                "age_s": now_s - at_s,
                "session": handoff.session,
                "question": handoff.question,
                "lines": handoff.conversation,
            }
            for number, (at_s, handoff) in reversed(self._handovers.items())
        ]
        return {"sessions": sessions, "handovers": handovers}

    def _forget(self, now_s: float) -> None:
        newest = list(self._handovers.items())[-_MOST_HANDOVERS:]
        self._handovers = {n: item for n, item in newest if now_s - item[0] < _HANDOVER_S}

"""What a language model is told of one session, and the tool calls that its client still owes."""

from collections import deque
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

from bus.events import Gesture, Introduction, Line, Presence, Tool, ToolResult

_RECENT_MS = 10_000
_MOST_GESTURES = 4
_SURE = 0.6  # As in the matrix.


@dataclass(frozen=True)
class ToolUse:
    """A call that a model made. It is noted as it begins, and again with its result."""

    id: str
    name: str
    arguments: dict[str, Any]
    result: str = "The visitor interrupted, so it is not known whether this took effect."


@dataclass(frozen=True)
class Briefing:
    session: str = ""
    context: str = ""
    sight: str = ""
    past: tuple[Line | ToolUse, ...] = ()  # The visit so far, without this request.
    tools: tuple[Tool, ...] = ()
    owed: dict[str, Future[ToolResult]] = field(default_factory=dict)  # By the call's id.


class Surroundings:
    def __init__(self) -> None:
        self._introduction = Introduction()
        self._presence: Presence | None = None
        self._gestures: deque[Gesture] = deque(maxlen=_MOST_GESTURES)
        self._owed: dict[str, Future[ToolResult]] = {}

    def note(self, event: Introduction | Presence | Gesture | ToolResult) -> None:
        match event:
            case Introduction():
                self._introduction = event
            case Presence():
                self._presence = event
            case Gesture() if event.confidence >= _SURE:
                self._gestures.append(event)
            case ToolResult():
                future = self._owed.pop(event.call, None)
                if future and future.set_running_or_notify_cancel():
                    future.set_result(event)

    def forget_visit(self) -> None:
        self._gestures.clear()

    def briefing(self, session: str, past: tuple[Line | ToolUse, ...], now_ms: int) -> Briefing:
        """A gesture is told once, with the turn that follows it."""
        hello, sight = self._introduction, self._sight(now_ms)
        self._gestures.clear()
        return Briefing(session, hello.context, sight, past, hello.tools, self._owed)

    def _sight(self, now_ms: int) -> str:
        seen = []
        if presence := self._presence:
            people = {0: "nobody", 1: "1 person"}.get(presence.people, f"{presence.people} people")
            seen.append(f"The camera sees {people}.")
        recent = [_named(each) for each in self._gestures if now_ms - each.end_ms <= _RECENT_MS]
        if recent:
            seen.append(f"The visitor's gestures just now: {', '.join(recent)}.")
        return " ".join(seen) or "There is no camera picture."


def _named(gesture: Gesture) -> str:
    return f"{gesture.gesture.replace('_', ' ')} {gesture.direction or gesture.count or ''}".strip()

"""One visitor at the kiosk's own agents, on the virtual clock. Captions stand in for its voice."""

import secrets
from collections.abc import Mapping
from typing import TYPE_CHECKING

from msgspec.structs import replace

from agents.nlp.responders.skills.filling import from_token
from avatar.drivers.stamping import GATEWAY
from avatar.drivers.virtual import VirtualDriver
from avatar.gateway.presenter import PresenterAgent
from avatar.research.utterances import Utterances
from bus.core import Agent
from bus.events import (
    SAMPLE_RATE,
    Audio,
    Decision,
    Event,
    Reply,
    SessionEnd,
    Status,
    Talk,
    TypedText,
)

if TYPE_CHECKING:
    from avatar.testing.speech import Room

_STEP_MS = 32
_STEP_SAMPLES = SAMPLE_RATE * _STEP_MS // 1000
_LEAD_IN_MS = 600  # The recogniser gets to know the room's noise.
_PAUSE_MS = 1000  # After a reply, in case another follows.
_PATIENCE_MS = 6000  # For a reply to begin.
_LONGEST_TURN_MS = 600_000


class Visitor:
    def __init__(self, agents: Mapping[str, Agent], room: "Room | None" = None) -> None:
        """In a `room` they speak, and otherwise they type."""
        self._room = room
        self._decisions: list[Decision] = []
        self._utterances = Utterances()
        session = f"test-{secrets.token_hex(8)}"  # The keys of what skills do are made from it.
        self._driver = VirtualDriver({GATEWAY: PresenterAgent(), **agents}, self._follow, session)
        self._driver.publish(Status(down=("speaker",)))
        self._wait(_LEAD_IN_MS)

    def ask(self, question: str, language: str = "") -> tuple[Reply, str]:
        """The whole reply, which is empty if none came, and the words that the kiosk took in."""
        self._decisions.clear()
        if self._room:
            self._speak(self._room, question, language)
        else:
            self._driver.publish(TypedText(text=question))
        busy_ms = asked_ms = self._driver.now_ms
        while self._driver.now_ms < asked_ms + _LONGEST_TURN_MS:
            self._wait(_STEP_MS)
            has_replied = any(decision.action == "say" for decision in self._decisions)
            if self._utterances.under_way:
                busy_ms = self._driver.now_ms
            elif self._driver.now_ms - busy_ms >= (_PAUSE_MS if has_replied else _PATIENCE_MS):
                break
        turns = [decision.turn.text for decision in self._decisions if decision.turn]
        return self._reply(), turns[-1] if turns else ""

    def leave(self) -> None:
        self._driver.publish(SessionEnd())

    def _follow(self, event: Event) -> None:
        self._utterances.follow(event)
        if isinstance(event, Decision):
            self._decisions.append(event)

    def _speak(self, room: "Room", question: str, language: str) -> None:
        room.say(question, language)
        if room.has_talk_button:
            self._driver.publish(Talk(down=True))
        while room.is_speaking:
            self._wait(_STEP_MS)
        if room.has_talk_button:
            self._driver.publish(Talk(down=False))

    def _wait(self, for_ms: int) -> None:
        for start_ms in range(self._driver.now_ms, self._driver.now_ms + for_ms, _STEP_MS):
            self._driver.run_until(end_ms := start_ms + _STEP_MS)
            if self._room:
                pcm = self._room.sound(_STEP_SAMPLES)
                self._driver.publish(Audio(pcm=pcm, start_ms=start_ms, end_ms=end_ms))

    def _reply(self) -> Reply:
        """A reply to half a question, which was withdrawn as the rest came, is no part of it."""
        stopped = {each.utterance for each in self._decisions if each.action == "stop"}
        said = (each for each in self._decisions if each.action in ("say", "say_more"))
        parts = [each.reply for each in said if each.reply and each.utterance not in stopped]
        if not parts:
            return Reply()
        if pending := parts[-1].pending:  # A skill's question counts as coming from that skill.
            parts[-1] = replace(parts[-1], answers=(*parts[-1].answers, from_token(pending).skill))
        return replace(
            next((part for part in parts if part.answers or part.unanswered), None)
            or next((part for part in parts if part.level), parts[0]),
            text=" ".join(part.text for part in parts if part.text),
            answers=tuple(dict.fromkeys(name for part in parts for name in part.answers)),
            asks=tuple(dict.fromkeys(name for part in parts for name in part.asks)),
            pending=pending,
            question=next((part.question for part in parts if part.question), None),
        )

"""Sees to it that no request is lost in silence, and that each question is counted once.

Any other process may die or freeze with a request in its hands, so the gateway keeps this account.
What a fault has swallowed is not sent again, since by then another person may be there: the
arbitrator is told, and asks for it again.
"""

from dataclasses import dataclass

from avatar.drivers.stamping import ARBITRATOR
from avatar.gateway.loudness import Loudness
from avatar.gateway.outcomes import Outcomes
from bus.core import Input, Output, Timer
from bus.events import (
    Audio,
    Decision,
    Missed,
    Noise,
    Playback,
    Proposal,
    Selection,
    SessionEnd,
    StartOver,
    Status,
    Transcript,
    TypedText,
    VoiceActivity,
)

_TIMER = "ledger"
_LOOK_EVERY_MS = 200
_UNNOTICED_MS = 6000  # The longest that a worker or the broker is frozen before we know.
_PATIENCE_MS = 8000  # For workers to come back, before the visitor is told without them.
_SETTLING_MS = 600  # After they have, for what was on its way to be decided.
_QUIET_MS = 800  # The visitor has finished.
_RING_MS = 300  # A room rings on after the last word, the visitor's or the avatar's.
_SHORTEST_WORD_MS = 200
_MOST_WAITING = 100


@dataclass
class _Fault:
    began_ms: int
    deaf: bool = False  # The voice agent was among what failed.
    over_ms: int | None = None
    cut_reply: bool = False


class Ledger:
    def __init__(self) -> None:
        self._outcomes = Outcomes()
        self._loudness = Loudness()
        self._waiting: list[TypedText | Selection] = []  # That no decision has dealt with.
        self._lost: list[TypedText | Selection] = []  # Those of them that a fault has hit.
        self._words_ms = 0  # The end of the latest words that were heard,
        self._voice_ms = 0  # of the latest voice,
        self._dealt_ms = 0  # and of the sound that needs no further reply.
        self._echo_until_ms: int | None = 0  # None while the avatar can be heard.
        self._listening = False
        self._down: tuple[str, ...] = ()
        self._fault: _Fault | None = None

    def handle(self, item: Input, now_ms: int) -> list[Output]:
        match item:
            case Audio():
                has_echo = self._echo_until_ms is None or item.start_ms < self._echo_until_ms
                self._loudness.hear(item, has_echo=has_echo)
                return []
            case TypedText() | Selection():
                self._waiting = [*self._waiting[-_MOST_WAITING:], item]
            case VoiceActivity():
                self._voice_ms = max(self._voice_ms, item.end_ms)
            case Transcript() if item.text:
                self._words_ms = max(self._words_ms, item.end_ms)
            case Noise() if self._words_ms <= self._dealt_ms:
                if not (self._fault and self._fault.deaf):
                    self._dealt_ms = max(self._dealt_ms, item.end_ms)
            case Proposal():
                self._outcomes.hear_proposal(item)
            case Playback():
                is_audible = item.status in ("started", "resumed")
                self._echo_until_ms = None if is_audible else now_ms + _RING_MS
                self._outcomes.hear_playback(item)
            case Decision():
                self._follow(item)
            case Status():
                self._adapt(item, now_ms)
            case StartOver() | SessionEnd():
                self._give_up(now_ms)
        if ARBITRATOR in self._down:
            self._lost = list(self._waiting)
        return self._review(now_ms)

    def _follow(self, decision: Decision) -> None:
        turn = decision.turn
        if decision.action == "state":
            self._listening = decision.value == "listening"
        # What is let pass after a deaf spell may be only the end of a question.
        is_scrap = decision.action == "ignore" and self._fault and self._fault.deaf
        if turn and not turn.typed and not is_scrap:
            self._dealt_ms = max(self._dealt_ms, turn.end_ms)
        for request in self._waiting:
            if _is_dealt_with(request, decision):
                self._waiting.remove(request)
                break
        self._outcomes.hear_decision(decision)

    def _adapt(self, status: Status, now_ms: int) -> None:
        self._down = status.down
        if ARBITRATOR in status.down or "voice" in status.down:
            fault = self._fault = self._fault or _Fault(now_ms)
            fault.over_ms = None
            fault.deaf |= "voice" in status.down
            if ARBITRATOR in status.down:
                self._listening = False
                fault.cut_reply |= self._outcomes.fail()
        elif self._fault and self._fault.over_ms is None:
            self._fault.over_ms = now_ms

    def _give_up(self, now_ms: int) -> None:
        self._outcomes.close()
        for request in self._waiting:
            if isinstance(request, TypedText):
                self._outcomes.add("failed" if request in self._lost else "withdrawn")
        self._waiting, self._lost, self._dealt_ms = [], [], now_ms
        if self._fault:
            self._fault.cut_reply = False

    def _review(self, now_ms: int) -> list[Output]:
        outputs: list[Output] = []
        if self._fault and self._is_time_to_tell(self._fault, now_ms):
            outputs += self._tell(self._fault, now_ms)
        due_ms = None if self._listening else self._outcomes.due_ms
        if due_ms is not None and due_ms <= now_ms:
            self._outcomes.close()
        elif due_ms is not None:
            outputs.append(Timer(_TIMER, due_ms))
        if self._fault:
            outputs.append(Timer(_TIMER, now_ms + _LOOK_EVERY_MS))
        return [*self._outcomes.take(), *outputs]

    def _is_time_to_tell(self, fault: _Fault, now_ms: int) -> bool:
        if fault.over_ms is None:
            due_ms = fault.began_ms + _PATIENCE_MS
        else:
            due_ms = fault.over_ms + _SETTLING_MS
        if now_ms < due_ms or self._listening:
            return False
        is_quiet = not self._loudness.loud_ms(now_ms - _QUIET_MS, now_ms)
        return is_quiet or now_ms >= due_ms + _PATIENCE_MS

    def _tell(self, fault: _Fault, now_ms: int) -> list[Output]:
        lost = [request for request in self._lost if request in self._waiting]
        spoke = self._missed_speech(fault, now_ms)
        for _ in range(spoke + sum(isinstance(request, TypedText) for request in lost)):
            self._outcomes.add("failed")
        self._waiting = [request for request in self._waiting if request not in lost]
        self._lost = []
        if spoke:
            self._dealt_ms = now_ms
        deaf = "voice" in self._down
        self._fault = _Fault(now_ms, deaf) if fault.over_ms is None else None
        is_certain = bool(lost) or fault.cut_reply
        return [Missed(certain=is_certain)] if is_certain or spoke else []

    def _missed_speech(self, fault: _Fault, now_ms: int) -> bool:
        until_ms = fault.over_ms or now_ms
        if self._dealt_ms < self._words_ms <= until_ms + _SETTLING_MS:
            return True
        if not fault.deaf:
            return False
        from_ms = max(self._dealt_ms + _RING_MS, fault.began_ms - _UNNOTICED_MS)
        was_cut_off = from_ms - _RING_MS < self._voice_ms <= until_ms
        return was_cut_off or self._loudness.loud_ms(from_ms, until_ms) >= _SHORTEST_WORD_MS


def _is_dealt_with(request: TypedText | Selection, decision: Decision) -> bool:
    if isinstance(request, Selection):
        return request.id in decision.causes
    turn = decision.turn
    return bool(turn and turn.typed and (turn.end_ms, turn.text) == (request.end_ms, request.text))

"""The arbitrator as an agent: it gains a timer, and a journal of its inputs."""

from collections.abc import Mapping

from arbitrator.arbitrator import Arbitrator
from arbitrator.matrix import Matrix
from arbitrator.settings import TurnSettings
from arbitrator.signals import UNHEARD
from bus.core import Agent, Cancel, Input, Output, Timer
from bus.events import Event, JournalEntry, to_fields

_TIMER = "wake"


class ArbitratorCore:
    def __init__(self, arbitrator: Arbitrator) -> None:
        self._arbitrator = arbitrator
        self._entries = 0
        self._timer_ms: int | None = None

    def handle(self, item: Input, now_ms: int) -> list[Output]:
        if isinstance(item, UNHEARD):
            return []
        event = item if isinstance(item, Event) else None
        before = self._arbitrator.defer_snapshot()
        decisions = self._arbitrator.step(event, now_ms)
        self._entries += 1
        begins = self._entries == 1 or any(d.action == "begin_visit" for d in decisions)
        entry = JournalEntry(
            number=self._entries,
            event=None if event is None else to_fields(event),
            decisions=len(decisions),
            state=before() if begins else None,
            start_ms=now_ms,
            end_ms=now_ms,
        )
        return [entry, *decisions, *self._reset_timer(fired=event is None)]

    def _reset_timer(self, fired: bool) -> list[Output]:
        wake_ms = self._arbitrator.wake_at_ms
        if wake_ms == self._timer_ms and not fired:
            return []
        self._timer_ms = wake_ms
        return [Cancel(_TIMER) if wake_ms is None else Timer(_TIMER, wake_ms)]


class ArbitratorAgent(Agent):
    listens = ("+",)

    def __init__(self, matrix: Matrix, settings: TurnSettings, phrases: Mapping[str, str]) -> None:
        self._matrix = matrix
        self._settings = settings
        self._phrases = phrases

    def open(self) -> ArbitratorCore:
        return ArbitratorCore(Arbitrator(self._matrix, self._settings, self._phrases))

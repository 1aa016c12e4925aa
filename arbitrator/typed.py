"""Typed questions that nlp has yet to propose a reply for."""

import msgspec

from arbitrator.settings import TurnSettings
from arbitrator.signals import Signal, turn_signal
from bus.events import Proposal, TypedText

_MOST = 32  # Far more than anyone types while nlp is silent.


class TypedTurns(msgspec.Struct):
    unread: list[Signal] = []
    closed: list[str] = []  # The ids of the latest texts that have become turns.

    def hear_text(self, text: TypedText, now_ms: int) -> None:
        if text.id not in self.closed:
            self.unread.append(turn_signal(text, now_ms))

    def is_closed(self, proposal: Proposal) -> bool:
        return any(cause in self.closed for cause in proposal.causes)

    def hear_proposal(self, proposal: Proposal, now_ms: int) -> Signal:
        causes = set(proposal.causes)
        self.unread = [text for text in self.unread if causes and causes.isdisjoint(text.causes)]
        self._remember(proposal.causes)
        return turn_signal(proposal, now_ms)

    def due_ms(self, settings: TurnSettings, nlp_down: bool) -> int | None:
        if not self.unread:
            return None
        hopeless = nlp_down or len(self.unread) > _MOST
        return self.unread[0].arrived_ms + (0 if hopeless else settings.words_deadline_ms)

    def give_up(self) -> Signal:
        oldest = self.unread.pop(0)
        self._remember(oldest.causes)
        return oldest

    def _remember(self, ids: tuple[str, ...]) -> None:
        self.closed = [*self.closed, *ids][-_MOST:]

"""Feeds one life of an arbitrator from its journal, under its own rules or under others."""

from collections.abc import Iterable, Iterator
from typing import cast

from msgspec.structs import replace

from arbitrator.arbitrator import Arbitrator
from avatar.drivers.stamping import ARBITRATOR, Stamper
from avatar.research.stand_in import StandIn
from avatar.research.wording import SIMULATED
from bus.events import (
    Answer,
    Decision,
    Event,
    JournalEntry,
    Playback,
    Proposal,
    from_fields,
)

Moment = tuple[int, Event | None, list[Decision]]  # Its time, a simulated report, what followed.


class Epoch:
    """One life of the arbitrator."""

    def __init__(self, first: JournalEntry, original: Arbitrator) -> None:
        self.number = epoch_number(first)
        self._next_entry = first.number
        self._original = original
        self._stamper = Stamper(first.session, ARBITRATOR, self.number)

    def expects(self, entry: JournalEntry) -> bool:
        return (epoch_number(entry), entry.number) == (self.number, self._next_entry)

    def step(
        self, entry: JournalEntry, recorded: list[Decision]
    ) -> tuple[list[Moment], list[Decision]]:
        """What came before this entry and was not recorded, and what the entry decided."""
        self._next_entry += 1
        if recorded and not self._stamper.seq:  # A recording may begin in the middle of an epoch.
            self._stamper.seq = int(recorded[0].id.rpartition("/")[2]) - 1
        event = None if entry.event is None else from_fields(entry.event)
        return list(self.run_until(entry.end_ms)), self._decide(event, entry.end_ms, recorded)

    def run_until(self, until_ms: int) -> Iterator[Moment]:
        return iter(())

    def translate(self, event: Event) -> Event | None:
        return event

    def _decide(self, event: Event | None, now_ms: int, recorded: list[Decision]) -> list[Decision]:
        return self._stamp(self._original.step(event, now_ms), now_ms)

    def _stamp(self, decisions: Iterable[Decision], now_ms: int) -> list[Decision]:
        return [cast(Decision, self._stamper.stamp(decision, now_ms)) for decision in decisions]


class VariantEpoch(Epoch):
    """The variant runs beside the original, to tell their timers apart."""

    def __init__(
        self, first: JournalEntry, original: Arbitrator, variant: Arbitrator, stand_in: StandIn
    ) -> None:
        super().__init__(first, original)
        self._variant = variant
        self._stand_in = stand_in
        self._reports = Stamper(first.session, SIMULATED, self.number)
        self._translated: dict[str, Event | None] = {}

    def run_until(self, until_ms: int) -> Iterator[Moment]:
        while True:
            wake_ms, report_ms = self._variant.wake_at_ms, self._stand_in.due_ms
            if wake_ms == self._original.wake_at_ms:
                wake_ms = None  # A timer that both have keeps its recorded lateness.
            at_ms = min((ms for ms in (wake_ms, report_ms) if ms is not None), default=None)
            if at_ms is None or at_ms > until_ms:
                return
            report = None
            if at_ms == report_ms:
                report = self._reports.stamp(self._stand_in.take_report(), at_ms)
            yield at_ms, report, self._steer([], self._variant.step(report, at_ms), at_ms)

    def translate(self, event: Event) -> Event | None:
        """A report is in the file twice, on its channel and in the journal, and counts once."""
        if not isinstance(event, Answer | Playback):
            return self._stand_in.translate(event)
        if event.id in self._translated:
            return self._translated.pop(event.id)
        translated = self._translated[event.id] = self._stand_in.translate(event)
        return translated

    def _decide(self, event: Event | None, now_ms: int, recorded: list[Decision]) -> list[Decision]:
        variant, heard = self._variant, event and self.translate(event)
        original = self._original
        if isinstance(heard, Proposal) and original.in_visit and heard.visit == original.visit:
            # nlp would have read the words in the variant's visit.
            heard = replace(heard, visit=variant.visit if variant.in_visit else 0)
        original.step(event, now_ms)
        due = heard is not None or _is_due(variant, now_ms)
        return self._steer(recorded, variant.step(heard, now_ms) if due else [], now_ms)

    def _steer(
        self, recorded: list[Decision], decided: list[Decision], now_ms: int
    ) -> list[Decision]:
        decided = self._stamp(decided, now_ms)
        self._stand_in.steer(recorded, decided, now_ms)
        return decided


def epoch_number(entry: JournalEntry) -> int:
    _, epoch, _ = entry.id.split("/")
    return int(epoch)


def _is_due(arbitrator: Arbitrator, now_ms: int) -> bool:
    return arbitrator.wake_at_ms is not None and arbitrator.wake_at_ms <= now_ms

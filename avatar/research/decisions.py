"""Replay of decisions: the recorded journal goes through the arbitrator, with no model."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, cast

import msgspec
from msgspec.structs import replace

from arbitrator.arbitrator import Arbitrator
from arbitrator.matrix import Matrix
from arbitrator.settings import TurnSettings
from avatar.drivers.seat import ARBITRATOR, Stamper
from avatar.errors import InputError
from avatar.research.recording import Recording
from bus.events import Decision, Event, JournalEntry, encode, from_fields


@dataclass(frozen=True)
class Policy:
    """All that the arbitrator is made from."""

    matrix: Matrix
    settings: TurnSettings
    phrases: dict[str, str]

    def arbitrator(self, state: dict[str, Any]) -> Arbitrator:
        arbitrator = Arbitrator(self.matrix, self.settings, self.phrases)
        arbitrator.restore(state)
        return arbitrator


def recorded_policy(recording: Recording) -> Policy:
    header = recording.header
    try:
        settings = msgspec.convert(header.settings.get("turns", {}), TurnSettings)
        return Policy(msgspec.convert(header.matrix, Matrix), settings, header.phrases)
    except msgspec.ValidationError as error:
        raise InputError(
            f"{recording.path}: its rules cannot be read ({error}). "
            f"Replay it with avatar-engine {header.engine_version}."
        ) from error


@dataclass(frozen=True)
class Difference:
    """What only the recording, and what only the replay, decided at one moment."""

    at_ms: int
    recorded: tuple[Decision, ...]
    replayed: tuple[Decision, ...]
    diverges: bool
    """It is the first that a visitor could notice. What they did later answered another avatar."""


class DecisionReplay:
    """Yields the recording's events, with decisions taken afresh, and each `Difference`.

    Once it has run, `failure` says why the recording does not verify, or is None if it does.
    """

    def __init__(self, recording: Recording, policy: Policy | None = None) -> None:
        self.recording = recording
        self._recorded_policy = recorded_policy(recording)
        self.policy = policy or self._recorded_policy
        self.is_variant = self.policy != self._recorded_policy
        self.compared = 0
        self._mismatch: str | None = None
        self._diverged = False

    @property
    def failure(self) -> str | None:
        if self._mismatch or self.recording.faults:
            return self._mismatch or min(self.recording.faults)
        return None if self.compared else "it holds no decisions to compare"

    def __iter__(self) -> Iterator[Event | Difference]:
        self.compared, self._mismatch, self._diverged = 0, None, False
        epoch: _Epoch | None = None
        for entry, events, is_last in _steps(self.recording.events()):
            try:
                epoch = self._epoch_of(entry, epoch) if entry else None
                timed, replayed = epoch.step(entry, events) if epoch and entry else ([], [])
            except (ValueError, KeyError, TypeError):
                self._fail(entry.end_ms if entry else 0, "the journal cannot be read")
                epoch = None
            if entry is None or epoch is None:  # The lead-in, before any state is known.
                yield from [entry, *events] if entry else events
                continue
            for at_ms, decisions in timed:
                yield from decisions
                yield from self._compare(at_ms, [], decisions)
            if not self.is_variant:
                yield entry
            yield from replayed
            recorded = [event for event in events if isinstance(event, Decision)]
            if is_last and len(recorded) < entry.decisions:  # Killed before it had sent them all.
                replayed = replayed[: len(recorded)]
            yield from self._compare(entry.end_ms, recorded, replayed)
            yield from (event for event in events if not isinstance(event, Decision))

    def _epoch_of(self, entry: JournalEntry, epoch: "_Epoch | None") -> "_Epoch | None":
        if epoch and epoch.expects(entry):
            return epoch
        if epoch and (entry.state is None or epoch.number == _epoch_number(entry)):
            self._fail(entry.end_ms, "entries of the journal are missing")
        if entry.state is None:
            return None
        original = self._recorded_policy.arbitrator(entry.state)
        return _Epoch(
            entry, original, self.policy.arbitrator(entry.state) if self.is_variant else None
        )

    def _compare(
        self, at_ms: int, recorded: list[Decision], replayed: list[Decision]
    ) -> Iterator[Difference]:
        self.compared += len(recorded)
        if list(map(_exactly, recorded)) == list(map(_exactly, replayed)):
            return
        self._fail(at_ms, "the decisions differ from the recorded ones")
        # One decision more or less renumbers all that follow, which is no news.
        key = _in_substance if self.is_variant or self._diverged else _exactly
        only_recorded = tuple(one for one in recorded if key(one) not in map(key, replayed))
        only_replayed = tuple(one for one in replayed if key(one) not in map(key, recorded))
        if only_recorded or only_replayed:
            diverges = not self._diverged and _effects(recorded) != _effects(replayed)
            self._diverged |= diverges
            yield Difference(at_ms, only_recorded, only_replayed, diverges)

    def _fail(self, at_ms: int, cause: str) -> None:
        seconds = (at_ms - self.recording.start_ms) / 1000
        self._mismatch = self._mismatch or f"at {seconds:.2f} s {cause}"


class _Epoch:
    """One life of the arbitrator. A variant runs beside the original, to tell timers apart."""

    def __init__(self, first: JournalEntry, original: Arbitrator, variant: Arbitrator | None):
        self.number = _epoch_number(first)
        self._next_entry = first.number
        self._original = original
        self._variant = variant
        self._stamper = Stamper(first.session, ARBITRATOR, self.number)

    def expects(self, entry: JournalEntry) -> bool:
        return (_epoch_number(entry), entry.number) == (self.number, self._next_entry)

    def step(
        self, entry: JournalEntry, events: list[Event]
    ) -> tuple[list[tuple[int, list[Decision]]], list[Decision]]:
        """What a variant's own timers decided before this entry, and what the entry decided."""
        self._next_entry += 1
        first = next((event for event in events if isinstance(event, Decision)), None)
        if first and not self._stamper.seq:  # A recording may begin in the middle of an epoch.
            self._stamper.seq = int(first.id.rpartition("/")[2]) - 1
        event = None if entry.event is None else from_fields(entry.event)
        timed = list(self._own_ticks(entry.end_ms))
        decisions = self._original.step(event, entry.end_ms)
        if self._variant:
            due = event is not None or _is_due(self._variant, entry.end_ms)
            decisions = self._variant.step(event, entry.end_ms) if due else []
        return timed, self._stamp(decisions, entry.end_ms)

    def _own_ticks(self, until_ms: int) -> Iterator[tuple[int, list[Decision]]]:
        """A timer that both have keeps its recorded lateness, so it makes no false difference."""
        while self._variant and _is_due(self._variant, until_ms):
            at_ms = self._variant.wake_at_ms
            if at_ms is None or at_ms == self._original.wake_at_ms:
                return
            yield at_ms, self._stamp(self._variant.step(None, at_ms), at_ms)

    def _stamp(self, decisions: Iterable[Decision], now_ms: int) -> list[Decision]:
        return [cast(Decision, self._stamper.stamp(decision, now_ms)) for decision in decisions]


def _steps(events: Iterable[Event]) -> Iterator[tuple[JournalEntry | None, list[Event], bool]]:
    """Each entry, the events up to the next one, and whether it is the last of its epoch."""
    entry: JournalEntry | None = None
    following: list[Event] = []
    for event in events:
        if isinstance(event, JournalEntry):
            yield entry, following, event.number == 1
            entry, following = event, []
        else:
            following.append(event)
    yield entry, following, True


def _epoch_number(entry: JournalEntry) -> int:
    _, epoch, _ = entry.id.split("/")
    return int(epoch)


def _is_due(arbitrator: Arbitrator, now_ms: int) -> bool:
    return arbitrator.wake_at_ms is not None and arbitrator.wake_at_ms <= now_ms


def _exactly(decision: Decision) -> bytes:
    return encode(replace(decision, published_ms=0))


def _in_substance(decision: Decision) -> bytes:
    return _exactly(replace(decision, id="", rivals=(), utterance=0, visit=0))


def _effects(decisions: Iterable[Decision]) -> list[bytes]:
    """What the visitor could respond to, whichever rule decided."""
    return sorted(
        _in_substance(replace(decision, rule="", causes=(), hops=0, confidence=1.0))
        for decision in decisions
        if decision.action not in ("ignore", "begin_visit", "sense", "caption")
    )

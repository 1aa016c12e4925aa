"""Replay of decisions: the recorded journal goes through the arbitrator, with no model."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import msgspec
from msgspec.structs import replace

from arbitrator.arbitrator import Arbitrator
from arbitrator.matrix import Matrix
from arbitrator.settings import TurnSettings
from avatar.errors import InputError
from avatar.research.epochs import Epoch, Moment, VariantEpoch, epoch_number
from avatar.research.recording import Recording
from avatar.research.stand_in import Precedents, StandIn
from bus.events import (
    Decision,
    Event,
    JournalEntry,
    encode,
)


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

    Under the recording's own rules, the events stay those that happened, even where today's
    arbitrator decides otherwise. Once it has run, `failure` says why the recording does not
    verify, or is None if it does.
    """

    def __init__(self, recording: Recording, policy: Policy | None = None) -> None:
        self.recording = recording
        self._recorded_policy = recorded_policy(recording)
        self.policy = policy or self._recorded_policy
        self.is_variant = self.policy != self._recorded_policy
        self._reset()

    def _reset(self) -> None:
        self.compared = 0
        self.explained_otherwise = 0  # Equal decisions whose rivals or reasons read differently.
        self._gap: str | None = None
        self._differs_ms: int | None = None
        self._diverged = False
        self._thought: Decision | None = None  # The latest win whose answer was to come later.

    @property
    def failure(self) -> str | None:
        faults = list(filter(None, (*sorted(self.recording.faults), self._gap)))
        if self._differs_ms is not None:
            is_sound = self.recording.altered_ms is None and not self._gap
            cause = "the decisions differ from the recorded ones"
            if is_sound and not self.is_variant:
                cause = (
                    "today's arbitrator decides otherwise than the one that recorded it "
                    f"(avatar-engine {self.recording.header.engine_version}). Every seal is intact"
                )
            faults.append(self._at(self._differs_ms, cause))
        return "; ".join(faults) or (None if self.compared else "it holds no decisions to compare")

    def __iter__(self) -> Iterator[Event | Difference]:
        self._reset()
        epoch: Epoch | None = None
        for entry, events, is_last in _steps(self.recording.events()):
            recorded = [event for event in events if isinstance(event, Decision)]
            try:
                epoch = self._epoch_of(entry, epoch) if entry else None
                timed, replayed = epoch.step(entry, recorded) if epoch and entry else ([], [])
            except (ValueError, KeyError, TypeError):
                self._note_gap(entry.end_ms if entry else 0, "the journal cannot be read")
                epoch = None
            if entry is None or epoch is None:  # The lead-in, before any state is known.
                yield from [entry, *events] if entry else events
                continue
            yield from self._unrecorded(timed)
            if len(recorded) != entry.decisions and not is_last:
                self._note_gap(entry.end_ms, "the journal counts other decisions than it holds")
            was_killed = is_last and len(recorded) < entry.decisions  # Before it had sent them all.
            comparable = replayed[: len(recorded)] if was_killed else replayed
            is_equal, difference = self._compare(entry.end_ms, recorded, comparable)
            if self.is_variant:
                yield from replayed
            else:
                yield entry
                is_current = is_equal and self._differs_ms is None
                yield from replayed if is_current else self._with_rivals(recorded)
            for one in recorded:
                if one.action in ("think", "sense") and one.rivals:
                    self._thought = one
            if difference:
                yield difference
            others = (event for event in events if not isinstance(event, Decision))
            yield from filter(None, map(epoch.translate, others)) if self.is_variant else others
            if is_last and self.is_variant:
                end_ms = max(event.published_ms for event in (entry, *events))
                yield from self._unrecorded(epoch.run_until(end_ms))

    @cached_property
    def _precedents(self) -> Precedents:
        return Precedents(self.recording.events())

    def _epoch_of(self, entry: JournalEntry, epoch: Epoch | None) -> Epoch | None:
        if epoch and epoch.expects(entry):
            return epoch
        if epoch and (entry.state is None or epoch.number == epoch_number(entry)):
            self._note_gap(entry.end_ms, "entries of the journal are missing")
        if entry.state is None:
            return None
        original = self._recorded_policy.arbitrator(entry.state)
        if not self.is_variant:
            return Epoch(entry, original)
        variant = self.policy.arbitrator(entry.state)
        return VariantEpoch(entry, original, variant, StandIn(self._precedents))

    def _unrecorded(self, moments: Iterable[Moment]) -> Iterator[Event | Difference]:
        for at_ms, report, decisions in moments:
            _, difference = self._compare(at_ms, [], decisions)
            yield from filter(None, (report, *decisions, difference))

    def _compare(
        self, at_ms: int, recorded: list[Decision], replayed: list[Decision]
    ) -> tuple[bool, Difference | None]:
        """Whether they are equal, and what is worth telling if they are not."""
        self.compared += len(recorded)
        if recorded == replayed:
            return True, None
        if list(map(_exactly, recorded)) == list(map(_exactly, replayed)):
            self.explained_otherwise += sum(
                (old.rivals, old.value) != (new.rivals, new.value)
                for old, new in zip(recorded, replayed, strict=True)
            )
            return True, None
        is_first = self._differs_ms is None
        if is_first:
            self._differs_ms = at_ms
        if self._diverged and not self.is_variant:  # Its journal is now another avatar's.
            return False, None
        # One decision more or less renumbers all that follow, which is no news.
        key = _exactly if is_first and not self.is_variant else _in_substance
        only_recorded = tuple(one for one in recorded if key(one) not in map(key, replayed))
        only_replayed = tuple(one for one in replayed if key(one) not in map(key, recorded))
        if not (only_recorded or only_replayed):
            return False, None
        diverges = not self._diverged and _effects(recorded) != _effects(replayed)
        self._diverged |= diverges
        return False, Difference(at_ms, only_recorded, only_replayed, diverges)

    def _with_rivals(self, recorded: list[Decision]) -> Iterator[Decision]:
        """A recording may name a win's rivals on only one of its decisions."""
        wins = {(one.rule, one.causes): one.rivals for one in recorded if one.rivals}
        for one in recorded:
            if not (one.rivals or (one.rule, one.causes) in wins) and self._thought:
                is_its = (one.rule, one.utterance) == (self._thought.rule, self._thought.utterance)
                wins[one.rule, one.causes] = self._thought.rivals if is_its else ()
            yield replace(one, rivals=one.rivals or wins.get((one.rule, one.causes), ()))

    def _note_gap(self, at_ms: int, cause: str) -> None:
        self._gap = self._gap or self._at(at_ms, cause)

    def _at(self, at_ms: int, cause: str) -> str:
        return f"at {(at_ms - self.recording.start_ms) / 1000:.2f} s {cause}"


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


def _exactly(decision: Decision) -> bytes:
    """All but its explanation, which a later arbitrator may word better. The seals cover that."""
    value = "" if decision.rule == "no_rule" else decision.value
    return encode(replace(decision, published_ms=0, rivals=(), value=value))


def _in_substance(decision: Decision) -> bytes:
    return _exactly(replace(decision, id="", utterance=0, visit=0))


def _effects(decisions: Iterable[Decision]) -> list[bytes]:
    """What the visitor could respond to, whichever rule decided."""
    return sorted(
        _in_substance(replace(decision, rule="", causes=(), hops=0, confidence=1.0))
        for decision in decisions
        if decision.action not in ("ignore", "begin_visit", "sense", "caption")
    )

"""Which rule wins each channel for a cue, and why every other one loses. It keeps no state."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from arbitrator.matrix import ANY_TYPE, Condition, Matrix, Range, Rule, holds
from arbitrator.signals import Signal
from bus.events import Channel, Rival

_Tests = tuple[tuple[str, Condition], ...]
# Most rules are about these cues, and one field rules most of them out.
_SORTED_BY = {"turn": "label", "vision.gesture": "gesture"}


class Match(NamedTuple):
    """A rule with its cues. The first is the one being judged."""

    name: str
    rule: Rule
    cues: tuple[Signal, ...]

    @property
    def causes(self) -> tuple[str, ...]:
        if len(self.cues) == 1:
            return self.cues[0].causes
        return tuple(dict.fromkeys(cause for cue in self.cues for cause in cue.causes))


@dataclass(slots=True)
class Contest:
    winner: Match | None = None
    rivals: list[Rival] = field(default_factory=list)


class _Entry(NamedTuple):
    """A rule, seen from one of its cues."""

    name: str
    rule: Rule
    channel: Channel
    any_type: bool
    tests: _Tests
    partners: tuple[tuple[str, _Tests], ...]
    context: _Tests


class Evaluator:
    def __init__(self, matrix: Matrix) -> None:
        ranked = matrix.ranked()
        kinds = {kind for _, rule in ranked for kind in rule.types}
        self._entries = {kind: _entries(ranked, kind) for kind in kinds | {ANY_TYPE}}
        self._by_value = {
            (kind, value): entries
            for kind, name in _SORTED_BY.items()
            for value, entries in _split(self._entries.get(kind, []), name).items()
        }
        self._combined = {kind for _, rule in ranked if len(rule.cues) > 1 for kind in rule.types}

    def names(self, kind: str) -> bool:
        return kind in self._entries

    def combines(self, kind: str) -> bool:
        return kind in self._combined

    def judge(
        self,
        cue: Signal,
        channels: Collection[Channel],
        recent: Sequence[Signal],
        context: Mapping[str, Any],
        obstacle: Callable[[Match], str | None],
    ) -> dict[Channel, Contest]:
        """`obstacle` says why a rule's action cannot be carried out at present, if it cannot."""
        contests: dict[Channel, Contest] = {}
        for entry, match in self._matches(cue, channels, recent):
            unmet = _unmet(entry, context)
            if unmet and entry.any_type:
                continue  # It would be a rival in every decision, and explain none.
            contest = contests.get(entry.channel) or contests.setdefault(entry.channel, Contest())
            reason = (
                _misfit(*unmet, context)
                if unmet
                else _doubt(match) or _defeat(match, contest.winner) or obstacle(match)
            )
            if reason:
                contest.rivals.append(Rival(rule=entry.name, events=match.causes, reason=reason))
            else:
                contest.winner = match
        return contests

    def winner(
        self,
        cue: Signal,
        channel: Channel,
        recent: Sequence[Signal],
        context: Mapping[str, Any],
        obstacle: Callable[[Match], str | None],
    ) -> Match | None:
        """The one that `judge` would find, without the cost of explaining the others."""
        for entry, match in self._matches(cue, (channel,), recent):
            if not (_unmet(entry, context) or _doubt(match) or obstacle(match)):
                return match
        return None

    def _matches(
        self, cue: Signal, channels: Collection[Channel], recent: Sequence[Signal]
    ) -> Iterator[tuple[_Entry, Match]]:
        """Each rule whose cues are all there, best first."""
        entered: set[str] = set()
        for entry in self._shortlist(cue):
            if entry.channel not in channels or not _passes(cue, entry.tests):
                continue
            if entry.name not in entered and (match := _gather(entry, cue, recent)):
                entered.add(entry.name)
                yield entry, match

    def _shortlist(self, cue: Signal) -> list[_Entry]:
        value = cue.fields.get(_SORTED_BY.get(cue.type, ""))
        if isinstance(value, str) and (entries := self._by_value.get((cue.type, value))):
            return entries
        return self._entries.get(cue.type) or self._entries[ANY_TYPE]


def _entries(ranked: list[tuple[str, Rule]], kind: str) -> list[_Entry]:
    entries = []
    for name, rule in ranked:
        cues = [(str(cue["type"]), _tests(cue)) for cue in rule.cues]
        context = _tests(rule.context)
        if rule.states:
            context = (("state", rule.states), *context)
        for index, (wanted, tests) in enumerate(cues):
            if wanted in (kind, ANY_TYPE):
                others = (*cues[:index], *cues[index + 1 :])
                entries.append(
                    _Entry(name, rule, rule.channel, wanted == ANY_TYPE, tests, others, context)
                )
    return entries


def _split(entries: list[_Entry], name: str) -> dict[str, list[_Entry]]:
    """For each value of a field that a rule names, the entries that it could pass."""
    conditions = [dict(entry.tests).get(name) for entry in entries]
    values = [each for c in conditions for each in (c if isinstance(c, tuple) else (c,))]
    pairs = list(zip(entries, conditions, strict=True))
    return {
        value: [entry for entry, wanted in pairs if wanted is None or holds(wanted, value)]
        for value in values
        if isinstance(value, str)
    }


def _tests(pattern: Mapping[str, Condition]) -> _Tests:
    # Sorted, so that the reason given does not depend on the order of keys in a file.
    return tuple((name, pattern[name]) for name in sorted(pattern) if name != "type")


def _passes(cue: Signal, tests: _Tests) -> bool:
    for name, condition in tests:  # noqa: SIM110 - `all` makes a turn's decision a tenth slower.
        if not holds(condition, cue.get(name)):
            return False
    return True


def _gather(entry: _Entry, cue: Signal, recent: Sequence[Signal]) -> Match | None:
    """Finds each partner: a confident one before a weak one, then the nearest, then the latest."""
    rule, cues = entry.rule, [cue]
    for kind, tests in entry.partners:
        candidates = [
            other
            for other in recent
            if other.type == kind
            and entry.channel not in other.spent
            and cue.gap_ms(other) <= rule.within_ms
            and _passes(other, tests)
            and not any(other is taken for taken in cues)
        ]
        if not candidates:
            return None
        cues.append(
            min(
                candidates,
                key=lambda c: (c.confidence < rule.min_confidence, cue.gap_ms(c), -c.start_ms),
            )
        )
    return Match(entry.name, rule, tuple(cues))


def _unmet(entry: _Entry, context: Mapping[str, Any]) -> tuple[str, Condition] | None:
    for name, condition in entry.context:
        if not holds(condition, context.get(name)):
            return name, condition
    return None


def _misfit(name: str, condition: Condition, context: Mapping[str, Any]) -> str:
    needed, found = _in_words(condition, " or "), _in_words(context.get(name), " and ")
    return f"needs {name} to be {needed}, but it was {found}"


def _in_words(value: object, joiner: str) -> str:
    if isinstance(value, Range):
        bounds = (("at least", value.at_least), ("below", value.below))
        return " and ".join(f"{words} {bound}" for words, bound in bounds if bound is not None)
    if isinstance(value, tuple):
        return joiner.join(_in_words(item, joiner) for item in value) or "empty"
    return str(value).lower() if isinstance(value, bool) else str(value) or "empty"


def _short_of(chance: float, limit: float) -> str:
    """Rounding must not make it reach the limit."""
    shown = f"{chance:.2f}"
    return f"{shown if float(shown) < limit else chance} is below {limit}"


def _doubt(match: Match) -> str | None:
    rule = match.rule
    age_ms = match.cues[0].arrived_ms - match.cues[0].end_ms
    if age_ms > rule.max_age_ms:
        return f"stale: {age_ms} ms old, and the limit is {rule.max_age_ms}"
    for cue in match.cues:
        if cue.confidence < rule.min_confidence:
            return f"weak: confidence {_short_of(cue.confidence, rule.min_confidence)}"
    if rule.min_joint_confidence:
        joint = 1 - math.prod(1 - cue.confidence for cue in match.cues)
        if joint < rule.min_joint_confidence:
            return f"weak: joint confidence {_short_of(joint, rule.min_joint_confidence)}"
    return None


def _defeat(match: Match, winner: Match | None) -> str | None:
    if winner is None:
        return None
    if winner.rule.priority == match.rule.priority:
        return f"tied with {winner.name}, whose name comes first"
    return f"outranked by {winner.name}: {winner.rule.priority} against {match.rule.priority}"

"""What `avatar check` says about a matrix: the rules that can never win, and a table of all."""

import math
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from itertools import permutations

from rich import box
from rich.table import Table
from rich.text import Text

from arbitrator.matrix import (
    ANY_TYPE,
    ARGUMENTS,
    CHANNELS,
    DEFAULT_MAX_AGE_MS,
    Condition,
    Matrix,
    Range,
    Rule,
    holds,
)
from arbitrator.signals import DERIVED, UNHEARD
from bus.events import EVENT_TYPES, Media

# These can be carried out whenever their rule applies, so they leave no chance to a lower rule.
_ALWAYS_POSSIBLE = ("ignore", "say", "show", "clear", "look", "express", "gesture", "keep_visit")
_TYPO_LIKENESS = 0.85  # Any less alike, and it is more likely a third party's own type.


def matrix_warnings(matrix: Matrix) -> list[str]:
    ranked = matrix.ranked()
    return [
        f'rule "{name}" {problem}'
        for index, (name, rule) in enumerate(ranked)
        for problem in _problems(rule, ranked[:index])
    ]


def _problems(rule: Rule, stronger: list[tuple[str, Rule]]) -> Iterator[str]:
    for kind in rule.types:
        if kind in EVENT_TYPES and issubclass(EVENT_TYPES[kind], (Media, *UNHEARD)):
            yield f'can never win: the arbitrator does not hear "{kind}". Name another cue.'
        elif kind not in (known := [*EVENT_TYPES, *DERIVED]):
            for near in get_close_matches(kind.lower(), known, 1, _TYPO_LIKENESS):
                yield f'can never win unless an agent sends "{kind}". Did you mean "{near}"?'
    for name, other in stronger:
        if _shadows(other, rule):
            yield (
                f'can never win: whenever it applies, so does "{name}". '
                f"Raise its priority above {other.priority}, or disable one of them."
            )
            return


def _shadows(strong: Rule, weak: Rule) -> bool:
    certain = strong.action in _ALWAYS_POSSIBLE and not strong.from_field
    return (
        strong.channel == weak.channel
        and (certain or _outcome(strong) == _outcome(weak))
        and (not strong.states or (bool(weak.states) and set(weak.states) <= set(strong.states)))
        and _covers(strong.context, weak.context)
        and strong.min_confidence <= weak.min_confidence
        and strong.min_joint_confidence <= max(weak.min_confidence, weak.min_joint_confidence)
        and strong.max_age_ms >= weak.max_age_ms
        and (len(strong.cues) == 1 or strong.within_ms >= weak.within_ms)
        and len(strong.cues) == len(weak.cues)
        and any(all(map(_covers, strong.cues, cues)) for cues in permutations(weak.cues))
    )


def _covers(wide: Mapping[str, Condition], narrow: Mapping[str, Condition]) -> bool:
    """Whether all that meets `narrow` meets `wide`."""
    return all(
        (field, condition) == ("type", ANY_TYPE)
        or (field in narrow and _includes(condition, narrow[field]))
        for field, condition in wide.items()
    )


def _includes(wide: Condition, narrow: Condition) -> bool:
    if isinstance(narrow, Range):
        if not isinstance(wide, Range):
            return False
        (low, high), (inner_low, inner_high) = _bounds(wide), _bounds(narrow)
        return low <= inner_low and inner_high <= high
    return all(holds(wide, value) for value in (narrow if isinstance(narrow, tuple) else [narrow]))


def _bounds(span: Range) -> tuple[float, float]:
    return (
        -math.inf if span.at_least is None else span.at_least,
        math.inf if span.below is None else span.below,
    )


def matrix_table(matrix: Matrix) -> Table:
    """By channel, and strongest first. Disabled rules come last."""
    table = Table(box=box.SIMPLE_HEAD, show_lines=True, pad_edge=False)
    for heading in ("priority", "rule", "when", "cues", "action"):
        table.add_column(heading, overflow="fold")
    ranked = sorted(matrix.ranked(), key=lambda item: CHANNELS.index(item[1].channel))
    disabled = [(name, rule) for name, rule in matrix.rules.items() if not rule.enabled]
    for name, rule in ranked + disabled:
        when = [" | ".join(rule.states)] if rule.states else []
        cells = (
            str(rule.priority) if rule.enabled else "disabled",
            name,
            "\n".join(when + _conditions(rule.context)) or "always",
            "\n".join(_cue_lines(rule)),
            f"{rule.channel}: {_outcome(rule)}",
        )
        table.add_row(*map(Text, cells))  # As Text, so that brackets are not read as markup.
    return table


def _cue_lines(rule: Rule) -> Iterator[str]:
    for index, cue in enumerate(rule.cues):
        yield " ".join(["+"] * bool(index) + [str(cue["type"]), *_conditions(cue)])
    if len(rule.cues) > 1:
        yield f"within {rule.within_ms} ms"
    if rule.min_confidence:
        yield f"confidence >= {rule.min_confidence}"
    if rule.min_joint_confidence:
        yield f"jointly >= {rule.min_joint_confidence}"
    if rule.max_age_ms != DEFAULT_MAX_AGE_MS:
        yield f"age <= {rule.max_age_ms} ms"


def _conditions(pattern: Mapping[str, Condition]) -> list[str]:
    return [_condition(field, value) for field, value in pattern.items() if field != "type"]


def _condition(field: str, condition: Condition) -> str:
    if isinstance(condition, Range):
        ends = ((">=", condition.at_least), ("<", condition.below))
        return ", ".join(f"{field} {sign} {end}" for sign, end in ends if end is not None)
    values = condition if isinstance(condition, tuple) else (condition,)
    return f"{field} = " + " | ".join(
        str(v).lower() if isinstance(v, bool) else str(v) for v in values
    )


def _outcome(rule: Rule) -> str:
    given = [(name, getattr(rule, name)) for name in ARGUMENTS]
    return " ".join([rule.action, *(f"{name} = {value}" for name, value in given if value)])

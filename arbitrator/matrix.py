"""The priority matrix, as data. docs/matrix.md describes every field."""

from typing import Annotated, Any, Literal, get_args

import msgspec
from msgspec import Meta, field

from arbitrator.settings import Milliseconds, Share
from bus.events import Channel, State

ANY_TYPE = "*"
DEFAULT_MAX_AGE_MS = 30_000  # Words that a loaded machine is slow with still deserve an answer.
CHANNELS: tuple[Channel, ...] = get_args(Channel)

RuleAction = Literal[
    "answer", "confirm", "hand_over", "say", "ask", "add", "choose", "choose_card",
    "pause", "resume", "stop", "relay", "dictate",
    "remind", "take_over", "give_back", "refer", "look", "express", "gesture",
    "show", "hint", "caption", "clear",
    "set_language", "begin_visit", "keep_visit", "end_visit", "wait", "ignore",
]  # fmt: skip

CHOICES = {"action": get_args(RuleAction), "states": get_args(State), "channel": CHANNELS}

_OTHER_THAN_SPEECH: dict[RuleAction, Channel] = {
    "look": "gaze",
    "express": "expression",
    "gesture": "body",
    "show": "screen",
    "hint": "screen",
    "caption": "screen",
    "clear": "screen",
    "set_language": "session",
    "begin_visit": "session",
    "keep_visit": "session",
    "end_visit": "session",
}

# An action takes exactly one of its arguments.
_WORDS = ("phrase", "text", "from_field")
_NAME = ("value", "from_field")
_ARGUMENTS_OF: dict[RuleAction, tuple[str, ...]] = {
    "hand_over": _WORDS,
    "say": _WORDS,
    "ask": _WORDS,
    "add": _WORDS,
    "show": _WORDS,
    "hint": _WORDS,
    "choose": _NAME,
    "choose_card": _NAME,
    "express": _NAME,
    "gesture": _NAME,
    "wait": ("for_ms",),
    "keep_visit": ("for_ms",),
}
_CUE_OF: dict[RuleAction, str] = {
    "answer": "turn",
    "confirm": "turn",
    "hand_over": "turn",
    "refer": "turn",
    "relay": "turn",
    "dictate": "client.command",
    "caption": "turn.revised",
    "set_language": "input.language",
}
ARGUMENTS = ("phrase", "text", "value", "from_field", "for_ms")


class _Table(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class Range(_Table, frozen=True, kw_only=True, omit_defaults=True):
    at_least: int | float | None = None
    below: int | float | None = None

    def __post_init__(self) -> None:
        if self.at_least is None and self.below is None:
            raise ValueError("a range needs `at_least` or `below`")
        if self.at_least is not None and self.below is not None and self.at_least >= self.below:
            raise ValueError("`at_least` must be less than `below`")


Scalar = bool | int | float | str
Condition = Scalar | Annotated[tuple[Scalar, ...], Meta(min_length=1)] | Range
Pattern = dict[str, Condition]
_LISTS = frozenset({list, tuple})
_NUMBERS = (int, float)


def holds(condition: Condition, value: Any) -> bool:
    """A list of values meets a condition if any of them does."""
    if type(value) in _LISTS:
        return any(holds(condition, item) for item in value)
    if type(condition) is tuple:
        return value in condition
    if type(condition) is Range:
        return (
            isinstance(value, _NUMBERS)
            and (condition.at_least is None or value >= condition.at_least)
            and (condition.below is None or value < condition.below)
        )
    return bool(value == condition)


class Rule(_Table, frozen=True, kw_only=True, omit_defaults=True):
    about: str = ""
    enabled: bool = True
    states: tuple[State, ...] = ()  # Any state, if empty.
    context: Pattern = {}
    cues: Annotated[tuple[Pattern, ...], Meta(min_length=1, max_length=4)]
    within_ms: Milliseconds = 1000  # The longest gap between the cues, as they happened.
    min_confidence: Share = 0.0  # Of each cue.
    min_joint_confidence: Share = 0.0  # The chance that at least one of them is right.
    max_age_ms: Milliseconds = DEFAULT_MAX_AGE_MS  # From the end of a cue to its arrival.
    priority: int
    action: RuleAction
    named_channel: Channel | None = field(default=None, name="channel")
    phrase: str | None = None
    text: str | None = None
    value: str | int | None = None
    from_field: str | None = None
    for_ms: Milliseconds | None = None
    expression: str = ""  # Worn while a phrase or text is said.

    def __post_init__(self) -> None:
        self._check_cues()
        self._check_arguments()
        own = _OTHER_THAN_SPEECH.get(self.action, "speech")
        if self.action not in ("wait", "ignore") and self.channel != own:
            raise ValueError(f'`channel` must be "{own}" for the action "{self.action}"')

    @property
    def channel(self) -> Channel:
        return self.named_channel or _OTHER_THAN_SPEECH.get(self.action, "speech")

    @property
    def types(self) -> list[str]:
        return [str(pattern["type"]) for pattern in self.cues]

    def _check_cues(self) -> None:
        if not all(isinstance(cue.get("type"), str) and cue["type"] for cue in self.cues):
            raise ValueError('each of `cues` needs one `type`, as in { type = "vision.gesture" }')
        if self.types.count("turn") > 1 or (ANY_TYPE in self.types and len(self.cues) > 1):
            raise ValueError(f'`cues` may hold one "turn" at most, and "{ANY_TYPE}" only alone')
        if (needed := _CUE_OF.get(self.action)) and needed not in self.types:
            raise ValueError(f'the action "{self.action}" needs a "{needed}" among its `cues`')

    def _check_arguments(self) -> None:
        allowed = _ARGUMENTS_OF.get(self.action, ())
        given = [name for name in ARGUMENTS if getattr(self, name) not in (None, "")]
        for name in given:
            if name not in allowed:
                raise ValueError(f'`{name}` means nothing to the action "{self.action}"')
        if allowed and len(given) != 1:
            names = " or ".join(f"`{name}`" for name in allowed)
            raise ValueError(f'the action "{self.action}" needs exactly one {names}')


class Matrix(_Table, frozen=True, kw_only=True):
    rules: dict[str, Rule]

    def ranked(self) -> list[tuple[str, Rule]]:
        """The enabled rules, strongest first. Equal priorities go by name."""
        enabled = [(name, rule) for name, rule in self.rules.items() if rule.enabled]
        return sorted(enabled, key=lambda item: (-item[1].priority, item[0]))

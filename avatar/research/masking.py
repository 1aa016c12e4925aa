"""Takes the words out of a recording's events, and leaves what the arbitrator decides by.

Every text is masked unless its field is named here or can hold only fixed values, so a field that
is added to an event later is safe until someone says otherwise. The arbitrator copies and compares
texts but never reads them. Equal texts therefore get equal masks, and it decides the same.
"""

import hashlib
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, cast, get_args

import msgspec
from msgspec.structs import replace

from arbitrator.matrix import ANY_TYPE, Condition, Range, Rule, holds
from arbitrator.memory import Memory
from arbitrator.signals import DERIVED, Signal
from avatar.research.decisions import Policy
from bus.events import (
    EVENT_TYPES,
    Card,
    ClientCommand,
    Cue,
    Decision,
    Event,
    Evidence,
    JournalEntry,
    Option,
    from_fields,
    to_fields,
)

# Each field is named after its class, or after the type of a derived cue.
# Names that the engine, the kiosk's author or the researcher chose:
_KEPT = frozenset((
    "Event.id", "Event.session", "Event.source", "Event.causes", "Cue.name",
    "Decision.rule", "Rival.rule", "Rival.events", "Rival.reason", "Turn.proposal", "Evidence.type",
    "Reply.needs", "Reply.expression", "Act.name", "Status.down",
    "VoiceActivity.speaker", "Transcript.speaker", "Noise.speaker",
    "Introduction.participant", "Introduction.condition", "Introduction.voice",
    "Decision.language", "Reply.language", "Proposal.language", "Transcript.language",
    "Status.language", "LanguageChoice.language", "Memory.language", "turn.language",
    "Memory.down", "Memory.seen", "Memory.expression", "Visit.watcher", "TypedTurns.closed",
    "Signal.type", "Signal.causes", "Utterance.rule", "Utterance.causes", "turn.ignored.rule",
))  # fmt: skip
# The arbitrator may fill or match these with the kiosk's own wording, which the header has anyway:
_KEPT_IF_STOCK = frozenset((
    "Reply.text", "Card.id", "Card.text", "Option.id", "Proposal.option", "turn.option",
    "Selection.choice", "OperatorCommand.text", "ClientCommand.text",
))  # fmt: skip
_ROWS = frozenset(("Reply.answers", "Reply.asks", "Outcome.answers", "turn.answers"))
_SAID_NUMBERS = frozenset(("Proposal.number", "turn.number"))
_NAMING_ACTIONS = ("express", "gesture")
_VALUE_IS_A_NAME = ("sense", "state", "ignore", *_NAMING_ACTIONS)
_BUILT_IN_IDS = ("yes", "no", "hint")
_OWN_EVIDENCE = ("turn", "vision.presence", "vision.gesture")  # The arbitrator's, and wordless.


class Masker:
    """For one recording, whose events it is given in order."""

    def __init__(self, policy: Policy) -> None:
        self._rules = list(policy.matrix.rules.values())
        wording = [*policy.phrases.values(), *policy.matrix.rules, *_BUILT_IN_IDS]
        for rule in self._rules:
            wording += map(str, _values_in(rule))
        self._stock = {text.strip() for text in wording}
        self._numbers: dict[bytes, int] = {}
        self._most_options = 0

    def mask(self, event: Event) -> Event:
        """Raises `ValueError` for a journal entry that cannot be read."""
        return cast(Event, self._struct(event))

    def _struct(self, item: msgspec.Struct) -> Any:
        own = self._own_fields(item)
        return replace(
            item,
            **{
                name: own[name] if name in own else self._value(place, kind, getattr(item, name))
                for name, place, kind in _fields_of(type(item))
            },
        )

    def _own_fields(self, item: msgspec.Struct) -> dict[str, Any]:
        """The fields whose meaning depends on another field."""
        match item:
            case JournalEntry(event=event, state=state):
                memory = state and msgspec.json.decode(msgspec.json.encode(state), type=Memory)
                return {
                    "state": memory and msgspec.to_builtins(self._value("", Memory, memory)),
                    "event": event and to_fields(self._struct(from_fields(event))),
                }
            case Decision() if item.action in _VALUE_IS_A_NAME:
                return {"value": item.value}
            case ClientCommand() if item.command in _NAMING_ACTIONS:
                return {"text": item.text}
            case Evidence() if item.type in _OWN_EVIDENCE:
                return {"fields": item.fields}
            case Cue() | Evidence():
                return {"fields": self._cue_fields(item.type, item.fields)}
            case Signal():
                return {"fields": self._signal_fields(item.type, item.fields)}
        return {}

    def _value(self, place: str, kind: Any, value: Any) -> Any:
        if place in _KEPT or value is None:
            return value
        if place == "Marks.visemes":  # They spell the words out.
            return ()
        if isinstance(value, msgspec.Struct):
            return self._struct(value)
        if isinstance(value, list | tuple):
            if value and isinstance(value[0], Option | Card):
                self._most_options = max(self._most_options, len(value))
            items = [self._value(place, kind, item) for item in value]
            return items if isinstance(value, list) else tuple(items)
        if place in _SAID_NUMBERS:
            return self._said_number(value, "turn", "number")
        if not _is_open(kind):
            return value
        if isinstance(value, str):
            return self._text(place, value)
        return type(value)()  # Of a dictionary, even the keys may be words.

    def _text(self, place: str, text: str) -> str:
        if place.endswith(".word"):  # A number for each word would be a cipher, and easy to break.
            return "*"
        if place in _ROWS:  # "table:row" holds the name that was asked for.
            return self._unless_stock(text) if ":" in text else text
        return self._unless_stock(text) if place in _KEPT_IF_STOCK else self._masked(text)

    def _unless_stock(self, text: str) -> str:
        return text if text.strip() in self._stock else self._masked(text)

    def _masked(self, text: str) -> str:
        """The seventh different text, if it has four words, becomes "[7] * * *"."""
        if not (body := text.strip()):
            return text
        digest = hashlib.sha256(body.encode(errors="surrogatepass")).digest()
        number = self._numbers.setdefault(digest, len(self._numbers) + 1)
        return text.replace(body, f"[{number}]" + " *" * (len(body.split()) - 1), 1)

    def _signal_fields(self, cue_type: str, fields: dict[str, Any]) -> dict[str, Any]:
        if (kinds := DERIVED.get(cue_type)) is not None:
            return {
                name: self._value(f"{cue_type}.{name}", kinds.get(name, Any), value)
                for name, value in fields.items()
            }
        if cue_type in EVENT_TYPES:
            masked = to_fields(self._struct(from_fields(fields | {"type": cue_type})))
            return {name: masked[name] for name in fields if name in masked}
        return self._cue_fields(cue_type, fields)

    def _cue_fields(self, cue_type: str, fields: Mapping[str, Any]) -> dict[str, Any]:
        """We know nothing of another program's fields, so only those that a rule reads remain."""
        rules = self._rules_on(cue_type)
        kept = {}
        for name, value in fields.items():
            actions = {rule.action for rule in rules if rule.from_field == name}
            is_place = name in ("x", "y") and any(rule.action == "look" for rule in rules)
            is_visit = name == "visit" and cue_type.startswith("staff.")
            is_name = isinstance(value, str) and actions and actions.issubset(_NAMING_ACTIONS)
            if is_name or (isinstance(value, int | float) and (is_place or is_visit)):
                kept[name] = value
            elif self._tests_of(cue_type, name) or actions & {"choose", "choose_card"}:
                kept[name] = self._tested(value, cue_type, name)
            elif actions and isinstance(value, str | int | float):
                kept[name] = self._unless_stock(str(value))
        return kept

    def _tested(self, value: Any, cue_type: str, name: str) -> Any:
        if isinstance(value, list | tuple):
            return [self._tested(item, cue_type, name) for item in value]
        if isinstance(value, str):
            return self._unless_stock(value)
        if isinstance(value, int | float):
            return value if isinstance(value, bool) else self._said_number(value, cue_type, name)
        return None

    def _said_number(self, number: float, cue_type: str, name: str) -> float:
        """It may be a PIN. Unless it can pick an option, any that rules treat alike will do."""
        if isinstance(number, int) and 1 <= number <= self._most_options:
            return number
        tests = self._tests_of(cue_type, name)
        edges = [edge for test in tests for edge in _values_of(test) if not isinstance(edge, str)]
        stand_ins = [0, *edges, *(edge + step for edge in edges for step in (-1, 1, 0.001))]
        verdicts = [holds(test, number) for test in tests]
        alike = (
            n for n in map(type(number), stand_ins) if verdicts == [holds(t, n) for t in tests]
        )
        return next(alike, 0)

    def _rules_on(self, cue_type: str) -> list[Rule]:
        return [rule for rule in self._rules if {cue_type, ANY_TYPE} & set(rule.types)]

    def _tests_of(self, cue_type: str, name: str) -> list[Condition]:
        cues = (cue for rule in self._rules for cue in rule.cues)
        return [cue[name] for cue in cues if cue["type"] in (cue_type, ANY_TYPE) and name in cue]


@cache
def _fields_of(kind: type[msgspec.Struct]) -> list[tuple[str, str, Any]]:
    """Each field's name, its place as the tables above write it, and its type."""
    common = Event.__struct_fields__ if issubclass(kind, Event) else ()
    return [
        (each.name, f"{'Event' if each.name in common else kind.__name__}.{each.name}", each.type)
        for each in msgspec.structs.fields(kind)
    ]


@cache
def _is_open(kind: Any) -> bool:
    """Whether a value of this type can be anything but a number or one of a fixed few."""
    return kind in (str, bytes, dict, list, object, Any) or any(map(_is_open, get_args(kind)))


def _values_in(rule: Rule) -> Iterator[str | float]:
    yield from (value for value in (rule.text, rule.value) if value is not None)
    for cue in rule.cues:
        for test in cue.values():
            yield from _values_of(test)


def _values_of(test: Condition) -> tuple[str | float, ...]:
    if isinstance(test, Range):
        return tuple(edge for edge in (test.at_least, test.below) if edge is not None)
    return test if isinstance(test, tuple) else (test,)

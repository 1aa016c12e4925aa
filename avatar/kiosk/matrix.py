"""Reads matrix.toml: the default rules, with a kiosk's own laid over them."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import msgspec

from arbitrator.matrix import ANY_TYPE, ARGUMENTS, CHOICES, Condition, Matrix, Range, Rule
from arbitrator.memory import CONTEXT
from arbitrator.signals import DERIVED
from avatar.errors import InputError
from avatar.kiosk.folder import CONFIGS, Kiosk, nearest_hint, read_toml
from avatar.kiosk.matrix_review import matrix_table, matrix_warnings
from avatar.kiosk.phrases import BLANK, kiosk_phrases
from bus.events import EVENT_TYPES

__all__ = ["kiosk_matrix", "matrix_table", "matrix_warnings", "read_matrix"]

_DEFAULT = CONFIGS / "matrix.toml"
_RULE_FIELDS = Rule.__struct_encode_fields__


def kiosk_matrix(kiosk: Kiosk) -> Matrix:
    file = kiosk.folder / "matrix.toml"
    matrix = read_matrix(file if file.exists() else None, kiosk.settings.nlp.mode)
    phrases = [name for name, text in kiosk_phrases(kiosk).items() if not BLANK.search(text)]
    for name, rule in matrix.rules.items():
        if rule.phrase and rule.phrase not in phrases:
            raise InputError(
                f'{file}, rule "{name}": `phrase` "{rule.phrase}" is not a stock phrase that a '
                f"rule can say. {nearest_hint(rule.phrase, phrases)} Or give its own `text`."
            )
    return matrix


def read_matrix(file: Path | None = None, mode: str = "kiosk") -> Matrix:
    """The mode's default matrix. A rule in `file` is added, or changes the fields it gives."""
    default = _read_tables(_DEFAULT)
    if mode != "kiosk":
        for name, table in _read_tables(CONFIGS / "modes" / f"{mode}.toml").items():
            default[name] = _lay_over(default.get(name, {}), table)
    rules = {name: _rule(_DEFAULT, name, table) for name, table in default.items()}
    for name, table in _read_tables(file).items() if file else ():
        if name not in default and not table.keys() & {"cues", "action"}:
            raise InputError(
                f'{file}, rule "{name}": no default rule has this name, and a new rule needs '
                f"`cues` and `action`. {nearest_hint(name, default)}"
            )
        rules[name] = _rule(file or _DEFAULT, name, _lay_over(default.get(name, {}), table))
    return Matrix(rules=rules)


def _read_tables(file: Path) -> dict[str, dict[str, Any]]:
    document = read_toml(file)
    tables = document.pop("rules", {})
    if not isinstance(tables, dict):
        raise InputError(f"{file}: `rules` is not a table. Begin each rule with [rules.its_name].")
    strays = [*document, *(name for name, table in tables.items() if not isinstance(table, dict))]
    if strays:
        raise InputError(
            f'{file}: "{strays[0]}" is outside any rule. Begin each rule with [rules.its_name].'
        )
    return tables


def _lay_over(default: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """A new action or argument replaces the old argument, whichever field that was in."""
    changed = own.get("action", default.get("action")) != default.get("action")
    if changed or own.keys() & set(ARGUMENTS):
        default = {key: value for key, value in default.items() if key not in ARGUMENTS}
    return default | own


def _rule(file: Path, name: str, table: dict[str, Any]) -> Rule:
    try:
        _check_known(table, _RULE_FIELDS, "a field of a rule")
        for field, choices in CHOICES.items():
            given = table.get(field, [])
            _check_known(
                given if isinstance(given, list) else [given], choices, f"a value for `{field}`"
            )
        rule = msgspec.convert(table, Rule)
        _check_pattern(rule.context, CONTEXT, "`context`")
        _check_cues(rule)
    except ValueError as error:
        problem = str(error).replace("`$.", "`").rstrip(".?")
        mark = "?" if str(error).endswith("?") else "."
        raise InputError(f'{file}, rule "{name}": {problem}{mark}') from error
    return rule


def _check_cues(rule: Rule) -> None:
    """Only our own types have known fields. A third party's may have any."""
    known = [_fields_of(kind) for kind in rule.types]
    for pattern, fields in zip(rule.cues, known, strict=True):
        if fields is not None:
            _check_pattern(pattern, fields, f'the cue "{pattern["type"]}" in `cues`')
    if rule.from_field and None not in known:
        names = [name for fields in known for name in fields or ()]
        _check_known([rule.from_field], names, "a field that `from_field` can take from its cues")


def _fields_of(kind: str) -> dict[str, Any] | None:
    if kind in DERIVED:
        return DERIVED[kind] | {"type": str, "confidence": float}
    if kind == ANY_TYPE or kind not in EVENT_TYPES:
        return None
    return {f.name: f.type for f in msgspec.structs.fields(EVENT_TYPES[kind])} | {"type": str}


def _check_pattern(pattern: Mapping[str, Condition], types: Mapping[str, Any], place: str) -> None:
    _check_known(pattern, types, f"a field of {place}")
    for field, condition in pattern.items():
        values = condition if isinstance(condition, tuple) else (condition,)
        for value in values:
            if not _can_be(types[field], 0 if isinstance(value, Range) else value):
                shown = msgspec.json.encode(value).decode()
                raise ValueError(
                    f"`{field}` of {place} is never {shown}. {_hint(types[field], value)}"
                )


def _can_be(kind: Any, value: object) -> bool:
    """A field that holds a list is tested item by item."""
    for candidate in (value, [value]):
        try:
            msgspec.convert(candidate, kind)
        except msgspec.ValidationError:
            continue
        return True
    return False


def _hint(kind: Any, value: object) -> str:
    info = msgspec.inspect.type_info(kind)
    members = info.types if isinstance(info, msgspec.inspect.UnionType) else (info,)
    names = [
        str(name)
        for member in members
        if isinstance(member, msgspec.inspect.LiteralType)
        for name in member.values
    ]
    if names:
        return nearest_hint(str(value), names)
    return "Write true, false and numbers without quotes, and text within them."


def _check_known(given: Collection[Any], known: Collection[str], what: str) -> None:
    for name in given:
        if not isinstance(name, str) or name not in known:
            raise ValueError(f'"{name}" is not {what}. {nearest_hint(str(name), known)}')

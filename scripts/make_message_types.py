"""Writes the JavaScript client's message types from the protocol's schema.

python scripts/make_message_types.py
"""

import json
from pathlib import Path
from typing import Any, get_args

from avatar.gateway import protocol

TARGET = Path(__file__).parents[1] / "avatar" / "web" / "src" / "client" / "messages.ts"

_HEAD = """\
// biome-ignore-all format: generated
/** Made by make_message_types.py from avatar/gateway/protocol.py. Change that, and run it again. */
"""
_TAIL = """\
export type Message<T extends keyof EngineMessages> = { type: T } & EngineMessages[T];
export type EngineMessage = { [T in keyof EngineMessages]: Message<T> }[keyof EngineMessages];
export type ClientMessage = {
  [T in keyof ClientMessages]: { type: T } & ClientMessages[T];
}[keyof ClientMessages];
export type State = EngineMessages["state"]["state"];
"""
_PLAIN = {"integer": "number", None: "unknown", "object": "Record<string, unknown>"}

Schema = dict[str, Any]


def typescript() -> str:
    definitions = protocol.schema()["$defs"]
    directions = {
        "EngineMessages": [each.__name__ for each in get_args(protocol.EngineMessage)],
        "ClientMessages": [each.__name__ for each in get_args(protocol.ClientMessage)],
    }
    messages = {name for names in directions.values() for name in names}
    blocks = [
        f"{_comment(schema, '')}export interface {name} {_fields(schema, '')}\n"
        for name, schema in sorted(definitions.items())
        if name not in messages
    ]
    for direction, names in directions.items():
        members = "".join(_message(definitions[name]) for name in names)
        blocks.append(f"export interface {direction} {{\n{members}}}\n")
    return "\n".join([_HEAD, *blocks, _TAIL])


def _message(schema: Schema) -> str:
    fields = dict(schema["properties"])
    (tag,) = fields.pop("type")["enum"]
    body = _fields(schema | {"properties": fields}, "  ") if fields else "object"
    return f'{_comment(schema, "  ")}  "{tag}": {body};\n'


def _fields(schema: Schema, indent: str) -> str:
    inner, lines = f"{indent}  ", []
    for name, field in schema["properties"].items():
        mark = "" if name in schema["required"] else "?"
        lines.append(f"{_comment(field, inner)}{inner}{name}{mark}: {_type(field)};\n")
    return f"{{\n{''.join(lines)}{indent}}}"


def _type(schema: Schema) -> str:
    if "$ref" in schema:
        return str(schema["$ref"].rpartition("/")[2])
    if "enum" in schema:
        return " | ".join(map(json.dumps, schema["enum"]))
    if "anyOf" in schema:  # A field at its default is left out, so a default of null is never sent.
        unsent = [{"type": "null"}] if schema.get("default", ...) is None else []
        return " | ".join(_type(each) for each in schema["anyOf"] if each not in unsent)
    if schema.get("type") == "array":
        item = _type(schema["items"])
        return f"({item})[]" if "|" in item else f"{item}[]"
    if "properties" in schema:
        return f"{' '.join(_fields(schema, '').split())} & {_PLAIN['object']}"
    return _PLAIN.get(schema.get("type")) or schema["type"]


def _comment(schema: Schema, indent: str) -> str:
    text = " ".join(schema.get("description", "").split())
    return f"{indent}/** {text} */\n" if text else ""


if __name__ == "__main__":
    TARGET.write_text(typescript(), "utf-8")

import json

import jsonschema
import pytest

from avatar.research.format import HEADER_TOPIC, MEDIA_TOPICS, SEAL_TOPIC, schema_of
from bus.events import EVENT_TYPES, Decision, encode

TOPICS = sorted({*EVENT_TYPES, *MEDIA_TOPICS, HEADER_TOPIC, SEAL_TOPIC, "door.bell"})


def check_as_lichtblick_does(schema):
    """The demands of its packages/mcap-support/src/parseJsonSchema.ts."""
    assert schema["type"] == "object"
    for field in schema["properties"].values():
        assert "oneOf" not in field
        if field["type"] == "array":
            field = field["items"]
            assert "contentEncoding" not in field
        assert field["type"] in ("boolean", "string", "number", "integer", "object")
        assert field.get("contentEncoding", "base64") == "base64"
        if field["type"] == "object":
            check_as_lichtblick_does(field)


def test_lichtblick_can_parse_every_schema():
    for topic in TOPICS:
        check_as_lichtblick_does(json.loads(schema_of(topic)[1]))


def test_a_field_that_may_be_null_is_still_validated():
    schema = json.loads(schema_of("decision")[1])
    assert {"type", "action", "rivals", "cards"} <= schema["properties"].keys()
    fields = json.loads(encode(Decision(rule="r", action="stop", channel="speech")))
    validator = jsonschema.Draft202012Validator(schema)
    validator.validate(fields)
    with pytest.raises(jsonschema.ValidationError):
        validator.validate(fields | {"reply": 3})

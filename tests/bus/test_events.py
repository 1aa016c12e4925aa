import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bus.address import BrokerAddress
from bus.events import EVENT_TYPES, Audio, BadEvent, Cue, Decision, Transcript, decode, encode

json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=5,
)
field_names = st.sampled_from(["id", "end_ms", "confidence", "causes", "text", "reply", "fields"])


def test_an_event_is_readable_json_with_the_common_fields():
    fields = json.loads(encode(Transcript(text="Hello", start_ms=5, end_ms=9, confidence=0.5)))
    assert fields == {
        "type": "voice.transcript", "id": "", "session": "", "source": "", "start_ms": 5,
        "end_ms": 9, "published_ms": 0, "confidence": 0.5, "causes": [], "hops": 0,
        "stretch": 0, "text": "Hello", "alternatives": [], "level_db": None,
        "final": True, "language": "", "language_chance": 0.0,
        "speaker": "",
        "words": [],
    }  # fmt: skip


def test_media_keeps_its_bytes():
    audio = Audio(pcm=bytes(range(256)), gap=True)
    assert decode(audio.type, encode(audio)) == audio


def test_an_unknown_type_is_a_cue_that_keeps_its_fields():
    cue = decode("door.opened", b'{"name": "north", "fields": 2, "confidence": 0.9}')
    assert cue == Cue(name="door.opened", fields={"name": "north", "fields": 2}, confidence=0.9)
    assert decode(cue.type, encode(cue)) == cue


def test_hops_count_the_decisions_among_the_causes():
    heard = Transcript(id="voice/1/1", text="Hello")
    decision = Decision(id="arbitrator/1/1", rule="r", action="think", channel="speech")
    assert decision.because(heard).hops == 0
    assert heard.because(heard, decision.because(heard)).hops == 1


@pytest.mark.parametrize(
    ("payload", "named"),
    [
        (b'{"text": 3}', "text"),
        (b'{"text": "a", "confidence": 2}', "confidence"),
        (b'{"type": "decision"}', "type"),
    ],
)
def test_a_bad_event_names_its_field(payload, named):
    with pytest.raises(BadEvent, match=named):
        decode("voice.transcript", payload)


@given(
    st.sampled_from([*EVENT_TYPES, "door.opened"]),
    st.binary() | st.dictionaries(field_names, json_values).map(lambda d: json.dumps(d).encode()),
)
def test_any_payload_is_an_event_or_is_refused(event_type, payload):
    try:
        event = decode(event_type, payload)
    except BadEvent:
        return
    assert decode(event_type, encode(event)) == event


def test_a_broker_address_never_shows_its_password():
    address = BrokerAddress.parse("mqtts://kiosk:s%40cret@broker.example")
    assert (address.password, address.port, address.tls) == ("s@cret", 8883, True)
    assert "cret" not in f"{address} {address!r}"
    with pytest.raises(ValueError, match="mqtt://HOST") as error:
        BrokerAddress.parse("http://kiosk:secret@broker.example:1")
    assert "secret" not in str(error.value)

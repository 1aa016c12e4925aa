"""Whatever one client or one stray program sends, the kiosk and its other sessions go on."""

import asyncio
import io
import json
import random
import shutil
import ssl

import aiomqtt
import httpx
import pytest
import websockets
from aiortc import RTCConfiguration, RTCPeerConnection
from PIL import Image

from avatar.kiosk.folder import open_kiosk
from bus.events import EVENT_TYPES
from tests.clients import connect
from tests.live.engine import Engine, Mosquitto, english_museum, make_certificate

SDP = {"content-type": "application/sdp"}
ODD_VALUES = [None, True, -1, 1e308, 2**70, "", "a" * 3000, "\u0000", [], {}, [[1]], "../#/+"]


def jpeg(width, height):
    file = io.BytesIO()
    Image.effect_noise((width, height), 40).save(file, "JPEG", quality=20)
    return file.getvalue()


def damaged(data, chance):
    data = bytearray(data)
    for _ in range(chance.randint(1, 8)):
        data[chance.randrange(len(data))] = chance.randrange(256)
    return bytes(data[: chance.choice([len(data), chance.randrange(len(data))])])


def odd_json(chance, types, names):
    fields = {name: chance.choice(ODD_VALUES) for name in chance.sample(names, 2)}
    return json.dumps({"type": chance.choice(types), **fields})


async def open_socket(url, **hello):
    socket = await websockets.connect(f"{url.replace('http', 'ws')}/v1/ws", proxy=None)
    await socket.send(json.dumps({"type": "hello", **hello}))
    return socket


async def next_of(socket, wanted):
    async for frame in socket:
        if isinstance(frame, str) and (message := json.loads(frame))["type"] == wanted:
            return message
    pytest.fail(f"closed before {wanted}")


@pytest.mark.parametrize(
    ("frame", "code", "named"),
    [
        ("{", "bad_message", "truncated"),
        ('{"type": "text"}', "bad_message", "text"),
        ('{"type": "talk", "down": "yes"}', "bad_message", "down"),
        ('{"type": "operator.command", "command": "say"}', "bad_message", "type"),
        (json.dumps({"type": "text", "text": "a" * 2001}), "too_large", "2000"),
        (b"\x07", "bad_message", "0x01"),
        (b"\x02not a picture", "bad_message", "JPEG"),
        (b"\x02" + jpeg(5000, 8), "too_large", "4096"),
        (b"\x01" + bytes(2 * 16_000 * 61), "too_fast", "real time"),
    ],
    ids=lambda value: repr(value)[:30],
)
async def test_a_wrong_message_is_named_and_the_connection_stays(engine, frame, code, named):
    async with await open_socket(engine.url) as socket:
        await socket.send(frame)
        error = await next_of(socket, "error")
        assert (error["code"], named in error["message"]) == (code, True)
        await socket.send(json.dumps({"type": "text", "text": "When do you close?"}))
        assert (await next_of(socket, "speech.start"))["answers"] == ["hours"]


async def test_malformed_frames_and_offers_harm_no_other_session(engine):
    chance, picture = random.Random(1), jpeg(320, 240)
    peer = RTCPeerConnection(RTCConfiguration(iceServers=[]))
    peer.addTransceiver("audio")
    peer.createDataChannel("events")
    offer = (await peer.createOffer()).sdp.encode()  # With no candidates, so none is ever tried.
    await peer.close()
    types = ["hello", "text", "select", "talk", "played", "inspect", "nonsense"]
    names = ["rate", "text", "id", "down", "utterance", "ms", "on"]
    logged = len(engine.output)
    async with connect(engine.url) as bystander, await open_socket(engine.url) as socket:
        drain = asyncio.create_task(next_of(socket, "never"))
        for _ in range(150):
            await socket.send(odd_json(chance, types, names))
            await socket.send(bytes([chance.randrange(4)]) + chance.randbytes(chance.randrange(99)))
            await socket.send(b"\x02" + damaged(picture, chance))
            await asyncio.sleep(0.005)
        async with httpx.AsyncClient(base_url=engine.url, headers=SDP) as http:
            for body in (b"", b"v=0", *(damaged(offer, chance) for _ in range(25))):
                assert (await http.post("/v1/webrtc", content=body)).status_code in (201, 400, 503)
            assert (await http.post("/v1/webrtc", content=offer * 200)).status_code == 413
        assert (await bystander.ask("When do you close?")).answers == ["hours"]
        assert len(bystander.utterances) == 1
        assert not drain.done()
        drain.cancel()
    assert "level=ERROR" not in engine.output[logged:]


async def test_malformed_bus_payloads_harm_no_other_session(tmp_path):
    chance = random.Random(2)
    types = [*EVENT_TYPES, "door.opened"]
    names = ["id", "session", "end_ms", "confidence", "text", "gesture", "seats", "utterance"]
    with Mosquitto(tmp_path) as broker, Engine(english_museum(), "--broker", broker.url) as engine:
        async with (
            connect(engine.url) as target,
            connect(engine.url) as bystander,
            aiomqtt.Client(broker.host, broker.port) as stray,
        ):
            for _ in range(600):
                kind = chance.choice(types)
                payload = chance.choice([odd_json(chance, [kind], names), chance.randbytes(30)])
                await stray.publish(f"avatar/v1/museum/{target.session}/{kind}", payload)
            assert (await bystander.ask("When do you close?")).answers == ["hours"]
            assert len(bystander.utterances) == 1
        assert "level=ERROR" not in engine.output


async def test_another_sites_page_is_turned_away(engine):
    with pytest.raises(websockets.InvalidStatus, match="403"):
        await websockets.connect(
            f"ws://127.0.0.1:{engine.port}/v1/ws", origin="https://other.example", proxy=None
        )
    async with httpx.AsyncClient() as http:
        assert (await http.get(engine.url, headers={"host": "other.example"})).status_code == 403


@pytest.fixture
def guarded(tmp_path):
    """Served over TLS, with a token, for one session at a time."""
    kiosk = tmp_path / "kiosk"
    kiosk.mkdir()
    shutil.copy(open_kiosk().folder / "answers.csv", kiosk)
    shutil.copytree(open_kiosk().folder / "pictures", kiosk / "pictures")
    (kiosk / "kiosk.toml").write_text("[limits]\nsessions = 1\n")
    certificate, key = make_certificate(tmp_path)
    tls = ("--tls-cert", certificate, "--tls-key", key)
    with Engine(kiosk, *tls, env={"AVATAR_TOKEN": "open-sesame"}) as engine:
        yield engine, ssl.create_default_context(cafile=certificate)


async def test_a_token_is_asked_for_and_a_full_kiosk_says_so(guarded):
    engine, trust = guarded

    async def knock(token):
        socket = await websockets.connect(
            f"wss://127.0.0.1:{engine.port}/v1/ws", ssl=trust, proxy=None
        )
        await socket.send(json.dumps({"type": "hello", "token": token}))
        answer = json.loads(await socket.recv())
        return socket, answer.get("code", answer["type"])

    knocks = [await knock(token) for token in (None, "guess", "open-sesame", "open-sesame")]
    assert [outcome for _, outcome in knocks] == ["unauthorised", "unauthorised", "ready", "busy"]
    async with httpx.AsyncClient(base_url=f"https://127.0.0.1:{engine.port}", verify=trust) as http:
        assert (await http.post("/v1/webrtc", headers=SDP)).status_code == 401
        assert (await http.get("/metrics")).status_code == 401
    for socket, _ in knocks:
        await socket.close()
    shown = engine.output + str([process.cmdline() for process in engine.processes])
    assert "open-sesame" not in shown
    assert engine.console_token not in shown

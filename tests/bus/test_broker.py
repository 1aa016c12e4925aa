import asyncio
import itertools
import random
import socket
from contextlib import ExitStack, asynccontextmanager
from dataclasses import replace

import pytest
from amqtt.mqtt.publish import PublishPacket

from bus import broker
from bus.address import BrokerAddress
from bus.client import Client
from bus.connection import BrokerError, probe
from bus.packets import message_packet, take_packet
from tests.live.engine import wait_until


def message(topic, payload, retain=False):
    return bytes(PublishPacket.build(topic, payload, None, False, 0, retain).to_bytes())


def sign_in(password, keepalive_s=60):
    fields = (b"raw", b"engine", password.encode())
    body = b"\0\4MQTT\4\xc2" + keepalive_s.to_bytes(2)
    body += b"".join(len(each).to_bytes(2) + each for each in fields)
    return bytes([0x10, len(body)]) + body


@asynccontextmanager
async def wire(address):
    reader, writer = await asyncio.open_connection(address.host, address.port)
    yield reader, writer
    writer.close()


async def test_the_embedded_broker_wants_this_runs_password(embedded):
    await probe(embedded)
    for wrong in (replace(embedded, password="guess"), BrokerAddress(embedded.host, embedded.port)):
        with pytest.raises(BrokerError):
            await probe(wrong)


async def test_a_client_can_connect_while_others_subscribe(embedded):
    """amqtt sends each newcomer what is retained under every filter, and waits in that loop."""
    async with Client(embedded) as busy:
        for number in range(20):
            await busy.publish(f"kept/{number}", b"1", retain=True)
            await busy.subscribe(f"kept/{number}")

        async def keep_subscribing():
            for number in itertools.takewhile(lambda _: not probing.done(), range(300)):
                await busy.subscribe(f"new/{number}")

        probing = asyncio.ensure_future(probe(embedded, "kiosk"))
        await asyncio.gather(probing, keep_subscribing())


async def test_the_embedded_broker_keeps_no_filter_of_a_client_that_has_left(embedded, served):
    async with Client(embedded) as client:
        await client.subscribe([("a/+", 0), ("a/b", 0), ("c/#", 0)])
        await client.unsubscribe("a/b")
        for topic in ("x/y", "a/b", "c/d/e"):
            await client.publish(topic, topic * 300_000)  # More than a socket takes at once.
        got = [await anext(client.messages) for _ in range(2)]
        assert [(m.topic.value, len(m.payload)) for m in got] == [("a/b", 9e5), ("c/d/e", 15e5)]
        assert set(served.subscriptions) == {"a/+", "c/#"}
    await asyncio.to_thread(wait_until, lambda: not served.subscriptions, "the filters to go")


async def test_the_port_is_kept_before_the_broker_starts_and_between_two_runs(address):
    for _ in range(2):
        with pytest.raises(OSError, match="in use"):
            socket.create_server((address.host, address.port))
        with pytest.raises(BrokerError):
            await probe(address)
        served = await broker.start(address)
        await probe(address, "kiosk")
        await served.shutdown()


def test_engines_on_one_machine_never_get_the_same_port():
    with ExitStack() as held:
        ports = {held.enter_context(BrokerAddress.embedded()).port for _ in range(500)}
    assert len(ports) == 500


async def test_messages_keep_their_order_and_skip_amqtts_tasks(embedded, served, monkeypatch):
    monkeypatch.delattr("amqtt.mqtt.protocol.handler.ProtocolHandler.handle_publish")
    async with Client(embedded) as listener, wire(embedded) as (_, writer):
        await listener.subscribe("a/+")
        sent = [message(f"a/{n}", b"%d" % n, retain=n % 2) for n in range(50)]
        writer.write(sign_in(embedded.password) + b"".join(sent))
        got = [await anext(listener.messages) for _ in sent]
    assert [(int(each.payload), each.retain) for each in got] == [(n, False) for n in range(50)]
    assert set(served.retained_messages) == {f"a/{n}" for n in range(1, 50, 2)}


async def test_a_message_that_wants_an_acknowledgement_gets_one(embedded):
    async with Client(embedded) as client:
        await client.subscribe("a")
        for qos in (1, 2):
            await client.publish("a", b"%d" % qos, qos=qos)
            assert int((await anext(client.messages)).payload) == qos


@pytest.mark.parametrize("first", [b"", sign_in("guess")])
async def test_nothing_is_passed_on_for_a_client_that_is_not_admitted(embedded, first):
    async with Client(embedded) as listener:
        await listener.subscribe("a")
        async with wire(embedded) as (reader, writer):
            writer.write(first + message("a", b"stranger") * 3)
            writer.write_eof()
            await asyncio.wait([asyncio.ensure_future(reader.read())], timeout=0.5)
        await listener.publish("a", b"own")
        assert (await anext(listener.messages)).payload == b"own"


async def test_a_message_that_stalls_halfway_past_the_keepalive_arrives_whole(embedded):
    async with Client(embedded) as listener, wire(embedded) as (_, writer):
        await listener.subscribe("a")
        whole = message("a", b"slow and steady")
        writer.write(sign_in(embedded.password, keepalive_s=1) + whole[:9])
        await asyncio.sleep(1.2)
        writer.write(whole[9:])
        assert (await anext(listener.messages)).payload == b"slow and steady"


def test_packets_are_found_however_the_stream_is_cut():
    chance = random.Random(0)
    sizes = (0, 1, 121, 122, 123, 16_377, 16_378, 16_379, 2**21)
    sent = [("é/b", chance.randbytes(size), bool(size % 2)) for size in sizes]
    rest, stream, got = b"".join(message(*each) for each in sent), bytearray(), []
    while rest:
        cut = chance.choice((1, 2, 3, 200) if len(got) < len(sent) - 1 else (1, 2**19))
        stream, rest = stream + rest[:cut], rest[cut:]
        while packet := take_packet(stream):
            got.append((packet.topic, packet.payload, packet.retains))
    assert got == sent
    assert all(message_packet(*each[:2], retain=each[2]) == message(*each) for each in sent)
    with pytest.raises(ValueError, match="length"):
        take_packet(bytearray(b"\x30\xff\xff\xff\xff"))

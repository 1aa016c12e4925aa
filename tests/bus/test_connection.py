import asyncio
import contextlib
import socket
from dataclasses import replace

import pytest

from bus import broker, topics
from bus.address import BrokerAddress
from bus.connection import BrokerError, Connection, _new_client, probe
from bus.events import Audio, TypedText, Video
from tests.clients import running
from tests.live.engine import Mosquitto


@pytest.fixture
async def embedded():
    address = BrokerAddress.embedded()
    server = await broker.start(address)
    yield address
    await server.shutdown()


def listener(address, *event_types):
    heard = asyncio.Queue()
    connection = Connection(address, "kiosk", lambda _, event: heard.put_nowait(event))
    connection.subscribe(topics.ANY, *event_types)
    return connection, heard


async def test_the_embedded_broker_wants_this_runs_password(embedded):
    await probe(embedded)
    for wrong in (replace(embedded, password="guess"), BrokerAddress(embedded.host, embedded.port)):
        with pytest.raises(BrokerError):
            await probe(wrong)


async def test_a_cancellation_that_the_library_swallows_still_ends_the_connection(embedded):
    connection, inside = Connection(embedded, "kiosk", print), asyncio.Event()

    async def swallow(_):
        inside.set()
        with contextlib.suppress(asyncio.CancelledError):
            await asyncio.Event().wait()

    connection._do(swallow)
    task = asyncio.create_task(connection.run())
    await inside.wait()
    task.cancel()
    await asyncio.wait([task], timeout=20)
    assert task.cancelled()


async def test_small_messages_are_not_held_back(embedded):
    async with _new_client(embedded) as client:
        assert client._client.socket().getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


async def test_only_the_newest_waiting_frame_is_sent(embedded):
    connection, heard = listener(embedded, "media/video")
    async with running(connection.run()):
        await connection.flush()
        for number in range(1, 6):
            connection.publish(Video(session="s", jpeg=b"", width=number, height=1))
        assert (await heard.get()).width == 5
    assert connection.dropped == {"media/video": 4}


async def test_events_wait_out_a_broker_that_is_down_and_sound_does_not(tmp_path):
    mosquitto = Mosquitto(tmp_path)
    connection, heard = listener(BrokerAddress.parse(mosquitto.url), topics.ANY)
    async with running(connection.run()):
        assert not connection.publish(Audio(session="s", pcm=b"ab"))
        assert connection.publish(TypedText(session="s", text="kept"))
        with mosquitto:
            assert (await heard.get()).text == "kept"
    assert connection.dropped == {"media/audio": 1}

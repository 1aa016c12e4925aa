import asyncio
import contextlib
import gc
import socket
from dataclasses import replace

import pytest

from avatar.kiosk.folder import CONFIGS
from bus import topics
from bus.address import BrokerAddress
from bus.client import Client
from bus.connection import BrokerError, Connection, probe
from bus.events import Assignment, Audio, Cue, TypedText, Video
from tests.clients import running
from tests.live.engine import Mosquitto


def listener(address, *event_types):
    heard = asyncio.Queue()
    connection = Connection(address, "kiosk", lambda _, event: heard.put_nowait(event))
    connection.subscribe(topics.ANY, *event_types)
    return connection, heard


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
    async with Client(embedded) as client:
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


async def test_a_retained_cue_does_not_fire_at_a_subscription_but_an_assignment_does(embedded):
    early, heard_early = listener(embedded, topics.ANY)
    late, heard_late = listener(embedded, topics.ANY)
    async with running(early.run()):
        early.publish(TypedText(session="all", text="once"), retain=True)
        early.publish(Assignment(session="s", seats={}), retain=True)
        assert (await heard_early.get()).text == "once"
        await heard_early.get()
        async with running(late.run()):
            assert isinstance(await heard_late.get(), Assignment)


async def test_a_user_whom_the_access_rules_give_nothing_is_told_so(tmp_path, monkeypatch):
    monkeypatch.setattr("bus.connection._ROUND_TRIP_S", 0.3)
    rules = f"allow_anonymous true\nacl_file {CONFIGS / 'deploy/mosquitto.acl'}"
    with Mosquitto(tmp_path, rules) as mosquitto:
        address = replace(BrokerAddress.parse(mosquitto.url), username="library")
        with pytest.raises(BrokerError, match='must be the kiosk\'s id, "museum"'):
            await probe(address, "museum")
        monkeypatch.undo()
        await probe(address, "library")


async def test_a_refusal_is_logged_once_and_tried_ever_less_often(tmp_path, monkeypatch, caplog):
    waits_s, sleep = [], asyncio.sleep

    async def note(wait_s):
        if asyncio.current_task() is not task:
            await sleep(wait_s)
            return
        waits_s.append(wait_s)
        if len(waits_s) == 6:
            raise asyncio.CancelledError

    monkeypatch.setattr(asyncio, "sleep", note)
    with Mosquitto(tmp_path, "allow_anonymous false") as mosquitto:
        address = replace(BrokerAddress.parse(mosquitto.url), password="sesame")
        task = asyncio.create_task(Connection(address, "kiosk", print).run())
        await asyncio.wait([task])
    assert waits_s == [1, 2, 5, 10, 30, 30]
    assert caplog.text.count("refuses the connection") == 1
    assert "sesame" not in caplog.text


async def test_a_connection_lost_in_mid_publication_logs_no_traceback(embedded, caplog):
    async with Client(embedded) as client:
        sock = client._client.socket()
        client._client.publish("topic", b"1")
        sock.shutdown(socket.SHUT_RDWR)
        client._client.loop_read()
        assert sock.fileno() == -1
        await asyncio.sleep(0)
    del client
    await asyncio.sleep(0)
    gc.collect()
    assert [record for record in caplog.records if record.name == "asyncio"] == []


async def test_more_than_a_socket_holds_arrives_whole_and_in_order(embedded):
    connection, heard = listener(embedded, topics.ANY, "media/audio")
    sent = [
        TypedText(session="s", text=str(n)) if n % 3 else Audio(session="s", pcm=bytes([n]) * 2**19)
        for n in range(100)
    ]
    async with running(connection.run()):
        await connection.flush()
        assert all(map(connection.publish, sent))
        assert [await heard.get() for _ in sent] == sent


async def test_a_broker_that_stops_reading_makes_sound_be_dropped_and_not_pile_up(embedded, served):
    connection, _ = listener(embedded, topics.ANY)
    async with running(connection.run()):
        await connection.flush()
        [(_, handler)] = served.sessions.values()
        handler.writer._writer.transport.pause_reading()
        for _ in range(1500):
            connection.publish(Audio(session="s", pcm=bytes(2**15)))
            await asyncio.sleep(0)
        assert connection.dropped["media/audio"] > 500
        handler.writer._writer.transport.resume_reading()
        await connection.flush()


async def test_a_name_with_a_wildcard_is_refused_and_costs_no_connection(embedded):
    connection, heard = listener(embedded, topics.ANY)
    async with running(connection.run()):
        for name in ("a+b", "#"):
            with pytest.raises(ValueError, match="topic"):
                connection.publish(Cue(session="s", name=name))
        connection.publish(TypedText(session="s", text="next"))
        assert (await heard.get()).text == "next"

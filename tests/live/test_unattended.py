"""What months without a keeper bring: edits, stuck clients, many visitors and a shared broker."""

import asyncio
import json
import subprocess

import aiomqtt
import httpx
import psutil
import pytest
import websockets

from avatar.factories import BUILT_IN
from avatar.kiosk.folder import CONFIGS
from bus.address import BrokerAddress
from bus.connection import BrokerError, probe
from tests.clients import connect
from tests.live.engine import Engine, Mosquitto, make_certificate, wait_until

SHEET = "id,questions,answer\nhours,When do you close?,{}\n"


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    (folder / "answers.csv").write_text(SHEET.format("At six."))
    with Engine(folder) as engine:
        yield engine, folder / "answers.csv"


async def test_a_broken_folder_changes_nothing_even_when_every_worker_restarts(small):
    engine, sheet = small
    folder, token = sheet.parent, {"Authorization": f"Bearer {engine.console_token}"}

    def offered():
        return httpx.get(f"{engine.url}/page.json").json()["suggestions"]

    def fault():
        live = httpx.get(f"{engine.url}/console/api/live", headers=token)
        return live.json()["content_fault"]

    async def until(condition):
        await asyncio.to_thread(wait_until, condition, "the engine to follow", 60)

    async def answer():
        async with connect(engine.url, microphone=False) as client:
            return (await client.ask("When do you close?")).text

    good = ["When do you close?", "Where is the shop?"]
    sheet.write_text(SHEET.format("At seven.") + "shop,Where is the shop?,Left.\n")
    await until(lambda: offered() == good)
    await until(lambda: 'process=voice event="reloaded the kiosk"' in engine.output)
    assert (await answer(), fault()) == ("At seven.", "")

    sheet.write_text("id,questions,answer,yes\nlate,Open late?,Want more?,nowhere\n")
    await until(lambda: f'{sheet}, row 2: "nowhere" is no row' in fault())
    assert offered() == good
    for name in ("kiosk.toml", "matrix.toml", "skills.py"):
        (folder / name).write_text("a typo")
    killed = [engine.child(name) for name in BUILT_IN]
    for process in killed:
        process.kill()
    await until(lambda: not any(process.is_running() for process in killed))
    assert offered() == good
    assert fault()
    await until(lambda: engine.is_ready() and "kiosk.toml" in fault())
    assert (await answer(), offered()) == ("At seven.", good)

    for name in ("kiosk.toml", "matrix.toml", "skills.py"):
        (folder / name).unlink()
    sheet.write_text("id,questions,answer,picture\nhours,When do you close?,At six.,clock.png\n")
    await until(lambda: "clock.png" in fault())
    (folder / "pictures").mkdir()
    (folder / "pictures" / "clock.png").touch()
    await until(lambda: not fault())
    assert (await answer(), offered()) == ("At six.", good[:1])
    assert {file.name for file in folder.iterdir()} == {"answers.csv", "pictures"}


async def test_visitors_leave_no_session_thread_or_descriptor_behind(small):
    engine, _ = small
    gateway = psutil.Process(engine.process.pid)

    async def visits(count):
        for number in range(count):
            async with connect(engine.url, ("websocket", "webrtc")[number % 2]) as client:
                await client.send("text", text="When do you close?")
                await client.wait_for("speech.start")

        def is_empty():
            return "\navatar_sessions 0.0" in httpx.get(f"{engine.url}/metrics").text

        await asyncio.to_thread(wait_until, is_empty, "the sessions to end")
        await asyncio.sleep(1)
        return gateway.num_threads() + gateway.num_fds()

    before = await visits(2)
    assert await visits(12) <= before + 5  # A pool starts its few threads as it needs them.


async def test_a_client_that_reads_nothing_hurts_nobody(small):
    engine, _ = small
    address = f"ws://127.0.0.1:{engine.port}/v1/ws"
    async with websockets.connect(address, proxy=None, close_timeout=0) as stuck:
        stuck.transport.pause_reading()
        for message in ({"type": "hello"}, {"type": "inspect", "on": True}):
            await stuck.send(json.dumps(message))
        for _ in range(40):
            await stuck.send(json.dumps({"type": "text", "text": "When do you close? " * 100}))
        async with connect(engine.url) as other:
            assert (await other.ask("When do you close?")).answers == ["hours"]
        stuck.transport.abort()


async def test_the_shipped_mosquitto_configuration_keeps_kiosks_apart(tmp_path, monkeypatch):
    certificate, _ = make_certificate(tmp_path)
    passwords = tmp_path / "avatar.passwords"
    passwords.touch(0o600)
    for user in ("museum", "library"):
        add = ["mosquitto_passwd", "-b", passwords, user, "sesame"]
        await asyncio.to_thread(subprocess.run, add, check=True)
    shipped = (CONFIGS / "deploy/mosquitto.conf").read_text().replace("listener 8883", "")
    config = (
        shipped.replace("/etc/mosquitto/avatar.acl", str(CONFIGS / "deploy/mosquitto.acl"))
        .replace("/etc/mosquitto/certs", str(tmp_path))
        .replace("/etc/mosquitto", str(tmp_path))
    )
    monkeypatch.setenv("AVATAR_BROKER_CA", str(certificate))
    monkeypatch.setenv("AVATAR_BROKER_PASSWORD", "sesame")
    with Mosquitto(tmp_path, config) as broker:
        url = f"mqtts://museum@{broker.host}:{broker.port}"
        with pytest.raises(BrokerError):
            await probe(BrokerAddress.parse(url.replace("museum", "museum:guess")))
        sign_in = {"password": "sesame", "tls_context": BrokerAddress.parse(url).tls_context()}
        with Engine("--broker", url) as engine:
            async with (
                aiomqtt.Client(broker.host, broker.port, username="library", **sign_in) as other,
                connect(engine.url) as client,
            ):
                await other.subscribe("avatar/#")
                await other.publish("avatar/v1/museum/all/input.text", '{"text": "Any wifi?"}')
                assert (await client.ask("When do you close?")).answers == ["hours"]
                assert (len(other.messages), len(client.utterances)) == (0, 1)
            assert "sesame" not in engine.output + str([p.cmdline() for p in engine.processes])

"""The museum's nlp and arbitrator on the virtual clock, and the notifier against real servers."""

import asyncio
import contextlib
import json
import logging

import aiomqtt
import httpx2
import msgspec
import pytest
from starlette.applications import Starlette

from avatar.errors import InputError
from avatar.kiosk.folder import open_kiosk
from avatar.kiosk.settings import NotifySettings
from avatar.notifying import notifier as notifying
from avatar.notifying.alert import Alert
from avatar.notifying.routes import alert_routes
from avatar.notifying.targets import open_targets
from avatar.research.provenance import describe_kiosk
from bus.events import Decision, Reply, StartOver, Turn
from tests.agents.nlp.desk import Desk, load_agents
from tests.clients import connect
from tests.live.engine import Mosquitto, free_port, wait_until

CALLED = "I have called a member of staff."
UNREACHABLE = "I could not reach our staff. Please look for someone nearby."
COMING = "A member of staff is on the way."
A_PERSON = "Can I talk to a person?"


@pytest.fixture(scope="module")
def museum():
    return load_agents()


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(notifying, "FIRST_PAUSE_S", 0.01)


class Webhook:
    def __init__(self, *statuses):
        self.port, self.statuses, self.got = free_port(), list(statuses), []
        self.url = f"http://127.0.0.1:{self.port}/hush-hush"

    async def start(self):
        return await asyncio.start_server(self._serve, "127.0.0.1", self.port)

    async def _serve(self, reader, writer):
        head = (await reader.readuntil(b"\r\n\r\n")).decode().lower()
        size = int(head.partition("content-length:")[2].split()[0])
        self.got.append(json.loads(await reader.readexactly(size)))
        status = self.statuses.pop(0) if self.statuses else 200
        writer.write(f"HTTP/1.1 {status} X\r\nContent-Length: 0\r\n\r\n".encode())
        writer.close()


class Lobby(Desk):
    def __init__(self, agents, **target):
        super().__init__(agents)
        targets = open_targets((NotifySettings(**target),), None)
        self.notifier = notifying.Notifier(
            open_kiosk(), targets, "http://kiosk", lambda _, cue: self.driver.publish(cue)
        )
        app = Starlette(routes=alert_routes(self.notifier, "console-token"))
        self.http = httpx2.AsyncClient(transport=httpx2.ASGITransport(app))
        self._shown = 0

    def wait(self, for_ms):
        super().wait(for_ms)
        for event in self.events[self._shown :]:
            self.notifier.saw(event)
        self._shown = len(self.events)

    async def until(self, state):
        async with asyncio.timeout(20):
            while [*self.notifier.alerts.values()][-1].state != state:  # noqa: ASYNC110
                await asyncio.sleep(0.01)

    async def post(self, url, token):
        reply = await self.http.post(url, headers={"Authorization": f"Bearer {token}"})
        return reply.status_code

    def news(self):
        self.wait(10_000)
        return [each.text for each in self.said() if each.text in (CALLED, UNREACHABLE, COMING)]


@contextlib.asynccontextmanager
async def lobby_of(agents, **target):
    lobby = Lobby(agents, **target)
    running = asyncio.create_task(lobby.notifier.run())
    try:
        yield lobby
    finally:
        running.cancel()
        await asyncio.wait([running])


async def test_with_the_webhook_down_then_up_an_alert_arrives_once(museum, monkeypatch, caplog):
    monkeypatch.setattr(notifying, "PATIENCE_S", 0.1)
    caplog.set_level(logging.DEBUG)
    hook = Webhook()
    async with lobby_of(museum, url=hook.url) as lobby:
        lobby.ask(A_PERSON, then_ms=8000)
        await lobby.until("unreachable")
        await asyncio.to_thread(wait_until, lambda: "not accepted" in caplog.text, "a failure", 20)
        lobby.wait(8000)
        lobby.ask(A_PERSON, then_ms=8000)
        assert lobby.news() == [UNREACHABLE]
        async with await hook.start():
            await lobby.until("called")
        assert lobby.news() == [UNREACHABLE, CALLED]
        [alert] = hook.got
        assert (alert["reason"], alert["answers"]) == ("person", ["staff"])
        assert A_PERSON not in json.dumps(alert)
        url, secret = alert["acknowledge"].values()
        assert await lobby.post(url, "a guess") == 404
        assert lobby.news() == [UNREACHABLE, CALLED]
        assert [await lobby.post(url, secret) for _ in range(2)] == [204, 204]
        assert lobby.news() == [UNREACHABLE, CALLED, COMING]
    assert "hush-hush" not in caplog.text
    assert secret not in caplog.text


async def test_news_waits_for_the_answer_and_retries_keep_their_id(museum):
    hook = Webhook(503, 429)
    async with await hook.start(), lobby_of(museum, url=hook.url, words=True) as lobby:
        lobby.ask("Someone is hurt", then_ms=500)
        await lobby.until("called")
        assert len(lobby.said()) == 1
        lobby.wait(15_000)
        assert lobby.news() == [CALLED]
    assert "stop" not in [decision.action for decision in lobby.of(Decision)]
    assert hook.got == hook.got[:1] * 3
    assert (hook.got[0]["reason"], hook.got[0]["question"]) == ("urgent", "Someone is hurt")


@pytest.mark.parametrize(("status", "retry_s"), [(404, 300), (302, 300), (500, 0)])
async def test_a_refusal_is_admitted_and_asking_again_tries_again(museum, status, retry_s):
    hook = Webhook(status)
    async with await hook.start(), lobby_of(museum, url=hook.url, retry_s=retry_s) as lobby:
        lobby.ask(A_PERSON, then_ms=8000)
        await lobby.until("unreachable")
        assert (lobby.news(), len(hook.got)) == ([UNREACHABLE], 1)
        lobby.ask(f"Where is the cafe? {A_PERSON}", then_ms=15_000)
        await lobby.until("called")


async def test_the_next_visitor_hears_nothing_of_it(museum):
    hook = Webhook()
    async with await hook.start(), lobby_of(museum, url=hook.url) as lobby:
        lobby.ask(A_PERSON, then_ms=500)
        await lobby.until("called")
        lobby.driver.publish(StartOver())
        lobby.ask("Who won the football?", then_ms=8000)
        url = f"http://kiosk/console/api/alerts/{hook.got[0]['id']}/acknowledge"
        assert [await lobby.post(url, each) for each in ("no", "console-token")] == [401, 204]
        assert (lobby.news(), len(hook.got)) == ([], 1)


async def test_private_words_never_go_out(museum):
    hook = Webhook()
    async with await hook.start(), lobby_of(museum, url=hook.url, words=True) as lobby:
        turn = Turn(proposal="", text="born 3 May 1950", end_ms=1)
        reply = Reply(text="Wait.", urgent=True, private=True)
        lobby.notifier.saw(
            Decision(rule="", action="say", channel="speech", turn=turn, reply=reply)
        )
        await lobby.until("called")
    assert "May" not in hook.got[0]["text"]
    assert "question" not in hook.got[0]


async def test_a_hand_over_by_mqtt_is_acknowledged_on_the_reply_topic(museum, tmp_path):
    with Mosquitto(tmp_path) as broker:
        target = {"topic": "desk", "broker": broker.url, "on": ("handover",)}
        pager = aiomqtt.Client(broker.host, broker.port)
        async with asyncio.timeout(20), pager, lobby_of(museum, **target) as lobby:
            await pager.subscribe("desk")
            lobby.ask("Who won the football?", then_ms=8000)
            alert = json.loads((await anext(pager.messages)).payload)
            reply = {"id": alert["id"], "secret": alert["acknowledge"]["secret"]}
            for payload in (b"\xff", b"[]", json.dumps(reply)):
                await pager.publish(alert["acknowledge"]["topic"], payload)
            await lobby.until("coming")
            assert lobby.news() == [COMING]


async def test_a_running_kiosk_passes_on_the_consoles_acknowledgement(engine):
    staff = {"Authorization": f"Bearer {engine.console_token}"}
    console = httpx2.AsyncClient(base_url=f"{engine.url}/console/api", headers=staff)
    async with console, connect(engine.url, microphone=False) as visitor:
        await visitor.send("text", text=A_PERSON)
        await visitor.wait_for("speech.start")
        alert = (await console.get("alerts")).json()["alerts"][0]
        assert (await console.post(f"alerts/{alert['id']}/acknowledge")).status_code == 204
        await visitor.wait_for("speech.start", text=COMING)


def test_words_stay_text_in_a_chat():
    words = "<!channel> @everyone `\n[a](https://example.org) &"
    message = Alert("person", "s", 1, (), words).message("k", "K", words=True)
    assert message["question"] == words
    for markup in ("<", "@everyone", "](", "://", "example.org", "\n"):
        assert markup not in message["text"]
    assert message["text"].count("`") == 2


@pytest.mark.parametrize("target", [{"url_env": "NOT_SET"}, {"topic": "a"}, {"url": "http://"}])
def test_a_target_that_cannot_work_is_refused_at_the_start(target):
    with pytest.raises(InputError, match="number 1"):
        open_targets((NotifySettings(**target),), None)


def test_a_recording_says_nothing_of_targets(tmp_path):
    (tmp_path / "kiosk.toml").write_text('[[notify]]\nurl = "http://127.0.0.1/hush-hush"')
    assert b"hush-hush" not in msgspec.json.encode(describe_kiosk(open_kiosk(tmp_path)))

"""The rental desk with its real agents, on the virtual clock and live."""

import dataclasses
import json

import cv2
import pytest
from msgspec.structs import replace

from avatar.drivers.virtual import VirtualDriver
from avatar.errors import InputError
from avatar.factories import recipe
from avatar.gateway.presenter import PresenterAgent
from avatar.kiosk.folder import CONFIGS, open_kiosk
from avatar.research.recording import Recording
from avatar.research.replay import Replayer
from avatar_reader.core import ReaderCore
from bus.core import Listen
from bus.events import Decision, Face, Faces, Media, Presence, Status, TypedText, Video
from tests.clients import connect
from tests.live.engine import Engine
from tests.reader.pages import QUESTION, lease, photograph, photograph_code
from tests.visitor import speak

RENTAL = CONFIGS / "rental"
AGAIN = "show me the page again"
FACE = Face(**dict.fromkeys(Face.__struct_fields__, 0) | {"engaged": True})


@pytest.fixture(scope="module")
def agents(runtime):
    kiosk = open_kiosk(RENTAL)
    loaded = {name: recipe(name).load(kiosk, runtime) for name in ("nlp", "arbitrator", "reader")}
    return {"gateway": PresenterAgent(), **loaded}


class Desk:
    """The test stands in for vision, and captions for the speaker."""

    def __init__(self, agents):
        self.events = []
        self.driver = VirtualDriver(agents, lambda e: isinstance(e, Media) or self.events.append(e))
        self.driver.publish(Status(camera=True, down=("speaker",)))

    def show(self, jpegs, for_ms):
        for step in range(for_ms // 300):
            self.driver.run_until(self.driver.now_ms + 300)
            self.driver.publish(Video(jpeg=jpegs[step % len(jpegs)], width=1280, height=720))

    def ask(self, text, *jpegs):
        self.events.clear()
        self.driver.publish(TypedText(text=text))
        self.show(jpegs or [b""], 3600 if jpegs else 0)
        self.driver.run_until(self.driver.now_ms + 30_000)
        (said,) = self.decisions("say")
        return said.reply

    def see(self, present):
        self.driver.publish(Faces(faces=(FACE,) if present else ()), "vision")
        self.driver.publish(Presence(people=int(present), engaged=present), "vision")

    def decisions(self, action):
        return [e for e in self.events if isinstance(e, Decision) and e.action == action]


def test_a_lawful_deposit_is_remembered_for_the_visit_and_no_longer(agents):
    desk = Desk(agents)
    reply = desk.ask(QUESTION, photograph(lease(kind="furnished")))
    assert reply.answers == ("check_lease", "check_deposit")
    assert "A deposit of €1,700 on a rent of €850 is lawful" in reply.text
    assert "a ban on pets" in reply.text
    assert "showed me earlier" in desk.ask("Can you check my lease?").text
    desk.driver.run_until(desk.driver.now_ms + 90_000)
    assert desk.decisions("end_visit")
    assert AGAIN in desk.ask("Can you check my lease?").text


@pytest.mark.parametrize(
    "frames",
    [
        [(lease(), {"blur_px": 6})],
        [(lease(), {"letter_px": 9})],
        [(lease(), {}), (lease(deposit="700"), {})],
    ],
    ids=["blurred", "too small", "frames that disagree"],
)
def test_it_asks_once_to_see_the_page_again(agents, frames):
    reply = Desk(agents).ask(QUESTION, *(photograph(lines, **how) for lines, how in frames))
    assert reply.text.count(AGAIN) == 1
    assert "lawful" not in reply.text


def test_a_code_is_read(agents):
    reply = Desk(agents).ask("What does this QR code say?", photograph_code("https://example.org"))
    assert reply.cards[0].text == "https://example.org"


def test_a_page_over_the_face_keeps_the_visit_and_an_empty_room_does_not(agents, data):
    room = cv2.resize(cv2.imread(min((data / "vision/empty").glob("*.jpg"))), (1280, 720))
    desk, page = Desk(agents), photograph(lease())
    desk.see(True)
    desk.show([page], 15_000)
    desk.driver.publish(Faces(faces=()), "vision")
    desk.show([page], 1800)
    desk.see(False)
    desk.show([page], 30_000)
    assert not desk.decisions("end_visit")
    desk.show([cv2.imencode(".jpg", room)[1].tobytes()], 6000)
    assert desk.decisions("end_visit")


def test_it_takes_no_frames_while_nobody_asks(agents):
    def state(value):
        return Decision(rule="state", action="state", channel="session", value=value)

    core = ReaderCore(read=pytest.fail, shows_page=pytest.fail)
    assert "media/video" not in agents["reader"].listens
    assert core.handle(Faces(faces=(FACE,)), 0) == []
    assert core.handle(state("listening"), 1) == [Listen("media/video")]
    assert core.handle(Video(jpeg=b"", width=1, height=1), 2) == []
    assert core.handle(state("speaking"), 3) == [Listen("media/video", on=False)]


def test_a_wrong_option_or_an_unknown_agent_is_named(runtime):
    kiosk = open_kiosk(RENTAL)
    settings = replace(kiosk.settings, agents={"reader": {"thread": 1}, "raeder": {}})
    kiosk = dataclasses.replace(kiosk, settings=settings)
    with pytest.raises(InputError, match="takes only `threads`"):
        recipe("reader").load(kiosk, runtime)
    with pytest.raises(InputError, match=r'"raeder".*reader'):
        recipe("raeder").models(kiosk)


async def test_the_spoken_question_gets_one_reply_which_is_recorded(tmp_path):
    frames = [photograph(lease(), seed=seed) for seed in range(3)]
    with Engine(RENTAL, "--record", tmp_path) as engine:
        async with connect(engine.url, frames=frames) as client:
            await client.say(speak(QUESTION))
            start = await client.wait_for("speech.start")
    assert start["answers"] == ["check_lease", "check_deposit"], json.dumps(client.messages)
    assert "A deposit of €1,700 on a rent of €850 is unlawful" in start["text"]
    (file,) = tmp_path.glob("*.mcap")
    events = list(Recording(file).events())
    (said,) = [e for e in events if isinstance(e, Decision) and e.action == "say"]
    assert said.hops == 2
    assert [event.source for event in events if event.type == "reader.text"] == ["reader"]
    assert Replayer().open(file).failure() is None

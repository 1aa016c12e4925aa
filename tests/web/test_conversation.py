"""Real Chromium, the real broker and the real models."""

import functools
import http.server
import subprocess
import sys
import threading
from pathlib import Path

import cv2
import pytest
from playwright.sync_api import expect

from avatar.api import Recording
from tests.agents.vision.footage import swaying
from tests.live.engine import AVATAR, Engine, english_museum, trusting_copy, wait_until
from tests.live.test_gestures import masked
from tests.visitor import speak
from tests.web.browser import (
    DEVICES,
    EARS,
    FAKE_DEVICES,
    NO_WEBGL,
    camera_flag,
    chromium,
    new_page,
    until,
    visitor_flags,
)
from tests.web.lips import watch_lips
from tests.web.test_visits import MOUTH, say

ROOT = Path(__file__).parents[2]
MODULE = "tests.web.test_conversation"
CLIP = "vision/talking/bbaf2n.mpg"
HOURS = "We are open from 10 am to 6 pm"


def visit(url, flags, query=""):
    """A visitor is greeted and asks aloud. Returns the transport that the page chose."""
    with chromium(*flags, *NO_WEBGL) as browser, new_page(browser, permissions=DEVICES) as page:
        fetched = []
        page.on("request", lambda request: fetched.append(request.url))
        page.add_init_script(EARS)
        page.goto(f"{url}/{query}")
        expect(page.locator("#caption")).to_contain_text("welcome to the Harbour Museum")
        expect(page.locator("#caption")).to_contain_text(HOURS)
        until(page, "hear().some((sample) => sample > 0.05)")
        expect(page.locator("#heard")).to_contain_text("do you close", ignore_case=True)
        until(page, "document.querySelector('#caption :not(.ahead) + .ahead')")
        assert all(address.startswith((url, "data:", "blob:")) for address in fetched)
        return page.get_attribute("body", "data-transport")


@pytest.fixture(scope="module")
def flags(data, tmp_path_factory):
    return visitor_flags(tmp_path_factory.mktemp("visitor"), data / CLIP, "When do you close?")


def test_a_visitor_is_greeted_and_answered_over_webrtc(engine, flags):
    assert visit(engine.url, flags) == "webrtc"


def test_with_only_loopback_the_page_falls_back_to_the_websocket(engine, flags):
    """`engine` has fetched the models, which the one in the namespace could not."""
    inside = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh", sys.executable]
    command = ["unshare", "--net", "--map-root-user", *inside, "-m", MODULE, *flags]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.stdout.split() == ["websocket"], done.stderr


def test_the_lips_go_on_after_a_pause_and_an_interruption(engine, tmp_path):
    for moments in watch_lips(engine.url, "webrtc", tmp_path).values():
        assert moments[0]["positionMs"] < moments[-1]["positionMs"]
        assert moments[-1]["visemes"]


@pytest.mark.long
def test_a_session_with_speech_a_gesture_and_a_killed_agent_verifies(data, tmp_path):
    """The first question cuts the greeting short, and the thumb answers the reply."""
    speak("Where is the cafe?", 48_000)  # The voice is loaded before the greeting begins.
    visitor = masked(cv2.imread(data / "vision/standing/up_06dc2d88.jpg"))
    for index, picture in enumerate(swaying(visitor)):
        cv2.imwrite(tmp_path / f"thumb{index}.jpg", picture)
    thumb = ("-loop", "1", "-framerate", "10", "-t", "2", "-i", tmp_path / "thumb%d.jpg")
    blinking = (*thumb, "-f", "lavfi", "-i", "color=d=1.5:s=640x480:r=10")
    joined = ["-filter_complex", "[0]scale=640:480,setsar=1[a];[a][1]concat", tmp_path / "a.avi"]
    subprocess.run(["ffmpeg", "-v", "error", *blinking, "-q:v", "2", *joined], check=True)
    camera = camera_flag(tmp_path, "-i", tmp_path / "a.avi")
    with (
        Engine(
            trusting_copy(english_museum(), tmp_path), "--record", tmp_path / "visits"
        ) as engine,
        chromium(FAKE_DEVICES, camera, *NO_WEBGL) as browser,
        new_page(browser, permissions=DEVICES) as page,
    ):
        page.add_init_script(MOUTH)
        page.goto(engine.url)
        expect(page.locator("#activity")).to_have_text("Speaking")
        say(page, "Where is the cafe?")
        expect(page.locator("#caption")).to_contain_text("soup")
        expect(page.locator("body")).to_contain_text("Recording")
        (arbitrator := engine.child("arbitrator")).kill()
        arbitrator.wait()
        wait_until(lambda: engine.child("arbitrator") and engine.is_ready(), "a new arbitrator")
        expect(page.locator("#activity")).to_have_text("Ready")
        say(page, "Where is the cafe?")
        expect(page.locator("#caption")).to_contain_text("ground floor")
        expect(page.locator("#caption")).to_contain_text("soup")
    files = list((tmp_path / "visits").glob("*.mcap"))
    decisions = [e for file in files for e in Recording(file).events() if e.type == "decision"]
    assert {"pause_for_voice", "yes_by_thumb", "clear_after_restart"} <= {d.rule for d in decisions}
    assert subprocess.run([*AVATAR, "replay", *files, "--verify"]).returncode == 0


@pytest.fixture
def other_site():
    class Quiet(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    handler = functools.partial(Quiet, directory=ROOT / "examples" / "browser")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_page_on_another_site_moves_its_own_mouth(other_site, flags, tmp_path):
    (tmp_path / "answers.csv").write_text("id,questions,answer\nhours,When do you close?,At five.")
    (tmp_path / "kiosk.toml").write_text(f'[network]\norigins = ["{other_site}"]')
    with (
        Engine(tmp_path) as engine,
        chromium(*flags, *NO_WEBGL) as browser,
        new_page(browser, permissions=DEVICES) as page,
    ):
        page.goto(f"{other_site.replace('127.0.0.1', 'localhost')}/?engine={engine.url}")
        expect(page.locator("#fault")).to_contain_text('refused this page. Add "http://localhost:')
        with new_page(browser) as deaf:
            refuse = "() => Promise.reject(new DOMException('', 'NotAllowedError'))"
            deaf.add_init_script(f"navigator.mediaDevices.getUserMedia = {refuse}")
            deaf.goto(f"{other_site}/?engine={engine.url}")
            expect(deaf.locator("#fault")).to_contain_text("No microphone (NotAllowedError)")
        page.goto(f"{other_site}/?engine={engine.url}/")
        expect(page.locator("#caption")).to_contain_text("At five.")
        until(page, "document.querySelector('#mouth').getAttribute('ry') > 4")


if __name__ == "__main__":
    with Engine(english_museum()) as offline:
        print(visit(offline.url, sys.argv[1:]))

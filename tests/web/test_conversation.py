"""Real Chromium, the real broker and the real models."""

import functools
import http.server
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.live.engine import Engine
from tests.web.browser import DEVICES, EARS, NO_WEBGL, chromium, new_page, until, visitor_flags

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
        expect(page.locator("#heard")).to_contain_text("When do you close", ignore_case=True)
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
        page.goto(f"{other_site}/?engine={engine.url}")
        expect(page.locator("#caption")).to_contain_text("At five.")
        until(page, "document.querySelector('#mouth').getAttribute('ry') > 4")


if __name__ == "__main__":
    with Engine() as offline:
        print(visit(offline.url, sys.argv[1:]))

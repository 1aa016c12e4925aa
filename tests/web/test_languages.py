"""Two visitors at once, each in their own language: one at the page, one on a socket."""

import json

from playwright.sync_api import expect
from websockets.sync.client import connect

from languages.packs import pack
from models.piper.voices import voice_model
from tests.web.browser import accessibility_faults


class Caller:
    def __init__(self, socket):
        self.socket = socket

    def send(self, type, **fields):
        self.socket.send(json.dumps({"type": type, **fields}))

    def next(self, type):
        while True:
            frame = self.socket.recv(60)
            if isinstance(frame, str) and (message := json.loads(frame))["type"] == type:
                return message

    def ask(self, text):
        """The reply's start, and whether its first second can be heard."""
        self.send("text", text=text)
        start, sound = self.next("speech.start"), b""
        while len(sound) < 2 * start["rate"]:
            if isinstance(frame := self.socket.recv(60), bytes):
                sound += frame[9:]
        return start, any(sound)


def test_each_session_has_its_own_language_and_the_next_visitor_the_default(engine, page, runtime):
    page.goto(f"{engine.url}/?transport=websocket")
    page.wait_for_selector("body[data-transport=websocket]")
    with connect(f"{engine.url.replace('http', 'ws')}/v1/ws", proxy=None, max_queue=None) as socket:
        caller = Caller(socket)
        caller.send("hello", language="tlh")
        assert caller.next("ready")["languages"] == ["en", "fr", "de", "es"]
        assert caller.next("error")["message"] == "`language` must be one of: en, fr, de, es."
        caller.send("hello", language="FR-ch")
        assert caller.next("language")["language"] == "fr"

        page.get_by_role("button", name="Deutsch").press("Enter")
        expect(page.locator("#caption")).to_contain_text("willkommen")
        expect(page.locator("html")).to_have_attribute("lang", "de")
        expect(page.locator("#start-over")).to_have_text(pack("de").page["startOver"])
        page.get_by_role("button", name="Wann schließen Sie?").click()
        start, is_heard = caller.ask("À quelle heure fermez-vous ?")
        assert (start["language"], start["text"][:19]) == ("fr", "Nous sommes ouverts")
        assert is_heard == runtime.store.has(voice_model(pack("fr").about.voice))
        expect(page.locator("#caption")).to_contain_text("Wir haben dienstags")
        assert not accessibility_faults(page)

        caller.send("start_over")
        assert caller.next("language")["language"] == "en"
        start, is_heard = caller.ask("When do you close?")
        assert (start["language"], is_heard) == ("en", True)
    expect(page.locator("#languages [aria-pressed=true]")).to_have_text("Deutsch")
    page.locator("#start-over").click()
    expect(page.locator("html")).to_have_attribute("lang", "en")
    expect(page.locator("#welcome-words")).to_have_text("How can I help?")
    expect(page.locator("#suggestions")).to_contain_text("When do you close?")

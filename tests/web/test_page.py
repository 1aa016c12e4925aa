"""The kiosk page in Chromium, against a script in the engine's place."""

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from avatar import protocol as p
from bus.events import Card
from tests.web.browser import DEVICES, accessibility_faults, new_page, until
from tests.web.scripted import Scripted, museum

MARKUP = '<img src=x onerror="document.title=1"><b>&amp;</b>'
CARDS = tuple(
    Card(id=name, title=name.title(), text="In the main hall", picture=f"{name}.svg")
    for name in ("dinosaurs", "whale", "meteorite")
)
CHOICES = tuple(p.Choice(card.id, card.title, number) for number, card in enumerate(CARDS, 1))
YES_OR_NO = (p.Choice("yes", "Yes", None), p.Choice("no", "No", None))

# Headless Chromium allows sound at once. This is the rule of a browser that does not.
SOUND_NEEDS_A_TOUCH = """
const touched = new Promise((resolve) => addEventListener("pointerdown", resolve));
const resume = AudioContext.prototype.resume;
AudioContext.prototype.resume = function () { return touched.then(() => resume.call(this)); };
"""


@pytest.fixture
def scripted():
    with Scripted(museum()) as running:
        yield running


def enter(page, scripted, address="/"):
    page.goto(scripted.url + address)
    page.wait_for_selector("body[data-transport=websocket]")


def eventually(page, condition):
    for _ in range(3000):
        if condition():
            return
        page.wait_for_timeout(20)
    raise AssertionError("it never happened")


def caption(text):
    return p.SpeechStart(1, text, (), 22_050)


@pytest.mark.parametrize(
    ("size", "colours"),
    [
        ((1280, 720), {}),
        ((720, 1280), {"accent": "#ff0", "backdrop": "#777777"}),
        ((320, 640), {"accent": "#7B7B7B", "backdrop": "#fff"}),
    ],
)
def test_the_page_is_accessible_at_any_size_and_in_any_colours(page, size, colours):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    with Scripted(museum(page=colours, turns={"push_to_talk": True})) as scripted:
        enter(page, scripted, "/?inspect")
        assert accessibility_faults(page) == []
        scripted.send(
            p.Status(camera=True, down=("speaker",), recording=True),
            p.Transcript("What should I see?", final=True),
            caption("Here are three favourites. " * 12),
            p.Show(CARDS, CHOICES + YES_OR_NO),
            p.Inspected({"type": "decision", "rule": "answer", "action": "say", "end_ms": 1}),
        )
        expect(page.locator("#events")).to_contain_text("answer → say")
        assert accessibility_faults(page) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= size[0]


def test_text_from_visitors_and_the_sheet_stays_text(page):
    with Scripted(museum(name=MARKUP, page={"welcome": MARKUP})) as scripted:
        enter(page, scripted, "/?inspect")
        scripted.send(
            p.Transcript(MARKUP, final=True),
            caption(MARKUP),
            p.Show((Card(id="a", title=MARKUP, text=MARKUP),), (p.Choice("b", MARKUP, 1),)),
            p.Inspected({"type": "input.text", "text": MARKUP, "end_ms": 1}),
        )
        for place in ("#name", "#welcome", "#heard", "#caption", "#cards", "#choices", "#events"):
            expect(page.locator(place)).to_contain_text(MARKUP)
        assert page.locator("main img, main b").count() == 0
        assert page.title() == MARKUP


def test_the_keyboard_alone_is_enough(page):
    def press_on(text, key="Enter"):
        for _ in range(20):
            page.keyboard.press("Tab")
            if text in page.evaluate("document.activeElement.closest('button')?.textContent ?? ''"):
                return page.keyboard.press(key)
        raise AssertionError(f"Tab never reaches {text}")

    with Scripted(museum(turns={"push_to_talk": True})) as scripted:
        enter(page, scripted)
        press_on("When do you close?")
        press_on("Hold to talk", "Space")
        page.keyboard.press("Tab")
        page.keyboard.type("Is there a café?\n")
        scripted.send(p.Show(CARDS, CHOICES + YES_OR_NO))
        expect(page.locator(".card")).to_have_count(3)
        press_on("Whale")
        press_on("No")
        eventually(page, lambda: len(scripted.messages) == 7)
        assert scripted.messages[1:] == [
            p.Text("When do you close?"),
            p.Talk(down=True),
            p.Talk(down=False),
            p.Text("Is there a café?"),
            p.Select("whale"),
            p.Select("no"),
        ]


def test_cards_run_left_to_right_with_their_pictures_and_a_code_that_scans(page, scripted):
    address = "https://example.org/café?ü=1"
    enter(page, scripted)
    scripted.send(p.Show((*CARDS[:2], Card(id="shop", title="Shop", qr=address)), ()))
    until(page, "[...document.images].filter((image) => image.naturalWidth).length === 3")
    lefts = [card.bounding_box()["x"] for card in page.locator(".card").all()]
    assert lefts[0] < 100 < lefts[1] < 640 < lefts[2]
    picture = cv2.imdecode(np.frombuffer(page.locator(".code").screenshot(), np.uint8), 0)
    assert cv2.QRCodeDetector().detectAndDecode(cv2.resize(picture, None, fx=3, fy=3))[0] == address


@pytest.mark.parametrize(
    ("allowed", "notice", "frames"),
    [
        ([], "The microphone and camera are blocked", set()),
        (["camera"], "The microphone is blocked", {p.CAMERA}),
        (["microphone"], "The camera is blocked", {p.MICROPHONE}),
    ],
)
def test_a_blocked_device_is_named_and_the_rest_works(browser, scripted, allowed, notice, frames):
    with new_page(browser, permissions=allowed) as page:
        enter(page, scripted)
        expect(page.locator("#notices")).to_contain_text(notice)
        page.get_by_text("When do you close?").click()
        eventually(page, lambda: p.Text("When do you close?") in scripted.messages)
        eventually(page, lambda: scripted.frame_kinds == frames)
        assert page.is_visible("#camera-sign") == ("camera" in allowed)

        page.context.grant_permissions(DEVICES)
        expect(page.locator("#notices")).to_be_empty()
        eventually(page, lambda: scripted.frame_kinds == {p.MICROPHONE, p.CAMERA})


def test_blocked_sound_gets_a_prompt_and_the_greeting_waits_for_it(page, scripted):
    page.add_init_script(SOUND_NEEDS_A_TOUCH)
    enter(page, scripted)
    prompt = page.get_by_role("button", name="Turn on sound")
    expect(prompt).to_be_visible()
    assert scripted.frame_kinds == set()
    prompt.click()
    expect(prompt).to_be_hidden()
    eventually(page, lambda: p.CAMERA in scripted.frame_kinds)


def test_it_reconnects_and_keeps_a_question_typed_meanwhile(page, scripted):
    enter(page, scripted)
    scripted.refusal = p.Error("busy", "Full.")
    scripted.hang_up()
    expect(page.locator("#notices")).to_contain_text("All places are taken")
    page.fill("#question", "Anyone there?")
    page.keyboard.press("Enter")
    scripted.refusal = None
    eventually(page, lambda: p.Text("Anyone there?") in scripted.messages)
    expect(page.locator("#notices")).to_be_empty()
    scripted.frame_kinds.clear()
    eventually(page, lambda: scripted.frame_kinds == {p.MICROPHONE, p.CAMERA})


def test_the_token_in_the_address_is_sent_and_a_refusal_is_explained(page, scripted):
    scripted.refusal = p.Error("unauthorised", "Wrong.")
    page.goto(f"{scripted.url}/#token=a+b%2Fc=")
    expect(page.locator("#notices")).to_contain_text("needs its token")
    assert scripted.messages[0].token == "a+b/c="


def test_it_speaks_the_kiosks_language_and_forgets_a_visitor_who_leaves(page):
    with Scripted(museum(language="fr")) as scripted:
        enter(page, scripted)
        scripted.send(
            p.Transcript("Bonjour", True), caption("Bienvenue"), p.AvatarState("thinking")
        )
        expect(page.locator("#activity")).to_have_text("Je réfléchis")
        assert page.get_attribute("html", "lang") == "fr"
        scripted.send(p.VisitEnd())
        expect(page.locator("#welcome")).to_be_visible()
        assert "Bonjour" not in page.content() and "Bienvenue" not in page.content()

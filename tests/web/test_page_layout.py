"""Where things are on the kiosk page, at each size of screen."""

import cv2
import numpy as np
import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from avatar.gateway import protocol as p
from bus.events import Card
from tests.web.browser import accessibility_faults, until
from tests.web.kiosk_page import CARDS, CHOICES, YES_OR_NO, caption, enter
from tests.web.scripted import Scripted, museum

PHONE = {"width": 390, "height": 664}
LONG_TITLES = ("Mineraliensammlung", "Naturgeschichte der Meeressäugetiere", "Palaeontology")
MEANINGS = tuple(p.Choice(str(n), f"What does ticket {n} cost?", n) for n in (1, 2, 3))
SCENES = (
    p.Show(
        tuple(Card(id=t, title=t, text="Upstairs", picture="whale.svg") for t in LONG_TITLES), ()
    ),
    p.Show(
        (Card(id="shop", title="Shop", text="Open daily. " * 90, qr="https://example.org"),), ()
    ),
    p.Show((), (*MEANINGS, p.Choice("none", "None of these", None))),
)
BROKEN_WORDS = """[...document.querySelectorAll(".card strong")].flatMap(({ firstChild: text }) =>
  [...text.data.matchAll(/\\S+/g)].filter(({ 0: word, index }) => {
    const range = new Range();
    range.setStart(text, index);
    range.setEnd(text, index + word.length);
    return range.getClientRects().length > 1;
  }))"""


@pytest.mark.parametrize("size", [(390, 664), (1080, 1920), (1280, 720)])
def test_whatever_is_shown_the_face_and_the_text_box_keep_their_room(page, scripted, size):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    enter(page, scripted)
    scripted.send(p.Transcript("What is there?", True), caption("There is plenty to see. " * 9))
    for scene, last_words in zip(SCENES, ("Palaeontology", "Shop", "None of these"), strict=True):
        scripted.send(scene)
        expect(page.locator("#shown")).to_contain_text(last_words)
        expect(page.locator("#question")).to_be_in_viewport(ratio=1)
        assert page.evaluate(BROKEN_WORDS) == []
        face, sign = (page.locator(name).bounding_box() for name in ("#avatar", ".activity"))
        assert face["height"] >= 180
        beside = sign["x"] + sign["width"] < face["x"] + face["width"] / 2 - 0.3 * face["height"]
        assert beside or sign["y"] > face["y"] + 0.8 * face["height"]
        assert accessibility_faults(page) == []


def test_on_a_phone_a_web_address_in_a_code_is_also_a_link(page, scripted):
    codes = ("HTTPS://example.org/a?b=1", "javascript:alert(1)", "WIFI:S:Guest;;", "http://")
    enter(page, scripted)
    scripted.send(p.Show(tuple(Card(id=code, qr=code) for code in codes), ()))
    expect(page.locator(".code")).to_have_count(4)
    assert page.get_by_role("link").count() == 0
    page.set_viewport_size(PHONE)
    expect(page.get_by_role("link")).to_have_attribute("href", "https://example.org/a?b=1")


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
    with Scripted(
        museum(page=colours | {"inspect": True}, turns={"push_to_talk": True})
    ) as scripted:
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


def test_cards_run_left_to_right_with_their_pictures_and_a_code_that_scans(page, scripted):
    address = "https://example.org/café?ü=1"
    enter(page, scripted)
    scripted.send(p.Show((*CARDS[:2], Card(id="shop", title="Shop", qr=address)), ()))
    until(
        page,
        "[...cards.querySelectorAll('img')].filter((i) => i.naturalWidth).length === 3",
    )
    lefts = [card.bounding_box()["x"] for card in page.locator(".card").all()]
    assert lefts[0] < 100 < lefts[1] < 640 < lefts[2]
    picture = cv2.imdecode(np.frombuffer(page.locator(".code").screenshot(), np.uint8), 0)
    assert cv2.QRCodeDetector().detectAndDecode(cv2.resize(picture, None, fx=3, fy=3))[0] == address


def test_the_hint_for_someone_unseen_is_in_full_view_and_moves_no_button(page, scripted):
    enter(page, scripted)
    for width, height in ((1280, 720), (390, 664)):
        page.set_viewport_size({"width": width, "height": height})
        scripted.send(p.Show((Card(id="hint", text="I can't see you. Touch the screen."),), ()))
        expect(page.get_by_text("I can't see you")).to_be_in_viewport(ratio=1)
        expect(page.get_by_role("button", name="Start over")).to_be_in_viewport(ratio=1)
        assert accessibility_faults(page) == []
        before = page.locator("#suggestions").bounding_box()
        scripted.send(p.Show((), ()))
        expect(page.locator("#cards")).to_be_empty()
        assert page.locator("#suggestions").bounding_box() == before


def test_three_cards_with_two_lines_of_text_fit_on_a_short_screen(page, scripted):
    page.set_viewport_size({"width": 1024, "height": 600})
    enter(page, scripted)
    text = "In the main hall on the ground floor, just past the ticket desk"
    scripted.send(p.Show(tuple(replace(card, text=text) for card in CARDS), CHOICES))
    expect(page.locator("#shown")).to_contain_text("Meteorite")
    assert page.locator("#shown").evaluate("box => box.scrollHeight - box.clientHeight") == 0

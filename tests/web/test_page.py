"""The kiosk page in Chromium, against a script in the engine's place."""

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from avatar import protocol as p
from bus.events import Card
from tests.web.browser import DEVICES, accessibility_faults, new_page, until
from tests.web.finger import finger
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


def test_text_from_visitors_and_the_sheet_stays_text(page):
    with Scripted(museum(name=MARKUP, page={"welcome": MARKUP, "inspect": True})) as scripted:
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


def test_it_reconnects_and_never_sends_a_question_typed_meanwhile(page, scripted):
    enter(page, scripted)
    page.fill("#question", "My name is")
    scripted.refusal = p.Error("busy", "Full.")
    scripted.hang_up()
    expect(page.locator("#notices")).to_contain_text("All places are taken")
    assert page.input_value("#question") == ""
    page.fill("#question", "Anyone there?")
    page.keyboard.press("Enter")
    expect(page.locator("#notices")).to_contain_text("was not sent. Please ask again")
    scripted.refusal = None
    expect(page.locator("#activity")).to_have_text("Ready")
    assert page.input_value("#question") == ""
    page.get_by_text("When do you close?").click()
    expect(page.locator("#notices")).to_be_empty()
    scripted.frame_kinds.clear()
    eventually(page, lambda: scripted.frame_kinds == {p.MICROPHONE, p.CAMERA})
    assert [m.text for m in scripted.messages if isinstance(m, p.Text)] == ["When do you close?"]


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


@pytest.mark.parametrize("ending", ["visit.end", "Start over"])
def test_nothing_of_a_visit_outlives_it(page, ending):
    with Scripted(museum(page={"inspect": True})) as scripted:
        enter(page, scripted, "/?inspect")
        scripted.send(
            p.Transcript("Secret question", True),
            caption("Secret answer"),
            p.Show((Card(id="a", title="Secret card"),), YES_OR_NO),
            p.Inspected({"type": "input.text", "text": "Secret event", "end_ms": 1}),
        )
        expect(page.locator("#events")).to_contain_text("Secret")
        page.type("#question", "Secret")
        page.keyboard.press("Control+a")
        page.keyboard.press("Delete")
        page.keyboard.type("Secret draft")
        if ending == "visit.end":
            scripted.send(p.VisitEnd())
        else:
            page.get_by_role("button", name="Start over").click()
            eventually(page, lambda: p.StartOver() in scripted.messages)
        expect(page.locator("#welcome")).to_be_visible()
        assert "Secret" not in page.content()
        for _ in range(4):
            assert page.input_value("#question") == ""
            page.press("#question", "Control+z")


def test_the_overlay_is_off_by_default_and_holds_only_this_visit(page, scripted):
    enter(page, scripted, "/?inspect")
    assert page.is_hidden("#inspect") and page.is_hidden("#inspector")
    assert p.Inspect(True) not in scripted.messages
    with Scripted(museum(page={"inspect": True})) as allowed:
        enter(page, allowed, "/?inspect")
        events = (
            {"type": "voice.transcript", "text": "A bystander", "end_ms": 10},
            {"type": "decision", "rule": "greet", "action": "begin_visit", "end_ms": 20},
            {"type": "nlp.proposal", "text": "A bystander", "end_ms": 10},
            {"type": "input.text", "text": "The visitor", "end_ms": 30},
        )
        allowed.send(*map(p.Inspected, events))
        expect(page.locator("#events")).to_contain_text("The visitor")
        assert "bystander" not in page.content()


def test_the_overlay_says_who_spoke_and_leaves_out_the_reports_of_lips(page):
    speaker = {"face": 2, "lips": "moving", "gaze": 0.1, "distance_m": 0.84, "addressed": 0.2}
    ignored = {"type": "decision", "rule": "ignore_side_talk", "action": "ignore", "end_ms": 20}
    ignored |= {"value": "turned away", "turn": {"text": "Dinner?", "speaker": speaker}}
    with Scripted(museum(page={"inspect": True})) as scripted:
        enter(page, scripted, "/?inspect")
        scripted.send(p.Inspected({"type": "vision.lips", "end_ms": 10}), p.Inspected(ignored))
        for text in ("turned away", "face 2: lips moving, gaze 10%, 0.8 m away; 20% likely"):
            expect(page.locator("#events")).to_contain_text(text)
        assert page.locator("#events li").count() == 1


def test_words_can_be_taken_back_and_a_new_visits_question_stays(page, scripted):
    enter(page, scripted)
    scripted.send(p.Transcript("Not for you", False))
    expect(page.locator("#heard")).to_be_visible()
    scripted.send(p.Transcript("", False))
    expect(page.locator("#heard")).to_be_hidden()
    page.get_by_text("When do you close?").click()
    scripted.send(p.VisitEnd(), p.Transcript("When do you close?", True), caption("At six."))
    expect(page.locator("#caption")).to_have_text("At six.")
    expect(page.locator("#heard")).to_contain_text("When do you close?")


def test_touching_and_typing_show_that_someone_is_there(page, scripted):
    enter(page, scripted)
    page.get_by_role("button", name="Start over").click()
    eventually(page, lambda: p.StartOver() in scripted.messages)
    assert scripted.touches == 0
    page.click("#name")
    eventually(page, lambda: scripted.touches == 1)
    began_ms = page.evaluate("performance.now()")
    page.type("#question", "Is there a café on this floor?\n", delay=30)
    spent_ms = page.evaluate("performance.now()") - began_ms
    eventually(page, lambda: isinstance(scripted.messages[-1], p.Text))
    assert 1 < scripted.touches <= 2 + spent_ms / 500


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


def test_a_double_tap_does_not_hit_what_appears_under_it(page, scripted):
    enter(page, scripted)
    scripted.send(p.Show((), YES_OR_NO))
    yes = page.get_by_role("button", name="Yes").bounding_box()
    tap = finger(page, yes["x"] + 60, yes["y"] + yes["height"] / 2)
    assert tap(after_s=0) == "Yes"
    scripted.send(p.Show((), ()))
    expect(page.locator("#suggestions")).to_be_visible()
    uncovered = tap(after_s=0.3)
    tap(after_s=1)
    eventually(page, lambda: len(scripted.messages) > 2)
    page.get_by_role("button", name="Start over").click()
    eventually(page, lambda: p.StartOver() in scripted.messages)
    assert scripted.messages[1:] == [p.Select("yes"), p.Text(uncovered), p.StartOver()]


def test_it_is_not_ready_while_nothing_can_answer(page, scripted):
    enter(page, scripted)
    for down, activity in (
        ("nlp", "Please wait"),
        ("vision", "Ready"),
        ("arbitrator", "Please wait"),
    ):
        scripted.send(p.Status(camera=False, down=(down,), recording=False))
        expect(page.locator("#activity")).to_have_text(activity)


def test_a_frozen_engine_is_doubted_then_left_and_its_question_is_asked_for_again(page, scripted):
    page.clock.install()
    enter(page, scripted)
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 60)
    scripted.frozen = True
    page.get_by_text("When do you close?").click()
    page.wait_for_timeout(200)  # For a pong that was on its way.
    page.clock.run_for(2000)
    assert page.inner_text("#activity") == "Connecting"
    assert page.get_attribute("body", "data-transport") == "websocket"
    page.clock.run_for(6500)
    assert "your question was lost. Please ask again" in page.inner_text("#notices")
    assert page.is_hidden("#heard")
    page.fill("#question", "Hello?")
    page.keyboard.press("Enter")
    scripted.refusal = p.Error("busy", "Full.")
    page.clock.run_for(10_000)
    assert page.input_value("#question") == "" and "was not sent" in page.inner_text("#notices")


def test_a_question_is_not_sent_into_a_silence(page, scripted):
    enter(page, scripted)
    scripted.frozen = True
    expect(page.locator("#activity")).to_have_text("Connecting")
    page.get_by_text("When do you close?").click()
    expect(page.locator("#notices")).to_contain_text("was not sent")
    scripted.frozen = False
    expect(page.locator("#activity")).to_have_text("Ready")
    assert [type(message) for message in scripted.messages] == [p.Hello]


def test_a_page_that_was_held_up_does_not_blame_the_engine(page, scripted):
    page.clock.install()
    enter(page, scripted)
    scripted.send(caption("At six."))
    for _ in range(3):
        page.clock.fast_forward(60_000)
        page.wait_for_timeout(50)
    assert page.inner_text("#activity") == "Ready" and page.inner_text("#caption") == "At six."

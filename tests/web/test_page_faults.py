"""The kiosk page when a device is blocked or the engine fails."""

import pytest
from playwright.sync_api import expect

from avatar.gateway import protocol as p
from tests.web.browser import DEVICES, new_page
from tests.web.kiosk_page import YES_OR_NO, caption, enter, eventually

# Headless Chromium allows sound at once. This is the rule of a browser that does not.
SOUND_NEEDS_A_TOUCH = """
const touched = new Promise((resolve) => addEventListener("pointerdown", resolve));
const resume = AudioContext.prototype.resume;
AudioContext.prototype.resume = function () { return touched.then(() => resume.call(this)); };
"""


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


@pytest.mark.parametrize(("camera", "stays"), [(True, False), (False, True)])
def test_an_answer_does_not_stay_while_a_fault_hides_who_is_there(page, scripted, camera, stays):
    enter(page, scripted)
    scripted.send(p.Status(camera, (), False), p.Transcript("Secret", True), caption("Secret too"))
    expect(page.locator("#caption")).to_contain_text("Secret")
    scripted.send(p.Status(False, ("vision",), False), p.SpeechStop(1, "Secret too", 0))
    scripted.send(p.Show((), YES_OR_NO))
    expect(page.locator("#choices")).to_contain_text("Yes")
    expect(page.locator("#welcome")).to_be_visible(visible=not stays)
    assert ("Secret" in page.content()) == stays

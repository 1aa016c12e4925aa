"""The kiosk page in Chromium, against a script in the engine's place."""

import pytest
from playwright.sync_api import expect

from avatar.gateway import protocol as p
from bus.events import Card
from tests.web.finger import finger
from tests.web.kiosk_page import CARDS, CHOICES, MARKUP, YES_OR_NO, caption, enter, eventually
from tests.web.scripted import Scripted, museum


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
        assert page.locator("main img:not(.picture), main b").count() == 0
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

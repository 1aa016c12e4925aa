"""The console in Chromium."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from avatar.console.live import Live, Session
from bus.events import Decision, Handoff, Line, Option, Outcome, Reply, Status, Turn
from tests.web.browser import accessibility_faults
from tests.web.finger import finger
from tests.web.scripted import Scripted, museum

MARKUP = '=1+1 <img src=x onerror="document.title=1">'
HELP = Reply(text="Staff are on their way.", answers=("emergency",), urgent=True)


@pytest.fixture
def scripted():
    with Scripted(museum(console={"keep_unanswered_days": 7})) as running:
        yield running


def decision(action, heard="", **fields):
    turn = Turn(proposal="", text=heard, end_ms=1) if heard else None
    return Decision(session="s1", rule="r", action=action, channel="speech", turn=turn, **fields)


def unanswered(question):
    sorry = decision("say", question, reply=Reply(text="Sorry.", level="handoff"))
    return sorry, Handoff(session="s1", question=question, conversation=())


def next_visit(number):
    return decision("end_visit", visit=number - 1), decision("begin_visit", visit=number)


def happen(scripted, *events):
    for event in events:
        scripted.console.saw(event)


def watch(page, scripted, *events):
    """Opens the console on a session in its first visit."""
    scripted.console.opened("s1")
    happen(scripted, decision("begin_visit", visit=1), *events)
    page.goto(f"{scripted.url}/console#token={scripted.token}")
    page.wait_for_selector(".session")


def test_a_wrong_token_shows_nothing_and_the_right_one_can_be_typed(page, scripted):
    page.goto(f"{scripted.url}/console#token=wrong")
    expect(page.locator("#sign-in")).to_contain_text("That token is wrong")
    assert "Harbour" not in page.content() and "token" not in page.url
    assert accessibility_faults(page) == []
    page.fill("#token", scripted.token)
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_contain_text("Harbour Museum")


def test_an_unanswered_question_is_shown_and_exported_as_text(page, scripted):
    turn = Turn(proposal="", text=MARKUP, end_ms=1)
    reply = Reply(text="Sorry.", level="handoff")
    lines = (Line(who="visitor", text=MARKUP),)
    scripted.workers["voice"] = 0
    scripted.console.opened("s1")
    for event in (
        Decision(session="s1", rule="r", action="say", channel="speech", turn=turn, reply=reply),
        Handoff(session="s1", question=MARKUP, conversation=lines),
        Outcome(session="s1", ending="handoff", unanswered=(MARKUP,)),
    ):
        scripted.console.saw(event)

    page.goto(f"{scripted.url}/console#token={scripted.token}")
    for place in ("#sessions", "#handovers", "#unanswered"):
        expect(page.locator(place)).to_contain_text(MARKUP)
    expect(page.locator("#agents")).to_contain_text("voice is down")
    assert page.locator("img").count() == 0
    assert accessibility_faults(page) == []

    with page.expect_download() as download:
        page.get_by_role("button", name="Export CSV").click()
    assert ",unanswered,1,\"'=1+1 <img" in Path(download.value.path()).read_text()
    page.get_by_role("button", name="Dismiss").click()
    expect(page.locator(".handover")).to_have_count(0)


def test_ignored_words_are_never_shown_and_words_left_to_staff_are(page, scripted):
    aside = (decision("caption", value="My PIN"), decision("ignore", "My PIN is 1234"))
    watch(page, scripted, *aside, decision("refer", "Is anyone there?"))
    expect(page.locator(".session .line")).to_have_text(["visitor: Is anyone there?"])
    assert "PIN" not in page.content()


def test_an_urgent_alert_stands_above_any_number_of_handovers(page, scripted):
    question = Reply(text="Do you need help?", options=(Option(id="yes", label="Yes", reply=HELP),))
    watch(page, scripted, decision("say", f"He fell {MARKUP}", reply=question))
    assert page.is_hidden("#urgent")
    happen(scripted, decision("say", "Yes", reply=HELP), decision("say", "Hurry", reply=HELP))
    happen(scripted, *next_visit(2), *(e for n in range(60) for e in unanswered(f"Question {n}")))
    expect(page).to_have_title("URGENT (1) · (50) Harbour Museum · Console")
    expect(page.locator(".alert").get_by_role("alert")).to_have_text(
        f"Urgent: He fell {MARKUP} … Yes"
    )
    expect(page.locator(".alert")).to_be_in_viewport()
    expect(page.locator(".alert .line", has_text="Hurry")).to_be_visible()
    assert (
        page.locator(".alert").bounding_box()["y"] < page.locator("#handovers").bounding_box()["y"]
    )
    assert accessibility_faults(page) == []
    page.locator(".alert").get_by_role("button", name="Dismiss").click()
    expect(page).to_have_title("(50) Harbour Museum · Console")


def test_an_alert_outlasts_its_words_and_its_session():
    live = Live()
    live.sessions["s1"] = Session("s1", 0, 600)
    for event in (decision("say", "Help!", reply=HELP), *unanswered("Why?")):
        live.follow(event, 0)
    del live.sessions["s1"]
    assert [alert["question"] for alert in live.view(1799)["alerts"]] == ["Help!"]
    later = live.view(1800)
    assert [(alert["question"], alert["lines"]) for alert in later["alerts"]] == [("", ())]
    assert later["handovers"] == []


def test_after_a_restart_an_old_handover_does_not_stand_for_a_new_one(page):
    with Scripted(museum()) as before:
        watch(page, before, *unanswered("The old one"))
        expect(page.locator(".handover")).to_contain_text("The old one")
        page.route("**/api/live", lambda route: route.abort())
        expect(page.locator("#problem")).to_contain_text("cannot be reached")
    with Scripted(museum(), before.port) as after:
        after.console.opened("s1")
        happen(after, *unanswered("The new one"))
        with page.expect_response(lambda response: response.request.method == "DELETE"):
            page.get_by_role("button", name="Dismiss").click()
        page.unroute("**/api/live")
        expect(page.locator(".handover h3")).to_have_text(["The new one"])


def test_nothing_meant_for_one_visitor_reaches_the_next(page, scripted):
    watch(page, scripted, *unanswered("Did you find my bag?"))
    session = page.locator(".session")
    session.get_by_role("button", name="Take over").click()
    expect(session).to_contain_text("you have taken over")
    page.get_by_role("button", name="Reply").click()
    page.keyboard.type("Your bag is ")
    happen(scripted, *next_visit(2))
    expect(session).to_contain_text("this reply will not be said")
    expect(session).not_to_contain_text("you have taken over")
    expect(page.get_by_role("button", name="Reply")).to_be_hidden()
    page.keyboard.type("at the desk.\n")
    expect(session).to_contain_text("Nothing was said or done, because the visitor has changed")
    page.keyboard.type("Welcome.\n")
    expect(session.locator(".problem")).to_be_empty()

    page.route("**/api/live", lambda route: route.abort())
    expect(page.locator("#problem")).to_contain_text("cannot be reached")
    happen(scripted, *next_visit(3))
    session.get_by_role("button", name="Take over").click()
    expect(session).to_contain_text("Nothing was said or done")
    assert scripted.commands == [("take_over", "", 1), ("say", "Welcome.", 2)]


def test_words_that_the_arbitrator_could_not_take_stay_in_the_box(page, scripted):
    watch(page, scripted, Status(session="s1", down=("arbitrator",)))
    page.type(".session input", "One moment.\n")
    expect(page.locator(".session")).to_contain_text("The arbitrator is restarting")
    expect(page.locator(".session input")).to_have_value("One moment.")
    assert scripted.commands == []


def test_conversations_open_at_their_newest_line(page, scripted):
    lines = tuple(Line(who="visitor", text=f"Line {number}") for number in range(20))
    said = [decision("refer", line.text) for line in lines]
    watch(page, scripted, *said, Handoff(session="s1", question="Why?", conversation=lines))
    page.get_by_text("The conversation").click()
    for place in (".session", ".handover"):
        expect(page.locator(f"{place} .line").last).to_be_in_viewport(ratio=1)
        expect(page.locator(f"{place} .line").first).not_to_be_in_viewport()


def test_a_double_click_does_not_undo_take_over_or_give_back(page, scripted):
    watch(page, scripted)
    box = page.get_by_role("button", name="Take over").bounding_box()
    tap = finger(page, box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    for then in ("Give back", "Take over"):
        tap(after_s=1)
        expect(page.get_by_role("button", name=then)).to_be_visible()
        assert tap(after_s=0.3) == then
    with page.expect_response("**/sessions/s1"):
        page.get_by_role("button", name="Stop").click()
    assert [command for command, *_ in scripted.commands] == ["take_over", "give_back", "stop"]


def test_broken_content_is_shown_and_nothing_is_green(page, scripted):
    watch(page, scripted)
    green = "rgb(29, 107, 60)"
    expect(page.locator("#agents li").first).to_have_css("color", green)
    scripted.content_fault = f"answers.csv, row 14: {MARKUP} has no answer."
    expect(page.locator("#content-fault")).to_contain_text(scripted.content_fault)
    expect(page.locator("#content-fault")).to_contain_text("last good content is still in use")
    expect(page.locator("#agents li").first).not_to_have_css("color", green)
    assert accessibility_faults(page) == []
    scripted.content_fault = ""
    expect(page.locator("#content-fault")).to_be_hidden()


def test_an_operator_takes_over_speaks_and_gives_back(page, engine):
    screen = page.context.new_page()
    screen.context.clear_permissions()
    screen.goto(f"{engine.url}/")
    screen.wait_for_selector("body[data-transport^=web]")
    screen.get_by_text("Where are the toilets?").click()
    expect(screen.locator("#caption")).to_contain_text("cloakroom")

    page.goto(f"{engine.url}/console#token={engine.console_token}")
    session = page.locator(".session", has_text="Where are the toilets?").last
    session.get_by_role("button", name="Take over").click()
    session.get_by_role("textbox").fill("I will come over.")
    session.get_by_role("button", name="Say").click()
    expect(screen.locator("#caption")).to_have_text("I will come over.")

    screen.get_by_text("When do you close?", exact=True).click()
    expect(session).to_contain_text("When do you close?")
    expect(screen.locator("#caption")).to_have_text("I will come over.")

    session.get_by_role("button", name="Give back").click()
    expect(session.get_by_role("button", name="Take over")).to_be_visible()
    screen.get_by_text("How much is a ticket?").click()
    expect(screen.locator("#caption")).to_contain_text("£12")
    expect(page.locator("#answers")).to_contain_text("toilets")


def test_staff_take_a_call_and_the_visitor_is_told(page, scripted):
    watch(page, scripted)
    expect(page.locator("#staff")).to_be_hidden()
    scripted.notifier.saw(decision("say", "Help!", reply=HELP, visit=1))
    expect(page.locator("#staff")).to_contain_text("Urgent")
    assert accessibility_faults(page) == []
    page.get_by_role("button", name="On my way").click()
    expect(page.locator("#staff")).to_be_hidden()
    assert scripted.cues == ["staff.coming"]

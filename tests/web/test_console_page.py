"""The console in Chromium."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from bus.events import Decision, Handoff, Line, Reply, Turn
from tests.web.browser import accessibility_faults
from tests.web.scripted import Scripted, museum

MARKUP = '=1+1 <img src=x onerror="document.title=1">'


@pytest.fixture
def scripted():
    with Scripted(museum(console={"keep_unanswered_days": 7})) as running:
        yield running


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


def test_an_operator_takes_over_speaks_and_gives_back(page, engine):
    screen = page.context.new_page()
    screen.context.clear_permissions()
    screen.goto(f"{engine.url}/?inspect")
    screen.wait_for_selector("body[data-transport^=web]")
    screen.get_by_text("Where are the toilets?").click()
    expect(screen.locator("#caption")).to_contain_text("cloakroom")

    page.goto(f"{engine.url}/console#token={engine.console_token}")
    session = page.locator(".session", has_text="Where are the toilets?").last
    session.get_by_role("button", name="Take over").click()
    session.get_by_role("textbox").fill("I will come over.")
    session.get_by_role("button", name="Say").click()
    expect(screen.locator("#caption")).to_have_text("I will come over.")
    expect(screen.locator("#events")).to_contain_text("operator_say → say")

    screen.get_by_text("When do you close?", exact=True).click()
    expect(session).to_contain_text("When do you close?")
    expect(screen.locator("#caption")).to_have_text("I will come over.")

    session.get_by_role("button", name="Give back").click()
    expect(session.get_by_role("button", name="Take over")).to_be_visible()
    screen.get_by_text("How much is a ticket?").click()
    expect(screen.locator("#caption")).to_contain_text("£12")
    expect(page.locator("#answers")).to_contain_text("toilets")

"""Teaching from the console, and what the console keeps to itself."""

import openpyxl
from playwright.sync_api import expect

from avatar.console.live import Live, Session
from avatar.kiosk.folder import open_kiosk
from bus.events import Handoff, Line, Outcome, Reply
from tests.live.engine import Engine, wait_until
from tests.web.browser import accessibility_faults
from tests.web.scripted import Scripted, museum
from tests.web.test_console_page import HELP, decision, happen, unanswered, watch

ROWS = [
    ("id", "questions", "answer"),
    ("hours", "When do you close?", "At six."),
    ("toilets", "Where are the toilets?", "On the left."),
]
SHEET = "".join(",".join(row) + "\n" for row in ROWS)


def test_staff_teach_an_answer_and_the_next_visitor_gets_it(page, tmp_path):
    (folder := tmp_path / "kiosk").mkdir()
    (folder / "answers.csv").write_text(SHEET)

    def visitor_asks(question, told):
        screen = page.context.new_page()
        screen.goto(f"{engine.url}/")
        screen.wait_for_selector("body[data-transport^=web]")
        screen.get_by_role("textbox").fill(question)
        screen.keyboard.press("Enter")
        expect(screen.locator("#caption")).to_contain_text(told)
        screen.close()

    def reloaded(change):
        def reloads():
            return engine.output.count('process=nlp event="reloaded the kiosk"')

        before = reloads()
        change()
        wait_until(lambda: reloads() > before, "nlp to reload", timeout_s=30)

    def teach(question, answer):
        visitor_asks(question, "staff")
        request = page.locator(".handover", has_text=question)
        request.get_by_role("button", name="Write a new answer").click()
        page.keyboard.type(answer)
        reloaded(page.get_by_role("button", name="Save").click)
        expect(request.get_by_text("Taught")).to_be_visible()
        visitor_asks(question, answer)

    def save_as_workbook():
        book = openpyxl.Workbook()
        for row in ROWS:
            book.active.append(row)
        book.save(tmp_path / "answers.xlsx")
        (folder / "answers.csv").unlink()
        (tmp_path / "answers.xlsx").rename(folder / "answers.xlsx")

    page.context.clear_permissions()
    with Engine(folder) as engine:
        page.goto(f"{engine.url}/console#token={engine.console_token}")
        teach("Can I bring my dog?", "Dogs are welcome.")
        reloaded(save_as_workbook)
        teach("Do you sell umbrellas?", "The shop has some.")


def test_a_confirmed_question_is_added_tried_and_undone(page, tmp_path):
    (file := tmp_path / "answers.csv").write_text(SHEET)
    asks = decision("say", "I need a wee", reply=Reply(text="Toilets?", asks=("toilets",)))
    nod = decision("say", reply=Reply(text="On the left.", answers=("toilets",)))
    with Scripted(open_kiosk(tmp_path)) as scripted:
        watch(page, scripted, asks, nod, *unanswered("Is my bag here?"))
        expect(page.locator(".session h3")).to_have_text("Screen 1")
        page.type(".session input", "I will look.\n")
        expect(page.get_by_text("Answered by staff")).to_be_visible()
        assert not page.title().startswith("(1)")

        page.get_by_role("button", name="Add to this answer").click()
        expect(page.locator("#lesson-text")).to_have_text("On the left.")
        assert accessibility_faults(page) == []
        page.get_by_role("button", name="Save").click()
        expect(page.locator("#changes")).to_contain_text("I need a wee")
        page.get_by_label("Try a question").fill("I need a wee")
        page.keyboard.press("Enter")
        expect(page.locator("#tried")).to_contain_text("On the left.", timeout=60_000)
        expect(page.locator("#tried")).to_contain_text("toilets · confidence")
        expect(page.locator("#tried li").first).to_be_visible()
        assert accessibility_faults(page) == []

        page.get_by_role("button", name="Undo the latest").click()
        expect(page.locator(".confirmed").get_by_text("Taught")).to_be_hidden()
        assert file.read_text() == SHEET


def private_dialogue():
    asks = Reply(text="When were you born, SECRET?", private=True, pending="check_in")
    sorry = Reply(text="Sorry, SECRET.", unanswered=("SECRET?",))
    history = (Line(who="visitor", text="SECRET"),)
    return (
        decision("say", "Hello", reply=Reply(text="Welcome.")),
        decision("think", "Check in SECRET", reply=Reply(deferred="1", private=True)),
        decision("say", reply=asks),
        decision("say", "SECRET?", reply=sorry),
        Handoff(session="s1", question="SECRET?", conversation=history),
        decision("think", "SECRET", reply=Reply(deferred="2")),
        decision("say", reply=Reply(text="Done, SECRET.", private=True, pending=""), utterance=5),
        decision("say_more", reply=Reply(text="Sit down, SECRET."), utterance=5),
        Outcome(session="s1", ending="handoff", unanswered=("SECRET?",)),
        *unanswered("Any dogs?")[:1],
        Handoff(session="s1", question="Any dogs?", conversation=history),
        decision("say", "Help!", reply=HELP),
    )


def test_private_words_are_neither_shown_nor_kept():
    live = Live()
    live.sessions["s1"] = Session("s1", 0, 600)
    for event in private_dialogue():
        live.follow(event, 0)
        assert "SECRET" not in f"{live.view(0)} {live.sessions}"
    texts = [line.text for line in live.sessions["s1"].lines]
    assert texts[:9] == ["Hello", "Welcome.", *["(private)"] * 6, "Any dogs?"]
    assert [call["question"] for call in live.view(0)["handovers"]] == ["Any dogs?", "(private)"]


def test_a_private_question_is_counted_without_its_words(page):
    with Scripted(museum(console={"keep_unanswered_days": 7})) as scripted:
        scripted.console.opened("s1")
        happen(scripted, *private_dialogue())
        page.goto(f"{scripted.url}/console#token={scripted.token}")
        expect(page.locator("#missed")).to_have_text("1")
        expect(page.locator(".handover")).to_have_count(2)
        assert "SECRET" not in page.content()
        assert page.get_by_role("button", name="Write a new answer").count() == 1

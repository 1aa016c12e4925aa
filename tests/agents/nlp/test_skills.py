import pytest

from avatar.errors import InputError
from bus.events import Progress

SHEET = "id,questions,answer\nhours,When do you close?,At six.\n"
SKILL = '''
import threading
from avatar.api import skill

@skill(examples=["What is the weather like?"])
def weather() -> str:
    """Tells the weather."""
    {}
'''


@pytest.mark.parametrize(
    ("question", "said"),
    [
        ("How much for two adults and a child?", "that is £29"),
        ("What would it cost for twenty one students and 2 kids?", "that is £178"),
        ("How much for two adults, no wait, three adults?", "that is £36"),
        ("How much for one child, actually make that two children?", "that is £10"),
        ("How much for a dozen children?", "that is £60"),
        ("How much for a couple of adults?", "that is £24"),
        ("How much for me, my wife and our two kids?", "that is £34"),
        ("How much for two adults and a 3 year old child?", "that is £24"),
        ("How much for two adults and a seven-year-old?", "that is £29"),
        ("How much for two people and two children?", "that is £34"),
        ("Four of us, two adults and two children, how much?", "that is £34"),
        ("How much for two hundred students?", "that is £1,600"),
    ],
)
def test_the_museums_skills_need_no_language_model(desk, question, said):
    assert said in desk.ask(question).text
    stages = [event.stage for event in desk.of(Progress)]
    assert stages == ["thinking", "routing", "tool_call", "text", "done"]


@pytest.mark.parametrize(
    ("question", "said"),
    [
        ("Are you open on Friday at 8 pm?", "Yes. On Fridays"),
        ("Are you open tomorrow at seven in the evening?", "No. On Wednesdays"),
        ("Are you open right now?", "Yes. On Tuesdays"),
        ("Where do you keep the mammoth?", "Ice Age Room"),
    ],
)
def test_hours_and_exhibits_need_no_skill(desk, question, said):
    assert said in desk.ask(question).text
    assert not desk.of(Progress)


def test_a_count_in_doubt_is_asked_about_and_the_skill_is_not_called(desk):
    assert desk.ask("How much for two or three adults?").text == "How many exactly?"
    assert "tool_call" not in [event.stage for event in desk.of(Progress)]


@pytest.mark.parametrize("body", ["1 / 0", "raise SystemExit", "threading.Event().wait(20)"])
def test_a_skill_that_raises_or_hangs_costs_only_its_answer(make_desk, body):
    desk = make_desk(SHEET, "[nlp]\nskill_deadline_s = 0.1", SKILL.format(body))
    reply = desk.ask("What is the weather like and when do you close?")
    assert reply.text.startswith("At six. I can't answer the rest.")


def test_a_broken_skill_file_names_its_line(make_desk):
    with pytest.raises(InputError, match=r"skills.py, line 2: ZeroDivisionError"):
        make_desk(SHEET, skills="\n1 / 0")

"""Answering, asking back and admitting it."""

import csv
from pathlib import Path

import pytest

from avatar.commands.ask import answer
from bus.events import Gesture, Handoff, Selection, Transcript
from tests.agents.nlp.desk import Desk, load_agents

with Path(__file__).with_name("museum.tsv").open(encoding="utf-8") as file:
    CASES = list(csv.DictReader(file, delimiter="\t"))  # Model-labelled.
GATES = "id,questions,answer,title\n" + "".join(
    f"{way},Where is the {way} car park?|How do I reach the {way} car park?,Go {way}.,{way} side\n"
    for way in ("north", "south", "east")
)


def holds(case, reply):
    """A question back is no failure."""
    found = reply.answers[0] if len(reply.answers) == 1 else reply.level or "handoff"
    found = "none" if found == "handoff" else found
    wanted = case["wanted"].split("|")
    return bool(reply.asks) or any(
        each[1:] in reply.text if each[0] == "~" else each == found for each in wanted
    )


def test_hard_questions_to_the_museum(museum):
    replies = [(case, answer(museum, case["question"])[0]) for case in CASES]
    failed = [(case["question"], reply.text) for case, reply in replies if not holds(case, reply)]
    assert len(failed) <= len(CASES) // 10, failed
    assert sum(bool(reply.asks) for _, reply in replies) <= len(CASES) // 5


@pytest.mark.parametrize(
    ("question", "answers"),
    [
        ("wher are the toilts", ("toilets",)),
        ("I don't want a tour, where is the cafe?", ("cafe",)),
        ("Not the dinosaurs, the whale", ("whale",)),
        ("Where is the cafe, no sorry, the shop?", ("shop",)),
        ("Where is the Discovery Room?", ("families",)),
        ("I don't know where the toilets are", ("toilets",)),
        ("I don't need a doctor", ()),
        ("I'm not hungry", ()),
        ("How much is a train ticket?", ()),
    ],
)
def test_meaning_and_not_resemblance(desk, question, answers):
    assert desk.ask(question).answers == answers


@pytest.mark.parametrize("question", ["Is there a hotel nearby?", "Where is the prayer room?"])
def test_nothing_is_offered_that_does_not_fit(desk, question):
    reply = desk.ask(question)
    assert (reply.level, reply.asks) == ("handoff", ())


@pytest.mark.parametrize("sign", ["Yes please", Selection(choice="yes"), Gesture(gesture="nod")])
def test_badly_heard_words_are_asked_about_and_a_word_touch_or_nod_settles_it(desk, sign):
    desk.wait(2000)
    heard = Transcript(text="Where are the toilets?", confidence=0.45, start_ms=500, end_ms=2000)
    desk.driver.publish(heard, "voice")
    desk.wait(6000)
    (question,) = desk.said()
    assert (question.text, question.asks) == ("Do you mean: Toilets?", ("toilets",))
    desk.ask(sign) if isinstance(sign, str) else desk.driver.publish(sign)
    desk.wait(3000)
    assert desk.said()[-1].answers == ("toilets",)


@pytest.mark.parametrize("words", ["No. 2", "the south side", "two"])
def test_up_to_three_choices(make_desk, words):
    desk = make_desk(GATES)
    question = desk.ask("Where is the car park?")
    assert (sorted(question.asks), question.answers) == (["east", "north", "south"], ())
    wanted = "south" if "south" in words else question.asks[1]
    assert desk.ask(words).answers == (wanted,)


def test_none_of_the_choices_hands_the_question_over(make_desk):
    desk = make_desk(GATES)
    desk.ask("Where is the car park?")
    assert desk.ask("Neither").level == "handoff"
    assert [each.question for each in desk.of(Handoff)] == ["Where is the car park?"]


def test_a_matrix_without_questions_back_admits_it_instead(tmp_path):
    (tmp_path / "answers.csv").write_text(GATES)
    (tmp_path / "matrix.toml").write_text("[rules.confirm_unsure]\nenabled = false\n")
    reply = Desk(load_agents(tmp_path, tmp_path)).ask("Where is the car park?")
    assert (reply.level, reply.unanswered) == ("handoff", ("Where is the car park?",))


def test_a_row_does_not_take_what_its_not_column_holds(make_desk):
    sheet = "id,questions,answer,not\nhours,What time do you open?|What time do you close?,Ten.,{}"
    assert make_desk(sheet.format("")).ask("What time is it now?").level != "handoff"
    desk = make_desk(sheet.format("What time is it?"))
    assert desk.ask("What time is it now?").level == "handoff"
    assert desk.ask("At what time do you open?").answers == ("hours",)


def test_a_doctor_who_is_not_in_the_sheet_gets_no_other_s_room(make_desk):
    names = ("Adams", "Brown", "Chen")
    rows = "".join(f"Where is Dr {name}?,Room {at}.\n" for at, name in enumerate(names))
    desk = make_desk(f"Question,Answer\n{rows}")
    assert desk.ask("Where can I find Dr Chen?").text == "Room 2."
    assert desk.ask("Where is Dr Clarke?").answers == ()


def test_a_price_is_not_answered_with_a_place(make_desk):
    desk = make_desk("Question,Answer\nWhere can I park?,The car park is behind the main building.")
    assert desk.ask("How much is it to park?").answers == ()
    assert desk.ask("Where do I park my car?").answers != ()


def test_a_question_back_about_one_part_comes_after_the_other_s_answer(make_desk, tmp_path):
    (tmp_path / "tables").mkdir()
    (tmp_path / "tables/staff.csv").write_text("Name,Room\nDr A Sample,1\nDr B Sample,2\n")
    desk = make_desk("Question,Answer\nWhere is the pharmacy?,Upstairs.")
    assert desk.ask("Where is Dr Sample and where is the pharmacy?").text.startswith("Upstairs.")
    assert "room 2" in desk.ask("Number two").text

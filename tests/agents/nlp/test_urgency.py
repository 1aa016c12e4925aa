"""A cry for help is found first, and nothing else is taken for one."""

import pytest

from avatar.kiosk.folder import CONFIGS
from bus.events import Proposal, TypedText


@pytest.mark.parametrize(
    ("words", "row"),
    [
        ("Help, my husband has collapsed!", "emergency"),
        ("There is a fire in the gallery", "fire"),
        ("I can't find my son", "emergency"),
        ("Where is the cafe and my child is hurt", "emergency"),
        ("He isn't breathing", "emergency"),
        ("Stop, I need a doctor", "emergency"),
    ],
)
def test_it_is_answered_or_confirmed(desk, words, row):
    reply = desk.ask(words)
    if reply.asks:
        reply = desk.ask("Yes")
    assert (reply.answers, reply.urgent) == ((row,), True)


@pytest.mark.parametrize(
    "words",
    [
        "This is not an emergency",
        "I don't need a doctor",
        "Nobody is hurt",
        "There is no fire",
        "Can I smoke?",
        "Where is the fire exit?",
        "Can you help me?",
        "I lost my phone",
    ],
)
def test_other_words_do_not_select_it(desk, words):
    reply = desk.ask(words)
    assert {"emergency", "fire"}.isdisjoint((*reply.answers, *reply.asks))


def test_a_no_to_the_confirmation_gets_the_ordinary_answer(desk):
    assert desk.ask("Where is the emergency exit?").asks == ("emergency",)
    assert desk.ask("No").answers == ("exit",)


@pytest.mark.parametrize("mark", ["yes", "TRUE", "x", "1"])
def test_a_row_with_one_example_is_enough(make_desk, mark):
    desk = make_desk(
        "id,questions,answer,urgent\nhours,When do you close?,Six.,\n"
        f"aid,I need first aid,Go.,{mark}"
    )
    reply = desk.ask("Help, my husband has collapsed!")
    assert "aid" in (*reply.answers, *reply.asks)
    assert desk.ask("I need first aid").urgent


@pytest.mark.parametrize("words", ["no", "Stop"])
def test_a_bare_no_or_stop_is_no_cry_for_help(make_desk, words):
    desk = make_desk((CONFIGS / "reception/answers.csv").read_text())
    desk.driver.publish(TypedText(text=words))
    desk.wait(5000)
    assert [each.label for each in desk.of(Proposal)] == [words.lower()]
    assert not any(each.asks or each.urgent for each in desk.said())


@pytest.mark.parametrize(
    "words",
    ["The more proposals, the more credit.", "No, the third of May.", "Now, the third of May."],
)
def test_words_that_are_like_no_row_raise_no_question_of_urgency(make_desk, words):
    desk = make_desk((CONFIGS / "reception/answers.csv").read_text())
    assert desk.ask(words).level == "handoff"

"""Spoken words that the recogniser got a little wrong."""

import pytest

from bus.events import Alternative, Transcript
from scripts.evaluations.eval_orders import KIOSK
from tests.agents.nlp.desk import Desk, load_agents


@pytest.fixture(scope="module")
def coffee_bar():
    return load_agents(KIOSK)


def reply_to(agents, text, confidence=0.93, rivals=()):
    desk = Desk(agents)
    others = tuple(Alternative(text=words, confidence=chance) for words, chance in rivals)
    heard = Transcript(text=text, confidence=confidence, alternatives=others, end_ms=1)
    desk.driver.publish(heard, "voice")
    desk.wait(5000)
    return desk.said()[0]


@pytest.mark.parametrize(
    ("heard", "ordered"),
    [
        ("A large latte with some skin milk.", "latte, large, some skim milk"),
        ("Can I have a dark rose cappuccino?", "cappuccino, dark roast"),
        ("Through a triple shot, Americano with sugar.", "americano, triple shot, sugar"),
        ("Small latte, little bit of sweetener.", "latte, small, a little bit of sweetener"),
        ("A latte with a little bit of a sweetener.", "latte, a little bit of sweetener"),
        ("A 12 oz mocha, please.", "mocha, twelve ounce"),
    ],
)
def test_a_value_is_known_by_its_sound(coffee_bar, heard, ordered):
    assert reply_to(coffee_bar, heard).text == f"Ordered: {ordered}."


@pytest.mark.parametrize(
    "heard",
    [
        "Give me a medium roast coffee with me.",
        "Give me a dark roast coffee with sugar and a good amount.",
        "Get me a twelve ounce shot latte.",
        "Get me a ten ounce latte.",
        "Can I get a large latte with oat milk?",
        "How many calories are in a large latte?",
    ],
)
def test_a_skill_is_not_called_with_a_value_that_may_be_wrong_or_lost(coffee_bar, heard):
    assert not reply_to(coffee_bar, heard).text.startswith("Ordered")


def test_it_asks_only_if_a_likely_rival_means_something_else(coffee_bar):
    heard = "Can I get a latte with cream?"
    assert reply_to(coffee_bar, heard, rivals=[("Can I get a mocha with cream?", 0.4)]).asks
    assert not reply_to(coffee_bar, heard, rivals=[("Can I get a mocha with cream?", 0.06)]).asks
    assert not reply_to(coffee_bar, heard, rivals=[("Can I have a latte with cream?", 0.4)]).asks


@pytest.mark.parametrize(
    ("heard", "meant"), [("Where are the toys?", "toilets"), ("Where is the leaves?", "lifts")]
)
def test_a_word_that_sounds_like_one_of_the_sheet_is_asked_about(museum, heard, meant):
    reply = reply_to(museum, heard)
    assert meant in (*reply.asks, *reply.answers)


@pytest.mark.parametrize(
    ("rival", "chance", "is_raised"),
    [
        ("Is smoking allowed in the courtyard?", 0.3, False),
        ("Is smoking allowed in the courtyard?", 0.06, True),
        ("There is smoke in the courtyard.", 0.4, True),
        ("It's joking a lot in the court jar.", 0.4, True),
    ],
)
def test_an_alarm_is_confirmed_if_it_may_have_been_a_question(museum, rival, chance, is_raised):
    reply = reply_to(museum, "It's smoking a lot in the courtyard.", rivals=[(rival, chance)])
    assert (reply.answers == ("fire",)) == is_raised
    assert is_raised or "emergency" in reply.text


def test_the_same_sound_is_answered_when_spoken_but_not_when_typed(museum):
    assert reply_to(museum, "What is the prize of admission?").answers == ("tickets",)
    assert not Desk(museum).ask("What is the prize of admission?").answers

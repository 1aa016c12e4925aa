"""Who is speaking, from pictures and sound, through every agent."""

import pytest

from tests.scenes import (
    LEFT,
    RIGHT,
    Person,
    Poster,
    Scene,
    changing_light,
    from_across,
    load_agents,
    mask,
    said,
)

QUESTION = "How much is a ticket?"


@pytest.fixture(scope="module")
def agents(runtime):
    return load_agents(runtime)


def test_a_question_gets_an_answer_only_when_the_visitors_lips_move(agents, data):
    visitor = Person(data, "bbaf2n")
    scene = Scene(agents, data, visitor).skip_greeting()
    scene.overhears(from_across(data, "studio", said(QUESTION)))
    assert [decision.rule for decision in scene.turns()] == ["ignore_other_voice"]
    scene.speaks(visitor, said(QUESTION), late_ms=200)
    assert scene.answers() == ["tickets"]


def test_a_visitor_in_a_mask_is_answered(agents, data):
    visitor = Person(data, "brbk7n", look=mask)
    scene = Scene(agents, data, visitor).skip_greeting()
    scene.speaks(visitor, said(QUESTION))
    assert scene.answers() == ["tickets"]


def test_the_companion_who_asks_is_answered_and_looked_at(agents, data):
    scene = Scene(agents, data, Person(data, "brbk7n", LEFT)).skip_greeting()
    scene.people.append(companion := Person(data, "swiz3n", RIGHT))
    scene.wait(1500)
    scene.speaks(companion, said(QUESTION))
    scene.wait(300)
    assert scene.answers() == ["tickets"]
    assert scene.credits(companion) and scene.looks_at(companion)


def test_a_poster_is_not_greeted_and_the_visitor_beside_it_is(agents, data):
    scene = Scene(agents, data, Poster(data, "bbaf2n", LEFT), light=changing_light)
    scene.wait(5000)
    assert not scene.greetings()
    scene.people.append(visitor := Person(data, "id2_vcd_swwp2s", RIGHT))
    scene.wait_for(scene.greetings, 5000)
    scene.wait(500)
    assert len(scene.greetings()) == 1 and scene.looks_at(visitor)

"""What was on offer outlives the arbitrator, through the gateway's account of it."""

from functools import reduce

import pytest

from avatar.gateway import unfinished
from bus.events import Card, Option, Reply, Selection, StartOver, Status
from tests.arbitrator.scene import CAFE, HOURS, Scene

CARDS = (Card(id="yes"), Card(id="no"))
OPTIONS = (Option(id="yes", label="Yes", reply=CAFE), Option(id="no", label="No", reply=HOURS))
ASKING = Reply(text="Go ahead?", options=OPTIONS, question="yes_no", pending="call")
SHOWING = Reply(text="Here they are.", cards=CARDS, options=OPTIONS)


def left_by(scene):
    decisions = scene.of("say", "say_more", "think", "show", "end_visit")
    return reduce(lambda left, each: unfinished.after(each, left), decisions, unfinished.NOTHING)


@pytest.mark.parametrize("reply", [ASKING, SHOWING])
def test_a_successor_offers_the_same_and_reminds_nlp(reply):
    dead = Scene().type(reply).wait(3000)
    status = Status(last_utterance=1, last_visit=1, in_visit=True, unfinished=left_by(dead))
    scene = Scene(status=status).wait(500)
    before, after = dead.of("show")[-1], scene.of("show")[-1]
    assert (after.cards, after.choices) == (before.cards, before.choices)
    assert scene.values("remind") == [reply.pending or ""]
    scene.send(Selection(choice="yes"))
    scene.wait(10)
    assert scene.said() == [CAFE.text]


def test_a_question_that_was_answered_or_whose_visit_is_over_is_not_offered_again():
    answered, over = (Scene().type(ASKING).wait(3000) for _ in range(2))
    answered.send(Selection(choice="yes"))
    answered.wait(10)
    over.send(StartOver())
    over.wait(10)
    assert not left_by(answered).options
    assert left_by(over) == unfinished.NOTHING

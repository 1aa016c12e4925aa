"""Who spoke, and whether it was to the kiosk."""

import pytest

from bus.events import Lips, Reply, Talker, Touch
from tests.arbitrator.scene import HOURS, OFFER, Scene

KNOWN = Reply(text="By the stairs.", answers=("toilets",), level="intent")
UNKNOWN = Reply(text="I don't know.", level="handoff")


def face(lips, number=1, attention=0.9, x=0.0):
    fields = {"attention": attention, "x": x, "y": 0, "distance_m": 1, "engaged": number == 1}
    return Talker(id=number, lips=lips, **fields)


def show(scene, *faces, for_ms, after_ms=0):
    for at_ms in range(after_ms, after_ms + for_ms, 200):
        times = {"start_ms": scene.now_ms + at_ms, "end_ms": scene.now_ms + at_ms + 200}
        scene.send(Lips(faces=faces, **times), at_ms + 220)
    return scene


@pytest.fixture
def visitor():
    return Scene().arrive().wait(10_000)


@pytest.mark.parametrize(("lips", "said"), [("moving", 1), ("unknown", 1), ("resting", 0)])
def test_a_voice_over_resting_lips_gets_no_reply_and_no_caption(visitor, lips, said):
    show(visitor, face(lips), for_ms=2000).speak(KNOWN).wait(1000)
    assert len(visitor.said()) == len(visitor.of("caption")) == said
    assert visitor.turns()[0].turn.speaker.lips == lips


def test_a_reply_comes_no_later_for_the_lips(visitor):
    blind = Scene().arrive().wait(10_000).speak(KNOWN).wait(1000)
    show(visitor, face("moving"), for_ms=2000).speak(KNOWN).wait(1000)
    assert visitor.of("say")[0].end_ms == blind.of("say")[0].end_ms


def test_a_companion_whose_mouth_is_hidden_may_be_the_one_who_spoke(visitor):
    show(visitor, face("resting"), face("unknown", 2), for_ms=2000).speak(KNOWN).wait(1000)
    assert visitor.said() == [KNOWN.text]


def test_another_voice_neither_pauses_nor_ends_an_answer(visitor):
    show(visitor, face("moving"), for_ms=1000)
    show(visitor, face("resting"), for_ms=6000, after_ms=1000).speak(HOURS).wait(1000)
    visitor.speak(KNOWN).wait(3000)
    assert visitor.speech_actions() == ["say"]


def test_the_answer_pauses_once_the_visitor_s_lips_move(visitor):
    show(visitor, face("moving"), for_ms=1000).speak(HOURS)
    show(visitor, face("resting"), for_ms=1200)
    show(visitor, face("moving"), for_ms=1600, after_ms=1200).wait(1000).speak(KNOWN).wait(1000)
    assert visitor.speech_actions() == ["say", "pause", "stop", "say"]


@pytest.mark.parametrize(
    ("reply", "certainty", "said"), [(UNKNOWN, 1.0, 0), (KNOWN, 0.75, 0), (KNOWN, 0.95, 1)]
)
def test_talk_to_a_companion_passes_unless_it_is_clearly_for_us(visitor, reply, certainty, said):
    show(visitor, face("moving", attention=0.1), for_ms=2000)
    assert len(visitor.speak(reply, certainty=certainty).wait(1000).said()) == said


def test_whoever_asks_in_a_group_is_answered_and_looked_at(visitor):
    show(visitor, face("resting"), face("moving", 2, x=0.6), for_ms=2000).speak(KNOWN).wait(1000)
    assert visitor.turns()[0].turn.speaker.face == 2
    assert (visitor.said(), visitor.of("look")[-1].x) == ([KNOWN.text], 0.6)


def test_a_cry_and_an_answer_to_our_question_get_the_benefit_of_the_doubt(visitor):
    show(visitor, face("moving"), for_ms=1000)
    show(visitor, face("resting"), for_ms=12_000, after_ms=1000).speak(OFFER).wait(4000)
    visitor.word("yes").wait(4500).speak(Reply(text="Help is coming.", urgent=True)).wait(1000)
    assert visitor.said() == [OFFER.text, "Here it is.", "Help is coming."]


def test_someone_ignored_twice_gets_a_hint_and_is_heard_after_a_touch(visitor):
    show(visitor, face("resting"), for_ms=12_000).speak(KNOWN).wait(2000)
    assert visitor.of("show") == []
    visitor.speak(KNOWN).wait(2000)
    assert visitor.of("show")[0].cards[0].text == "<not_for_me>"
    visitor.send(Touch())
    assert visitor.wait(500).speak(KNOWN).wait(1000).said() == [KNOWN.text]


def test_a_bystander_does_not_end_the_answer_to_a_typed_question(visitor):
    visitor.send(Touch())
    show(visitor, face("resting"), for_ms=6000).wait(600).type(HOURS).speak(KNOWN).wait(3000)
    assert visitor.speech_actions() == ["say"]


@pytest.mark.parametrize(("before", "said"), [(1.0, 0), (0.65, 1)])
def test_a_turn_of_the_head_is_judged_against_the_visitor_s_usual_gaze(visitor, before, said):
    show(visitor, face("resting", attention=before), for_ms=3000).wait(3000)
    show(visitor, face("moving", attention=0.65), for_ms=2000).speak(UNKNOWN).wait(1000)
    assert len(visitor.said()) == said

"""Turns, interruptions and visits, by the default matrix."""

import itertools

import pytest

from bus.events import (
    Answer,
    Cue,
    OperatorCommand,
    Proposal,
    Reply,
    Status,
    Talk,
    Transcript,
    VoiceActivity,
)
from tests.arbitrator.scene import CAFE, HOURS, SKILL, UTTERANCE_MS, Scene

SORRY = Reply(text="I don't know.", level="handoff")


def test_a_complete_request_is_answered_as_soon_as_its_words_are_known(scene):
    assert scene.speak(decode_ms=150).wait(260).said() == [HOURS.text]


def test_an_unfinished_request_gets_time_and_is_answered_whole(scene):
    scene.speak(SORRY, completeness=0.1).wait(1200).speak(CAFE).wait(5000)
    assert scene.said() == [CAFE.text]


def test_going_on_as_the_avatar_starts_makes_it_yield(scene):
    scene.speak(HOURS).wait(500).speak(CAFE, continues=True).wait(1000)
    assert scene.speech_actions() == ["say", "pause", "stop", "say"]
    assert scene.said()[-1] == CAFE.text


@pytest.mark.parametrize(
    "noise",
    [
        lambda scene: scene.sound(),
        lambda scene: scene.word("backchannel"),
        lambda scene: scene.word("yes"),
        lambda scene: scene.speak(SORRY, for_ms=500),
        lambda scene: scene.speak(CAFE, confidence=0.2),
    ],
    ids=["cough", "mm-hm", "yeah", "a misheard hum", "babble"],
)
def test_a_sound_that_asks_nothing_neither_ends_the_answer_nor_is_answered_later(scene, noise):
    noise(scene.type().wait(800)).wait(20_000)
    assert scene.speech_actions() == ["say", "pause", "resume"]


def test_a_longer_question_that_has_no_answer_still_interrupts(scene):
    assert scene.type().wait(800).speak(SORRY, for_ms=1500).wait(1000).said()[-1] == SORRY.text


@pytest.mark.parametrize("after_ms", [0, 5, 15, 1000, *range(UTTERANCE_MS - 100, 3100, 20)])
def test_an_interruption_at_any_moment_ends_in_a_working_state(scene, after_ms):
    scene.type().wait(after_ms).sound().wait(10_000)
    assert scene.values("state")[-1] == "idle"
    assert scene.forget().speak(CAFE).wait(1000).said() == [CAFE.text]


@pytest.mark.parametrize("order", list(itertools.permutations(range(4))))
def test_one_reply_in_any_order_of_arrival(scene, order):
    times = {"start_ms": 100, "end_ms": 900}
    reports = [
        VoiceActivity(stretch=1, speaking=True, start_ms=100, end_ms=164),
        VoiceActivity(stretch=1, speaking=False, **times),
        Transcript(stretch=1, text="words", **times),
        Proposal(text="words", reply=HOURS, **times),
    ]
    for index in order:
        scene.send(reports[index])
        scene.wait(700)
    assert scene.wait(30_000).said() == [HOURS.text]


def test_a_voice_that_never_ends_is_closed_by_a_timer(scene):
    scene.type().send(VoiceActivity(stretch=1, speaking=True), 500)
    assert scene.wait(30_000).speech_actions() == ["say", "pause", "resume"]


def test_speech_past_the_limit_is_answered_not_lost():
    scene = Scene(longest_turn_ms=5000)
    for _ in range(6):
        scene.speak(completeness=0.1).wait(100)
    assert scene.said()[:1] == [HOURS.text]


def test_half_duplex_listens_again_after_speaking():
    scene = Scene(half_duplex=True).type().wait(500).speak(CAFE).wait(UTTERANCE_MS)
    assert scene.speech_actions() == ["say"]
    assert scene.speak(CAFE).wait(1000).said() == [HOURS.text, CAFE.text]


def test_push_to_talk_counts_only_speech_under_the_button():
    scene = Scene(push_to_talk=True).speak(CAFE).wait(2000)
    scene.send(Talk(down=True))
    assert scene.speak(HOURS).wait(2000).said() == []
    scene.send(Talk(down=False))
    assert scene.wait(10).said() == [HOURS.text]


def test_without_nlp_it_apologises():
    assert Scene(status=Status(down=("nlp",))).speak(None).wait(2000).said() == ["<unavailable>"]


def test_a_deferred_reply_waits_for_the_commit_and_has_a_deadline(scene):
    assert scene.speak(SKILL, completeness=0.1).wait(1000).of("think") == []
    scene.wait(1000).send(Answer(utterance=1, reply=CAFE))
    scene.wait(5000).type(SKILL).wait(20_000)
    assert scene.said() == [CAFE.text, "<fallback>"]


def test_a_loop_ends_in_one_fallback(scene):
    for _ in range(5):
        scene.send(Cue(name="echo.echo", hops=6))
        scene.wait(500)
    assert [(d.rule, d.reply.text) for d in scene.of("say")] == [("too_many_hops", "<fallback>")]


def test_a_visitor_is_greeted_once_and_the_next_one_again(seen):
    seen.type().presence(False).wait(100)
    assert seen.speech_actions() == ["say", "stop"]
    assert len(seen.of("end_visit")) == 1
    assert seen.forget().presence(True).presence(True).wait(9000).said() == ["<greeting>"]


def test_a_face_that_is_hidden_during_a_question_gets_its_answer(seen):
    seen.send(VoiceActivity(stretch=1, speaking=True))
    seen.wait(0).presence(False).speak().wait(UTTERANCE_MS + 1000)
    assert (seen.said(), seen.of("stop", "end_visit")) == ([HOURS.text], [])


def test_the_operator_outranks_everything(seen):
    seen.send(OperatorCommand(command="take_over"))
    seen.wait(10).type().gesture("wave").wait(2000)
    seen.send(OperatorCommand(command="say", text="I am coming."))
    seen.wait(10).gesture("open_palm").wait(5000).send(OperatorCommand(command="give_back"))
    assert seen.wait(10).type(CAFE).said() == ["I am coming.", CAFE.text]
    assert seen.of("stop") == []


def test_a_restarted_arbitrator_stops_speech_and_does_not_greet_again():
    scene = Scene(status=Status(camera=True, last_utterance=4, last_visit=1, in_visit=True))
    assert scene.presence(True).wait(5000).speech_actions() == ["stop"]
    assert scene.type().of("say")[0].utterance == 5


def test_words_that_its_predecessor_had_do_not_hold_up_a_restarted_arbitrator():
    scene = Scene(status=Status(last_visit=1, last_utterance=1, in_visit=True))
    scene.send(Transcript(text="When do you close?", start_ms=100, end_ms=600), after_ms=500)
    assert scene.wait(1000).type(CAFE).wait(20_000).said() == [CAFE.text]
    assert scene.of("pause") == []

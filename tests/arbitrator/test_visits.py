"""Whose visit it is, what the next person inherits, and who is never ignored."""

import pytest
from msgspec.structs import replace

from avatar.kiosk.folder import CONFIGS
from avatar.kiosk.matrix import read_matrix
from bus.events import (
    Cue,
    OperatorCommand,
    Option,
    Presence,
    Proposal,
    Reply,
    Selection,
    StartOver,
    Status,
    Touch,
    VoiceActivity,
)
from tests.arbitrator.scene import CAFE, HOURS, OFFER, UTTERANCE_MS, Scene

HELP = Reply(text="Help is at the desk.", answers=("help",), urgent=True)
SURE = Reply(
    text="Is it urgent?", question="yes_no", options=(Option(id="yes", label="Yes", reply=HELP),)
)


def hide_face(scene):
    lost_ms = scene.now_ms
    scene.wait(1100).send(Presence(people=1, engaged=True, hidden=True, since_ms=lost_ms))
    return scene.wait(0)


def show_face(scene):
    since_ms = scene.now_ms
    scene.wait(500).send(Presence(people=1, engaged=True, since_ms=since_ms))
    return scene.wait(0)


@pytest.fixture
def empty():
    """The camera has seen nobody for a while."""
    return Scene(status=Status(camera=True)).presence(False).wait(11_000)


def test_a_face_two_seconds_after_another_is_a_new_visit(seen):
    show_face(hide_face(seen.type()).wait(900))
    assert [d.action for d in seen.of("stop", "end_visit", "begin_visit")] == [
        "stop",
        "end_visit",
        "begin_visit",
    ]
    assert seen.said() == [HOURS.text, "<greeting>"]


def test_someone_who_steps_up_within_the_linger_is_a_new_visit(seen):
    seen.send(VoiceActivity(stretch=1, speaking=True))
    seen.wait(0).presence(False).speak().wait(UTTERANCE_MS + 1000).presence(True)
    assert (seen.said(), len(seen.of("end_visit"))) == ([HOURS.text, "<greeting>"], 1)


def test_a_reply_that_draws_on_the_last_visit_is_never_given(seen):
    hide_face(seen.hear_out(HOURS)).wait(1000).type(HOURS, visit=1)
    assert (seen.said(), len(seen.of("end_visit"))) == ([], 1)
    typed = next(
        event for event, _ in reversed(seen.inputs) if event and event.type == "input.text"
    )
    seen.send(Proposal(text=typed.text, reply=CAFE, typed=True).because(typed))
    assert seen.wait(10).said() == [CAFE.text]


def test_an_open_turn_is_read_again_when_the_face_changes(seen):
    hide_face(seen).wait(100).speak(HOURS, for_ms=200, completeness=0, visit=1).wait(400)
    seen.send(Presence(people=1, engaged=True, since_ms=seen.now_ms + 2000))
    assert HOURS.text not in seen.wait(15_000).said()


@pytest.mark.parametrize(("late_ms", "ends"), [(600, 0), (2000, 1)])
def test_vision_that_is_running_late_vouches_for_nobody(late_ms, ends):
    scene = show_face(Scene(status=Status(camera=True))).wait(late_ms)
    assert len(scene.type(visit=1).of("end_visit")) == ends


def test_whoever_walks_up_talking_keeps_their_visit():
    scene = Scene(status=Status(camera=True)).presence(False).speak().wait(500)
    assert show_face(scene).wait(9000).of("stop", "end_visit") == []


def test_a_face_during_the_answer_to_someone_unseen_lets_it_finish_then_forgets():
    scene = Scene(status=Status(camera=True)).presence(False).type().wait(2000)
    assert show_face(scene).of("stop", "end_visit") == []
    assert len(scene.wait(1000).of("end_visit")) == 1


def test_a_page_in_place_of_the_face_vouches_for_the_visitor():
    scene = Scene(read_matrix(CONFIGS / "rental/matrix.toml")).arrive()
    hide_face(scene)
    for _ in range(10):
        scene.send(Cue(name="reader.page"))
        scene.wait(600)
    assert show_face(scene.type(visit=1)).of("end_visit") == []


@pytest.mark.parametrize(("since_ms", "ends"), [(500, 0), (950, 1)])
def test_after_a_restart_only_the_face_from_before_goes_on(since_ms, ends):
    scene = Scene(status=Status(camera=True, last_visit=1, in_visit=True, decided_ms=900))
    scene.send(Presence(people=1, engaged=True, since_ms=since_ms))
    assert (len(scene.wait(5000).of("end_visit")), scene.said()) == (ends, [])


def test_when_vision_restarts_with_the_arbitrator_it_gets_time_to_find_the_visitor():
    scene = Scene(status=Status(camera=True, last_visit=1, in_visit=True))
    assert scene.presence(False).wait(500).of("end_visit") == []
    assert scene.presence(True).wait(5000).said() == []


def test_starting_over_drops_the_open_turn_and_ends_the_visit(seen):
    seen.speak(completeness=0).wait(400).send(StartOver())
    assert (seen.wait(20_000).said(), len(seen.of("end_visit"))) == ([], 1)


def test_a_goodbye_ends_the_visit_once_it_is_said_or_cut_short(scene):
    bye = Reply(text="Bye.", farewell=True)
    assert scene.type(bye).wait(UTTERANCE_MS - 100).of("end_visit") == []
    assert len(scene.wait(200).of("end_visit")) == 1
    assert len(scene.type(bye).wait(500).type(visit=2).of("end_visit")) == 2


def test_unattended_words_get_a_hint_and_no_caption(empty):
    empty.speak().wait(1000)
    assert (empty.said(), empty.of("caption")) == ([], [])
    assert [card.text for card in empty.of("show")[0].cards] == ["<cannot_see>"]
    assert empty.wait(10_000).of("show")[-1].cards == ()


def test_a_touch_lets_someone_unseen_hold_a_conversation(empty):
    empty.speak().wait(1000).send(Touch())
    assert empty.wait(10).of("show")[-1].cards == ()
    for _ in range(3):
        empty.speak().wait(UTTERANCE_MS + 6000)
    assert empty.said() == [HOURS.text] * 3


def test_a_cry_for_help_is_answered_with_nobody_in_view_or_during_a_take_over(empty):
    assert empty.speak(HELP).wait(5000).said() == [HELP.text]
    empty.send(OperatorCommand(command="take_over"))
    assert empty.forget().speak(HELP).wait(1000).said() == [HELP.text]


@pytest.mark.parametrize("doubt", [{"certainty": 0.5}, {"confidence": 0.3}])
def test_an_unsure_cry_is_confirmed_by_someone_unseen(empty, doubt):
    empty.speak(HELP, question_back=SURE, **doubt).wait(UTTERANCE_MS + 8000)
    assert empty.word("yes").wait(2000).said() == [SURE.text, HELP.text]


@pytest.mark.parametrize("label", ["yes", "no", "stop", "backchannel"])
def test_whatever_is_typed_gets_a_reply(scene, label):
    assert scene.type(Reply(), label=label).said() == ["<prompt>"]


def test_a_stray_yes_or_touch_gets_a_reply_but_a_second_tap_does_not(scene):
    scene.speak(Reply(), label="yes").wait(5000).send(Selection(choice="gone"))
    assert scene.wait(5000).said() == ["<prompt>"] * 2
    scene.hear_out(OFFER)
    for _ in range(2):
        scene.send(Selection(choice="yes"))
        scene.wait(150)
    assert scene.said() == ["Here it is."]


def test_staff_neither_keep_control_of_nor_speak_to_the_next_visitor(seen):
    seen.send(OperatorCommand(command="take_over", visit=1))
    assert len(seen.wait(10).type().of("refer")) == 1
    seen.presence(False).presence(True).send(OperatorCommand(command="say", text="Hi", visit=1))
    assert seen.wait(5000).type(CAFE).said() == ["<greeting>", CAFE.text]


def test_what_staff_say_is_queued_until_they_stop_it(scene):
    say = OperatorCommand(command="say")
    for text in "ABCD":
        scene.send(replace(say, text=text))
    scene.wait(2 * UTTERANCE_MS + 500).send(OperatorCommand(command="stop"))
    assert (scene.wait(20_000).said(), len(scene.of("stop"))) == (["A", "B", "C"], 1)


def test_staff_speech_closes_the_avatars_question(scene):
    scene.hear_out(OFFER).send(OperatorCommand(command="say", text="Shall I come over?"))
    assert "Here it is." not in scene.wait(5000).word("yes").wait(2000).said()


@pytest.mark.parametrize(("visits_ago", "is_said"), [(0, True), (1, False)])
def test_news_of_staff_is_only_for_the_visit_that_called(scene, visits_ago, is_said):
    for event in (Touch(), StartOver(), Touch()):
        scene.send(event)
        scene.wait(5000)
    scene.send(Cue(name="staff.coming", fields={"visit": scene.decisions[-1].visit - visits_ago}))
    scene.wait(5000)
    assert any(each.rule == "say_staff_coming" for each in scene.decisions) == is_said

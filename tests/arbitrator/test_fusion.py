"""Speech against gesture, by the default matrix."""

import pytest
from msgspec.structs import replace

from bus.events import Gesture, Release, Selection, Status
from tests.arbitrator.scene import HOURS, OFFER, Scene, gallery

YES, NO = "Here it is.", "Very well."
WORKS = gallery("vase", "mask", "clock")


def test_a_wave_while_idle_gets_a_greeting(seen):
    seen.gesture("wave").wait(1000)
    assert seen.said() == ["<greeting>"]
    assert seen.values("gesture") == ["wave"]


@pytest.mark.parametrize("wave_ms", [-500, 0, 500, 1100, 1600])
def test_a_wave_with_a_question_gets_one_reply_and_a_wave_back(seen, wave_ms):
    at_ms = seen.now_ms + 500 + wave_ms
    wave = Gesture(gesture="wave", start_ms=at_ms - 600, end_ms=at_ms)
    seen.send(wave, 500 + wave_ms)
    seen.wait(500).speak(HOURS).wait(20_000)
    assert seen.said() == [HOURS.text]
    assert seen.values("gesture") == ["wave"]


def test_arriving_with_a_wave_is_greeted_once(scene):
    scene.gesture("wave").wait(200).presence(True).wait(10_000)
    assert scene.said() == ["<greeting>"]


def test_an_open_palm_stops_the_speech(seen):
    seen.type().wait(500).gesture("open_palm").wait(0)
    assert seen.speech_actions() == ["say", "stop"]


def test_the_word_stop_stops_the_speech(seen):
    seen.type().wait(500).word("stop").wait(5000)
    assert seen.speech_actions() == ["say", "pause", "stop"]


@pytest.mark.parametrize(("word", "reply"), [("yes", YES), ("no", NO)])
def test_a_word_answers_yes_or_no(seen, word, reply):
    assert seen.hear_out(OFFER).word(word).wait(2000).said() == [reply]


@pytest.mark.parametrize(
    ("gesture", "reply"), [("nod", YES), ("thumbs_up", YES), ("shake", NO), ("thumbs_down", NO)]
)
def test_a_gesture_answers_yes_or_no(seen, gesture, reply):
    assert seen.hear_out(OFFER).gesture(gesture).wait(1000).said() == [reply]


def test_a_touch_answers_and_takes_the_buttons_away(scene):
    scene.hear_out(OFFER).send(Selection(choice="no"))
    assert scene.wait(0).said() == [NO]
    assert [shown.choices for shown in scene.of("show")] == [()]


def test_nodding_along_answers_nothing_but_a_nod_at_the_end_does(seen):
    seen.type(OFFER).wait(400).gesture("nod").wait(2200)
    assert seen.said() == [OFFER.text]
    assert seen.gesture("shake").wait(1000).said() == [OFFER.text, NO]


def word_and_gesture(scene, word, sureness, gesture, confidence, late_ms):
    scene.hear_out(OFFER).gesture(gesture, confidence, late_ms)
    return scene.word(word, confidence=sureness).wait(2500)


@pytest.mark.parametrize("late_ms", [0, 300, 750])
@pytest.mark.parametrize(
    ("word", "sureness", "gesture", "confidence", "reply"),
    [
        ("yes", 0.9, "thumbs_down", 0.9, "<which_meant>"),
        ("no", 0.9, "nod", 0.9, "<which_meant>"),
        ("yes", 0.9, "thumbs_down", 0.4, YES),
        ("yes", 0.45, "thumbs_down", 0.9, NO),
        ("no", 0.45, "thumbs_up", 0.9, YES),
        ("yes", 0.2, "thumbs_down", 0.9, NO),
        ("yes", 0.45, "nod", 0.45, YES),
        ("no", 0.45, "shake", 0.45, NO),
        ("yes", 0.9, "thumbs_up", 0.9, YES),
    ],
)
def test_a_word_and_a_gesture_get_one_reply_whichever_arrives_first(
    seen, word, sureness, gesture, confidence, reply, late_ms
):
    word_and_gesture(seen, word, sureness, gesture, confidence, late_ms)
    assert seen.said() == [reply]
    assert len(seen.turns()) == 1


def test_a_conflict_names_both_cues_and_the_rule_that_lost(seen):
    (asked,) = word_and_gesture(seen, "yes", 0.9, "thumbs_down", 0.9, 0).of("say")
    assert asked.rule == "yes_against_gesture"
    assert [cause.split("/")[0] for cause in asked.causes] == ["nlp", "vision"]
    reasons = {rival.rule: rival.reason for rival in asked.rivals}
    assert reasons["yes_or_no_by_word"] == "outranked by yes_against_gesture: 130 against 100"


def test_the_question_stays_open_after_a_conflict(seen):
    word_and_gesture(seen, "yes", 0.9, "thumbs_down", 0.9, 0).wait(2000)
    assert seen.word("yes").wait(2000).said() == ["<which_meant>", YES]


def test_neither_unsure_sign_counts_alone(seen):
    seen.hear_out(OFFER).gesture("nod", 0.45).wait(3000)
    assert seen.values("ignore") == ["weak: confidence 0.45 is below 0.6"]
    assert seen.word("yes", confidence=0.45).wait(2000).said() == ["<which_meant>"]


def test_a_gesture_outlasts_a_slow_recogniser(seen):
    seen.hear_out(OFFER).gesture("thumbs_down").word("yes", decode_ms=6000).wait(8000)
    assert seen.said() == ["<which_meant>"]


def test_a_gesture_does_not_answer_a_question_asked_after_it(seen):
    seen.hear_out(OFFER).gesture("thumbs_up").speak(OFFER).wait(5000)
    assert seen.said() == [OFFER.text]


@pytest.mark.parametrize(
    ("direction", "work"), [("left", "vase"), ("forward", "mask"), ("right", "clock")]
)
@pytest.mark.parametrize("point_ms", [-1900, 300, 1500])
def test_what_is_that_means_the_card_pointed_at(seen, direction, work, point_ms):
    seen.hear_out(WORKS)
    at_ms = seen.now_ms + 2000 + point_ms
    point = Gesture(gesture="point", direction=direction, start_ms=at_ms - 200, end_ms=at_ms)
    seen.send(point, 2000 + point_ms)
    seen.wait(2000).speak(label="deictic", for_ms=800).wait(3000)
    assert seen.said() == [f"About the {work}."]


def test_a_point_counts_while_it_is_held_and_not_long_after(seen):
    seen.hear_out(WORKS).gesture("point", direction="left", held=True).wait(5000)
    assert seen.word("deictic").wait(5000).said() == ["About the vase."]
    start_ms = seen.now_ms - 300
    seen.forget().gesture("point", direction="right", held=True).wait(500)
    seen.send(Release(gesture="point", start_ms=start_ms, end_ms=seen.now_ms))
    assert seen.wait(2500).word("deictic").wait(2000).said() == ["<which_card>"]


def test_a_point_alone_settles_which_card(seen):
    seen.hear_out(WORKS).word("deictic").wait(5000).gesture("point", direction="right").wait(1000)
    assert seen.said() == ["<which_card>", "About the clock."]


@pytest.mark.parametrize(("names", "direction"), [("ab", "forward"), ("abcd", "left")])
def test_a_point_that_could_mean_two_cards_is_asked_about(seen, names, direction):
    seen.hear_out(gallery(*names)).gesture("point", direction=direction).word("deictic")
    assert seen.wait(2000).said() == ["<which_card>"]


def test_that_needs_no_point_with_one_card_or_none(seen):
    assert seen.word("deictic").wait(5000).said() == ["<plain>"]
    assert seen.hear_out(gallery("vase")).word("deictic").wait(400).said() == ["About the vase."]


def test_two_fingers_take_the_second_choice(seen):
    seen.hear_out(gallery("vase", "mask", question="choice"))
    assert seen.gesture("count", count=3).wait(1000).said() == []
    assert seen.gesture("count", count=2).wait(1000).said() == ["About the mask."]


def test_two_fingers_with_the_word_two_choose_once(seen):
    seen.hear_out(gallery("vase", "mask", question="choice")).gesture("count", count=2)
    assert seen.word("number", number=2).wait(5000).said() == ["About the mask."]


def test_speech_is_ignored_once_nobody_has_been_engaged_for_ten_seconds(seen):
    assert seen.presence(False).wait(5000).speak().wait(5000).said() == [HOURS.text]
    seen.forget().speak().wait(1000)
    assert seen.said() == []
    assert [turn.rule for turn in seen.turns()] == ["ignore_unattended_speech"]
    assert seen.type().said() == [HOURS.text]


def test_voice_alone_works_when_vision_is_down(seen):
    seen.presence(False).send(Status(camera=False, down=("vision",)))
    seen.wait(30_000).speak(OFFER).wait(4000).word("yes").wait(360)
    assert seen.said() == [OFFER.text, YES]


def test_a_possible_gesture_never_delays_a_plain_question(scene, seen):
    seen.hear_out(WORKS).gesture("point", direction="left")
    for session in (scene, seen):
        end_ms = session.speak(decode_ms=0).now_ms
        assert session.wait(1000).of("say")[0].end_ms - end_ms == 200


@pytest.mark.parametrize(
    ("options", "reason"), [({"late_ms": 2500}, "stale: 2500 ms"), ({"confidence": 0.3}, "weak")]
)
def test_a_stale_or_weak_gesture_is_dropped_with_its_reason(seen, options, reason):
    seen.gesture("wave", **options).wait(5000)
    (dropped,) = seen.decisions
    assert dropped.action == "ignore"
    assert dropped.value.startswith(reason)


@pytest.mark.parametrize("same_id", [True, False])
def test_a_duplicate_is_dropped_with_its_reason(same_id):
    scene = Scene()
    wave = scene.send(Gesture(gesture="wave"))
    scene.send(wave if same_id else replace(wave, id=""), 50)
    scene.wait(1000)
    assert scene.values("gesture") == ["wave"]
    assert [decision.rule for decision in scene.of("ignore")] == ["duplicate"]

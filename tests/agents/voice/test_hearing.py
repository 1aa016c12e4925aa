"""The voice agent with its real models, in a simulated room."""

import numpy as np
import pytest

from agents.voice.frame import SAMPLES_PER_MS
from avatar.factories import voice
from avatar.gateway.microphone import Microphone
from avatar.kiosk.folder import open_kiosk
from bus.events import Decision, PlayedAudio, Status, Transcript, Turn, VoiceActivity
from tests.agents.voice.room import (
    HISS,
    VISITOR_DB,
    Room,
    at_level,
    made_up_hall,
    placed,
    read_clip,
    read_labels,
    through,
    to_pcm,
)
from tests.visitor import speak


@pytest.fixture(scope="module")
def agents(runtime):
    kiosk = open_kiosk()
    runtime.store.fetch(*voice.models(kiosk))
    return {"voice": voice.load(kiosk, runtime)}


def said(text):
    return at_level(speak(text))


def avatar_speaks(room, for_ms=60_000):
    sound = at_level(speak("We are open from ten to six, and until nine on Fridays."), -16)
    pcm = to_pcm(sound[: for_ms * SAMPLES_PER_MS])
    room.driver.publish(PlayedAudio(pcm=pcm, start_ms=room.now_ms, end_ms=room.now_ms + 1))


def test_silence_gives_nothing(agents):
    room = Room(agents, background=np.zeros(1))
    room.wait(3000)
    assert room.events == []


@pytest.mark.parametrize("text", ["Photos are welcome", "Thank you", "Where is the Iguanodon"])
def test_every_word_survives_from_the_first(agents, text):
    room = Room(agents)
    room.hear(said(f"{text}."), then_ms=2000)
    assert room.words().rstrip(".?").lower() == text.lower()


def test_an_answer_of_150_ms_is_heard(agents):
    room = Room(agents)
    room.wait(500)
    room.hear(at_level(said("Yep.")[: 150 * SAMPLES_PER_MS]), then_ms=2000)
    assert room.words() in ("Yep.", "Yeah.", "Yes.")


def test_noise_gives_no_words(agents, data):
    room = Room(agents)
    for label in read_labels(data / "noise"):
        if label["label"] in ("cough", "laughter", "door", "keyboard"):
            room.hear(read_clip(data / "noise" / label["file"]), then_ms=1500)
    assert room.of(VoiceActivity)
    assert room.words() == ""


def test_the_soft_end_of_a_long_request_in_a_hall_is_heard(agents):
    start = said("I would like two tickets for the museum and one for the special show on Friday")
    sound = np.concatenate([start, said("and a guide to all of the rooms"), said("upstairs") / 2])
    room = Room(agents)
    room.wait(3000)
    end_ms = room.now_ms + len(sound) // SAMPLES_PER_MS
    room.hear(through(placed(made_up_hall(), VISITOR_DB), sound), then_ms=1500)
    assert room.finals()[-1].end_ms > end_ms - 150


def test_a_weak_likeness_to_a_suggested_word_is_no_word(agents):
    room = Room(agents)
    room.wait(3000)
    room.hear(said("Uh huh."), then_ms=2000)
    assert room.words() not in ("Hello.", "No.", "Yes.", "Stop.")


def test_chatter_neither_starts_a_turn_nor_holds_one_open(agents, data):
    babble = at_level(read_clip(data / "noise" / "babble_12-talkers-mixed.flac"), -34)
    room = Room(agents, background=babble)
    room.wait(8000)
    assert not [each for each in room.finals() if each.confidence >= 0.35]
    room.hear(said("Where are the toilets?"), then_ms=3000)
    assert room.finals()[-1].text.startswith("Where are the")
    assert not room.of(VoiceActivity)[-1].speaking


@pytest.mark.parametrize("echo_ms", [50, 250])
def test_its_own_echo_is_not_heard_and_a_voice_over_it_is(agents, echo_ms):
    room = Room(agents, echo_db=-20, echo_ms=echo_ms)
    avatar_speaks(room)
    room.wait(5000)
    assert room.events == []
    avatar_speaks(room)
    room.wait(1000)
    room.hear(said("Stop, please."), then_ms=3000)
    assert "stop" in room.words().lower()


def test_a_voice_is_heard_over_the_very_first_word_of_a_session(agents):
    room = Room(agents)
    avatar_speaks(room)
    room.start(said("Stop, please."), after_ms=100)
    room.wait(3000)
    assert "stop" in room.words().lower()


def test_a_microphone_muted_in_mid_word_still_ends_the_speech(agents):
    room = Room(agents)
    room.start(said("Where are the toilets, if I may ask you that?"))
    room.wait(1300)
    room.driver.run_until(5000)
    assert "toilets" in room.words().lower()
    assert not room.of(VoiceActivity)[-1].speaking


def test_long_speech_comes_in_pieces_with_partial_transcripts(agents):
    room, sentence = Room(agents), said("and then we walked along the harbour to the old market")
    room.hear(np.tile(sentence, 12), then_ms=3000)
    assert 12 * len(sentence) > 30_000 * SAMPLES_PER_MS
    assert room.of(Transcript)[0].published_ms < 8000
    assert len(room.finals()) >= 2
    assert all("market" in final.text for final in room.finals())
    assert room.finals()[-1].end_ms > 38_000


def test_an_early_interruption_is_not_learnt_as_echo(agents):
    room, question = Room(agents), said("What are your opening hours?")
    for played_ms in (200, 600, 600):
        avatar_speaks(room, for_ms=played_ms + 150)  # It pauses for the voice.
        room.wait(played_ms)
        room.hear(question, then_ms=2000)
    assert room.words().lower().count("what are your opening hours") == 3


def test_a_loud_echo_is_learnt_and_stays_learnt(agents):
    room = Room(agents, echo_db=-6, echo_ms=250)
    avatar_speaks(room, for_ms=2000)
    room.wait(4000)
    room.events.clear()
    avatar_speaks(room)
    room.wait(5000)
    assert room.words() == ""


def test_sound_that_comes_in_a_burst_is_timed_in_order(agents):
    room, microphone = Room(agents), Microphone(16000)
    room.wait(2000)
    pcm = to_pcm(np.concatenate([said("Where are the toilets?"), HISS[:8000]]))
    for offset in range(0, len(pcm), 640):
        for chunk in microphone.hear(pcm[offset : offset + 640], room.now_ms):
            room.driver.publish(chunk)
    room.wait(3000)
    onset, *_, pause = room.of(VoiceActivity)
    assert onset.end_ms < pause.end_ms and not pause.speaking
    assert "toilets" in room.words().lower()


def test_words_from_an_ended_visit_are_not_read_with_the_next(agents):
    room = Room(agents)
    room.hear(said("My name is Robert."), then_ms=500)
    room.driver.publish(Decision(rule="r", action="end_visit", channel="session"), "arbitrator")
    room.hear(said("When do you close?"), then_ms=2000)
    assert ["Robert" in final.text for final in room.finals()] == [True, False]


@pytest.mark.parametrize("question", ["Where are the toilets?", "When do you close?"])
@pytest.mark.parametrize("late_samples", [100, 230])
def test_a_question_is_not_lost_to_another_word_of_the_kiosks(agents, question, late_samples):
    room = Room(agents)
    room.wait(1000)
    room.hear(
        np.concatenate([np.zeros(late_samples), at_level(speak(question), -15)]), then_ms=2000
    )
    assert room.words().lower() == question.lower()


def test_a_restarted_nlp_is_not_given_the_last_question_with_the_next(agents):
    room = Room(agents)
    room.hear(said("Where is the exit?"), then_ms=500)
    room.driver.publish(Status(down=("nlp",)))
    room.hear(said("Do you accept debit cards?"), then_ms=2000)
    assert ["exit" in final.text for final in room.finals()] == [True, False]


def test_speech_after_a_typed_request_is_not_read_with_the_speech_before_it(agents):
    room = Room(agents)
    room.hear(said("Where is the exit?"), then_ms=500)
    typed = Turn(proposal="p", text="Stop.", end_ms=room.now_ms, typed=True)
    room.driver.publish(Decision(rule="r", action="stop", channel="speech", turn=typed))
    room.hear(said("Do you accept debit cards?"), then_ms=2000)
    assert ["exit" in final.text for final in room.finals()] == [True, False]


def test_a_question_that_is_said_again_at_once_is_heard_each_time(agents):
    room = Room(agents)
    for _ in range(3):
        room.hear(said("Do you accept debit cards?"), then_ms=1100)
    room.wait(1000)
    assert room.words().lower().count("debit cards") == 3

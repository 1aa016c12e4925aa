"""What earlier turns mean for later ones."""

import pytest

from agents.nlp.dialogue import Context
from agents.nlp.turns.revisions import Draft
from avatar.drivers.stamping import ARBITRATOR
from avatar.drivers.virtual import VirtualDriver
from bus.events import (
    Decision,
    Handoff,
    OperatorCommand,
    Playback,
    Reply,
    StartOver,
    Transcript,
    Turn,
)


def test_a_follow_up_leans_on_the_question_before(desk):
    desk.ask("When do you close?")
    assert "On Sundays" in desk.ask("And on Sundays?").text
    assert "closed on Mondays" in desk.ask("What about Monday?").text


def test_again_and_slower(desk):
    first = desk.ask("Where are the toilets?")
    assert desk.ask("Could you say that again?").text == first.text
    slower = desk.ask("Slower, please")
    assert (slower.text, slower.speed < 1) == (first.text, True)
    assert desk.ask("Is there wifi?").speed == slower.speed


@pytest.mark.parametrize(("word", "answers"), [("Yes please", ("menu",)), ("No thanks", ())])
def test_a_yes_or_no_question(desk, word, answers):
    assert desk.ask("Where is the cafe?").question == "yes_no"
    assert desk.ask(word).answers == answers


@pytest.mark.parametrize("words", ["two", "Number 2, please", "the second one", "the ocean tour"])
def test_a_numbered_choice(desk, words):
    desk.ask("Do you have guided tours?")
    assert desk.ask(words).answers == ("tour_ocean",)


def test_the_next_visitor_starts_afresh(desk):
    desk.ask("Where are the toilets?")
    desk.ask("Slower, please", then_ms=120_000)
    reply = desk.ask("Say that again")
    assert ("haven't said anything" in reply.text, reply.speed) == (True, 1)


def test_history_holds_what_was_played_and_no_more(museum):
    events = []
    driver = VirtualDriver({"nlp": museum["nlp"]}, events.append)

    def say(number, asked, reply):
        turn = Turn(proposal="", text=asked, end_ms=number, typed=True)
        fields = {"utterance": number, "turn": turn, "reply": reply}
        driver.publish(Decision(rule="r", action="say", channel="speech", **fields), ARBITRATOR)

    say(1, "When do you close?", Reply(text="We are open from ten to six."))
    driver.publish(Playback(utterance=1, status="stopped", text="We are open"))
    say(2, "Who won?", Reply(text="Sorry.", unanswered=("Who won?",)))
    (handoff,) = [event for event in events if isinstance(event, Handoff)]
    lines = [line.text for line in handoff.conversation]
    assert lines == ["When do you close?", "We are open", "Who won?"]


@pytest.mark.parametrize("words", ["Goodbye", "OK thanks, bye!", "That's all, thank you"])
def test_a_goodbye_ends_the_visit(desk, words):
    desk.ask("Where are the toilets?")
    assert desk.ask(words, then_ms=100).answers == ("goodbye",)
    assert "haven't said anything" in desk.ask("Say that again").text


def test_a_question_straight_after_starting_over_knows_nothing_of_the_last(desk):
    desk.ask("Where are the toilets?")
    desk.driver.publish(StartOver())
    assert "haven't said anything" in desk.ask("Say that again").text


def test_staff_speech_takes_the_choices_away(desk):
    desk.ask("Do you have guided tours?")
    desk.driver.publish(OperatorCommand(command="say", text="How many are you?"))
    assert desk.ask("two").answers == ()


def go_on(desk, *texts):
    """Each text is one stretch, read again after 1.25 s of its answer and some more words."""
    for at, text in enumerate(texts):
        desk.driver.run_until(2000 + at * 2600)
        heard = Transcript(text=text, final=False, start_ms=1000, end_ms=desk.driver.now_ms - 200)
        desk.driver.publish(heard, "voice")
    desk.wait(2000)
    return [reply.answers for reply in desk.said()]


@pytest.mark.parametrize("first", ["When do you close?", "When do you clothes?"])
def test_a_new_request_early_in_an_answer_replaces_it(desk, first):
    said = go_on(desk, "When do you close?", f"{first} Where is the exit?")
    assert said == [("hours",), ("exit",)]


def test_a_continuation_joins_only_the_request_that_it_goes_on_from(desk):
    both = "When do you close? Where is the exit?"
    said = go_on(desk, "When do you close?", both, f"{both} And where is the shop?")
    assert said == [("hours",), ("exit",), ("exit", "shop")]


def test_more_words_of_the_same_question_join_it(desk):
    go_on(desk, "How much for two adults?", "How much for two adults and a child?")
    assert "£29" in desk.said()[-1].text


def test_a_question_that_begins_with_am_i_replaces_the_one_before(museum):
    added = "Am I allowed to take photographs?"
    text = f"Where are the toilets? {added}"
    draft = Draft(text, (Transcript(text=text),), added=added)
    proposal = museum["nlp"].languages.propose(draft, Context(), museum["nlp"].clock())
    assert proposal.reply.answers == ("photos",)

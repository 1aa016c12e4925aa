"""Skills that ask for what they lack, and skills that change the world."""

import random

import pytest

from bus.events import Gesture, Handoff, Selection, Status, Transcript, TypedText
from tests.agents.nlp.desk import Desk

SHEET = "id,questions,answer\ntoilets,Where are the toilets?,By the lifts.\n"
SKILLS = '''
import time as clock
from datetime import date, time
from pathlib import Path
from typing import Literal
from avatar.api import skill

def note(*values):
    with Path(__file__).with_name("calls.txt").open("a") as file:
        print(*values, file=file)

@skill(examples=["I would like to check in", "I have an appointment"], acts=True)
def check_in(name: str, date_of_birth: date) -> str:
    """Checks a patient in."""
    note(name, date_of_birth)
    clock.sleep(3 * (name == "Slow Sample"))
    return None if name == "Lost Sample" else "You are checked in."

@skill(examples=["Book a tour for two people", "I want to book a tour"], acts=True)
def book(people: int, kind: Literal["ocean", "dinosaur"], at: time) -> str:
    """Books a tour."""
    note(people, kind, at)
    return "Booked."

@skill(examples=["When is high tide?"])
def tide(day: date) -> str:
    """Tells the tide."""
    return f"At noon on {day}."
'''


@pytest.fixture
def clinic(make_desk, tmp_path, monkeypatch):
    monkeypatch.setenv("AVATAR_STATE", str(tmp_path / "state"))
    desk = make_desk(SHEET, skills=SKILLS)
    desk.agents["nlp"].go_live()
    (tmp_path / "calls.txt").touch()
    desk.calls = lambda: (tmp_path / "calls.txt").read_text().splitlines()
    return desk


def talk(desk, *turns):
    for turn in turns:
        desk.ask(turn, 9000) if isinstance(turn, str) else desk.driver.publish(turn)
        desk.wait(3000)
    return desk.said()[-1].text


def test_a_missing_argument_is_asked_for_and_the_next_turn_fills_it(clinic):
    assert talk(clinic, "When is high tide?") == "What is the day?"
    assert talk(clinic, "Some time next month") == "Which day do you mean?"
    assert talk(clinic, "Tomorrow") == "At noon on 2027-03-03."


@pytest.mark.parametrize(
    "turns",
    [
        ("I'd like to check in", "It's Jo Sample.", "The third of May, nineteen eighty"),
        ("Hello, my name is Jo Sample and I have an appointment", "3 May", "May 3rd, 1980"),
        ("I have an appointment", "jo sample", "4 May 1980", "No, the third of May 1980"),
        ("I have an appointment", "Joe Simple", "3 May 1980", "No", "My name", "Jo Sample"),
        ("I have an appointment", "Where are the toilets?", "Jo Sample", "1980-05-03"),
    ],
)
def test_it_is_read_back_and_runs_once_on_a_nod(clinic, turns):
    read_back = talk(clinic, *turns)
    assert read_back == "I have name: Jo Sample; date of birth: 3 May 1980. Shall I go ahead?"
    assert clinic.calls() == []
    assert talk(clinic, Gesture(gesture="nod")) == "You are checked in."
    talk(clinic, "Yes")
    assert clinic.calls() == ["Jo Sample 1980-05-03"]


def test_another_question_is_answered_and_the_dialogue_taken_up_again(clinic):
    said = talk(clinic, "I have an appointment", "Where are the toilets?")
    assert said == "By the lifts. What is your name?"


def test_fingers_touch_and_a_bare_number_fill_a_call(clinic):
    assert talk(clinic, "I want to book a tour") == "How many people?"
    talk(clinic, Gesture(gesture="count", count=3), Selection(choice="kind:ocean"), "Half past two")
    talk(clinic, "No, seven people", "Yes")
    assert clinic.calls() == ["7 ocean 14:30:00"]


def test_a_request_that_goes_on_after_a_pause_books_once(clinic):
    for end_ms, more in ((2000, ""), (3500, " at three this afternoon")):
        clinic.driver.run_until(end_ms + 200)
        text = f"Book an ocean tour for two people{more}"
        clinic.driver.publish(Transcript(text=text, start_ms=500, end_ms=end_ms), "voice")
    clinic.wait(9000)
    talk(clinic, "Yes")
    assert clinic.calls() == ["2 ocean 15:00:00"]


def test_it_can_be_cancelled(clinic):
    assert "done nothing" in talk(clinic, "I have an appointment", "Jo Sample", "Never mind")
    talk(clinic, "3 May 1980", "Yes")
    assert clinic.calls() == []


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("Slow Sample", ["I am still working on it.", "You are checked in."]),
        ("Lost Sample", ["Sorry"]),
    ],
)
def test_the_visitor_hears_how_it_really_went(clinic, name, said):
    talk(clinic, "I have an appointment", name, "3 May 1980", "Yes")
    assert all(map(str.startswith, [each.text for each in clinic.said()[3:]], said))
    assert len(clinic.said()) == 3 + len(said)
    talk(clinic, "What is the capital of Peru?")
    assert "1980" not in str(clinic.of(Handoff)) and name not in str(clinic.of(Handoff))


def test_nothing_is_done_outside_a_running_kiosk(make_desk, tmp_path):
    desk = make_desk(SHEET, skills=SKILLS)
    assert "only a test" in talk(desk, "I have an appointment", "Jo Sample", "3 May 1980", "Yes")
    assert not (tmp_path / "calls.txt").exists()


def restart_nlp(desk, after_ms):
    """What it was doing is lost, and it hears nothing until it is back."""
    driver, listens = desk.driver, desk.driver._listens["nlp"]
    driver._listens["nlp"] = set()
    driver._current = {key: ticket for key, ticket in driver._current.items() if key[0] != "nlp"}
    driver.publish(Status(down=("nlp", "speaker")))
    desk.wait(after_ms)
    driver._cores["nlp"], driver._listens["nlp"] = desk.nlp.open(), listens
    driver.publish(Status(down=("speaker",)))


def test_wherever_nlp_is_killed_a_visitor_who_keeps_answering_is_checked_in_once(clinic):
    chance = random.Random(17)
    words = {
        "your name?": "Jo Sample",
        "birth?": "4 May 1980",
        "4 May": "No, 3 May 1980",
        "3 May": "Yes",
    }
    for number in range(1, 31):
        desk = Desk(clinic.agents, session=f"visit-{number}")
        kills = set(chance.sample(range(5), chance.choice((1, 2))))
        for step in range(12):
            heard = " ".join(reply.text for reply in desk.said())
            if "checked in" in heard:
                break
            last = max((cue for cue in words if cue in heard), key=heard.rfind, default="")
            desk.driver.publish(TypedText(text=words.get(last, "I have an appointment")))
            if step in kills:
                desk.wait(chance.choice((0, 1, 20, 60, 150, 400, 3000)))
                restart_nlp(desk, chance.choice((0, 300, 2000)))
            desk.wait(9000)
        assert clinic.calls() == ["Jo Sample 1980-05-03"] * number, (kills, heard)
        assert heard.count("You are checked in.") == 1

"""Every request gets one reply, and every question one ending, whatever fails and whenever."""

import random

import pytest

from avatar.gateway import protocol
from bus.events import OperatorCommand, Presence, Selection, SessionEnd, Status, TypedText
from tests.agents.nlp.desk import load_agents
from tests.avatar.gateway.site import Site

VICTIMS = ("voice", "nlp", "arbitrator", "speaker", "broker")
QUESTIONS = ("Where are the toilets?", "Are you open on Sunday?", "What is the capital of Peru?")


@pytest.fixture(scope="module")
def agents():
    return load_agents()


@pytest.fixture
def site(agents, monkeypatch):
    return Site(agents, monkeypatch)


def ask(site, text, then_ms=5000):
    site.send(TypedText(text=text))
    site.wait(then_ms)


@pytest.mark.parametrize("victim", VICTIMS)
@pytest.mark.parametrize("freeze", [False, True])
def test_each_request_gets_exactly_one_reply_and_one_ending(site, victim, freeze):
    chance = random.Random(f"{victim} {freeze}")
    for number in range(1, 41):
        began_ms, question = site.now_ms, chance.choice(QUESTIONS)
        # Half of the faults fall in the few milliseconds in which the request changes hands.
        spoken, near = chance.random() < 0.6, chance.random() < 0.5
        sent_ms = 6000 + spoken * (200 + 300 * len(question.split()))
        offset_ms = sent_ms + chance.randint(-20, 250 if spoken else 40)
        offset_ms = offset_ms if near else chance.randint(0, 9000)
        site.after(offset_ms, lambda: site.strike(victim, freeze=freeze))
        site.wait(6000)
        site.speak(question) if spoken else site.send(TypedText(text=question))
        site.wait(25_000)
        replies = [start.text for start in site.of(protocol.SpeechStart, began_ms)]
        assert len(replies) == 1, (question, spoken, offset_ms, replies)
        assert len(site.endings()) == number, (question, spoken, offset_ms, replies)
        assert site.of(protocol.SpeechStop, began_ms) == []


@pytest.mark.parametrize("victim", ["voice", "broker"])
def test_a_question_whose_last_word_alone_is_heard_and_ignored_is_asked_for_again(site, victim):
    site.wait(6000)
    site.speak("Where would I find the blue whale?")
    site.wait(200)
    site.strike(victim)
    site.wait(10_000)
    assert ["missed that" in start.text for start in site.of(protocol.SpeechStart)] == [True]
    assert site.endings() == ["failed"]


@pytest.mark.parametrize("victim", VICTIMS)
def test_a_fault_in_a_quiet_room_is_not_apologised_for(site, victim):
    site.speak("Where are the toilets?")
    site.wait(4000)
    site.strike(victim)
    site.wait(20_000)
    assert (len(site.of(protocol.SpeechStart)), site.endings()) == (1, ["intent"])


def test_an_arbitrator_that_stays_away_costs_a_caption(site):
    site.strike("arbitrator", restart_ms=30_000)
    ask(site, "Where are the toilets?", 40_000)
    ask(site, "Where are the toilets?")
    first, second = site.of(protocol.SpeechStart)
    assert (first.text, second.answers) == ("<unavailable>", ("toilets",))
    assert (second.utterance, site.endings()) == (first.utterance + 1, ["failed", "intent"])


def test_a_voice_that_stays_away_is_admitted(site):
    site.strike("voice", restart_ms=60_000)
    site.speak("Where are the toilets?")
    site.wait(30_000)
    assert ["can't hear" in start.text for start in site.of(protocol.SpeechStart)] == [True]


def test_each_question_is_counted_once_by_how_it_ended(site):
    ask(site, "Where are the toilets?")
    ask(site, "Say that again")
    ask(site, "What is the capital of Peru?")
    ask(site, "Where is the emergency exit?")
    site.send(Selection(choice="no"))
    site.wait(5000)
    ask(site, "Where is the emergency exit?")
    ask(site, "Is there wifi?")
    site.send(OperatorCommand(command="take_over"))
    ask(site, "Where is the shop?")
    ask(site, "yes")
    site.send(OperatorCommand(command="give_back"))
    site.strike("nlp")
    ask(site, "Where is the shop?")
    ask(site, "Are you open on Sunday?", 0)
    site.send(SessionEnd())
    site.wait(5000)
    assert site.endings() == [
        *("intent", "handoff", "intent", "unclear", "intent", "operator", "failed", "withdrawn")
    ]


def test_ignored_words_never_reach_the_client(site):
    site.send(Status(camera=True))
    site.send(Presence(people=0))
    site.wait(11_000)
    site.speak("My PIN is one two three four")
    site.wait(9000)
    assert "PIN" not in str(site.messages)
    assert [card.id for card in site.of(protocol.Show)[-1].cards] == ["hint"]
    assert site.endings() == []


def test_a_face_reported_after_the_arbitrators_last_decision_is_not_vouched_for(site):
    ask(site, "Where are the toilets?", then_ms=300)
    appeared_ms = site.now_ms - 1000
    site.strike("arbitrator", freeze=True)
    site.session.receive(Presence(people=1, engaged=True, since_ms=appeared_ms, end_ms=site.now_ms))
    site.wait(15_000)
    told = [each for each in site.events if isinstance(each, Status) and each.in_visit]
    assert told[0].decided_ms < appeared_ms

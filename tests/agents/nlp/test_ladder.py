"""Which answer a question gets, and from which step."""

import pytest

from agents.nlp.matching.knowledge import Knowledge
from agents.nlp.matching.ladder import Ladder
from bus.events import Handoff, Proposal, Transcript
from tests.agents.nlp.desk import A_TUESDAY_NOON


@pytest.mark.parametrize(
    ("question", "answers", "level"),
    [
        ("Could you point me to a restroom?", ["toilets"], "intent"),
        ("Hello, excuse me, where could I get lunch?", ["cafe"], "intent"),
        ("Do you serve fish and chips?", ["menu"], "intent"),
        ("Does the cafe also serve vegan food?", ["menu"], "intent"),
        ("I'm with my two kids, what is there to do?", ["families"], "intent"),
        ("Where are the toilets and when do you close?", ["toilets", "hours"], "split"),
        ("is there wifi and also can i take photos", ["wifi", "photos"], "split"),
        ("Is there wifi? Where is the shop? Are dogs allowed?", ["wifi", "shop", "dogs"], "split"),
        ("When was the museum founded?", [], "documents"),
        ("Can I smoke?", [], "documents"),
        ("What is the capital of Peru?", [], "handoff"),
    ],
)
def test_the_step_that_answers(desk, question, answers, level):
    reply = desk.ask(question)
    assert (list(reply.answers), reply.level) == (answers, level)


def test_a_part_with_no_answer_is_admitted_and_handed_over(desk):
    desk.ask("Is there wifi?")
    reply = desk.ask("What is the capital of Peru and when do you close?")
    assert reply.answers == ("hours",)
    assert "I can't answer the rest" in reply.text
    (handoff,) = desk.of(Handoff)
    assert handoff.question == "What is the capital of Peru"
    assert handoff.conversation[0].text == "Is there wifi?"
    assert desk.of(Proposal)[-1].steps[0] == "split: 2 parts"


def test_only_the_last_part_may_ask_back(desk):
    assert "?" not in desk.ask("Where is the cafe and where are the toilets?").text


def test_a_quotation_names_its_source(desk):
    reply = desk.ask("Can I get a refund?")
    assert reply.text.startswith("Unused tickets can be refunded")
    assert reply.cards[0].title == "visitor guide: Refunds"


def test_two_close_answers_are_offered_as_a_choice(make_desk):
    desk = make_desk(
        "id,questions,answer\n"
        "a,Where is the north car park?|How do I reach the north car park?,Go north.\n"
        "b,Where is the south car park?|How do I reach the south car park?,Go south.\n"
    )
    assert desk.ask("Where is the car park?").question == "choice"
    assert desk.ask("the south one").text == "Go south."


def test_keywords_work_with_no_model(museum):
    known = museum["nlp"].knowledge
    ladder = Ladder(Knowledge(known.content, known.settings, None, known.cache), A_TUESDAY_NOON)
    plan = ladder.plan("Have you got a locker for me and is there some kind of elevator")
    assert [(part.answer, part.level) for part in plan] == [
        ("cloakroom", "keyword"),
        ("lifts", "keyword"),
    ]


def test_a_model_that_breaks_later_falls_to_keywords(desk, museum, monkeypatch):
    monkeypatch.setattr(museum["nlp"].knowledge.embedder, "embed", None)
    reply = desk.ask("Have you got a locker for me?")
    assert (reply.answers, reply.level) == (("cloakroom",), "keyword")


@pytest.mark.parametrize(("until", "answer"), [("2027-03-02", "Closed."), ("2027-03-01", "Six.")])
def test_a_dated_row_stands_in_while_it_is_valid(make_desk, until, answer):
    desk = make_desk(
        "id,questions,answer,valid_until\n"
        f"hours,When do you close?,Six.,\nworks,When do you close?,Closed.,{until}\n"
    )
    assert desk.ask("When do you close?").text == answer


@pytest.mark.parametrize(
    ("heard", "finished"),
    [
        ("Where are the toilets?", True),
        ("Could I take some pictures in here?", True),
        ("Do you know where the gift shop is?", True),
        ("Do you know if the gift shop is?", False),
        ("Where can I?", False),
        ("Can you tell me.", False),
        ("When do you close and", False),
        ("Is there a", False),
    ],
)
def test_an_unfinished_question_is_known_for_one(desk, heard, finished):
    desk.driver.publish(Transcript(text=heard, start_ms=1, end_ms=2), "voice")
    desk.wait(100)
    completeness = desk.of(Proposal)[0].completeness
    assert completeness >= 0.85 if finished else completeness <= 0.45


@pytest.mark.parametrize(
    ("language", "question", "unknown", "sorry"),
    [
        ("fr", "Vous fermez à quelle heure ce soir ?", "Qui a gagné le match ?", "Désolé"),
        ("de", "Um wie viel Uhr machen Sie zu?", "Wer hat das Spiel gewonnen?", "leider"),
        ("es", "¿A qué hora cierran hoy?", "¿Quién ganó el partido?", "siento"),
    ],
)
def test_the_language_picks_the_model_and_the_phrases(
    make_desk, language, question, unknown, sorry
):
    desk = make_desk(
        "id,questions,answer\n"
        "a,Quand fermez-vous ?|Wann schließen Sie?|¿Cuándo cierran?,18.\n"
        "b,Où sont les toilettes ?|Wo ist die Toilette?|¿Dónde está el baño?,WC.\n",
        f'language = "{language}"',
    )
    assert desk.ask(question).answers == ("a",)
    assert sorry in desk.ask(unknown).text

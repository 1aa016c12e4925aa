import pytest

from agents.nlp.language.lexicon import lexicon
from agents.nlp.matching.passages import Passage, Passages
from avatar.factories import nlp
from avatar.kiosk.content import read_whole_content
from avatar.kiosk.folder import open_kiosk
from tests.agents.nlp.desk import Desk, load_agents

SHEET = "id,questions,answer\ntoilets,Where are the toilets?,By the lifts.\n"
GUIDE = """# Gardens

The gardens cover nine acres. Roses line the south wall. Bees are kept in the orchard. The pond was
dug by monks. It is three metres deep. Benches stand along the paths.
"""


def quoted(agents, question):
    knowledge = agents["nlp"].knowledge
    found = knowledge.passages.quote(question, knowledge.embedder.embed(question))
    return found.reply.text if found and found.confidence >= 0.6 else ""


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("Can I smoke?", "not allowed"),
        ("can i have a cigarette in the courtyard", "not allowed"),
        ("How old is the museum?", "1887"),
        ("When was the museum founded?", "1887"),
        ("Can I get a refund?", "refunded"),
        ("Can I hire a room for a party?", "parties"),
    ],
)
def test_the_house_rules_answer_in_other_words_than_theirs(museum, question, words):
    assert words in quoted(museum, question)


@pytest.mark.parametrize(
    "question",
    [
        "Where is the prayer room?",
        "What time is it?",
        "Is there a hotel nearby?",
        "How old are you?",
    ],
)
def test_what_they_do_not_cover_is_refused(museum, question):
    assert quoted(museum, question) == ""


def test_an_answer_comes_with_the_sentence_that_it_leans_on_and_a_card(make_desk):
    reply = make_desk(SHEET, guide=GUIDE).ask("How many metres deep is the pond?")
    assert reply.text == "The pond was dug by monks. It is three metres deep."
    assert [(card.title, card.text) for card in reply.cards] == [("guide: Gardens", reply.text)]


def test_the_reranker_is_loaded_when_the_first_document_appears(tmp_path):
    (tmp_path / "answers.csv").write_text(SHEET)
    agents = load_agents(tmp_path, tmp_path / "cache")
    agent, kiosk = agents["nlp"], open_kiosk(tmp_path)
    assert not agent.knowledge.reranker.is_loaded
    (tmp_path / "documents").mkdir()
    (tmp_path / "documents/guide.md").write_text(GUIDE)
    nlp.reload(agent, kiosk, read_whole_content(kiosk, agent.knowledge.cache))
    assert "orchard" in Desk(agents).ask("Where are the bees kept?").text
    assert agent.knowledge.reranker.is_loaded


def test_the_rebuilt_reranker_scores_as_its_publishers_model_does(museum):
    score, question = museum["nlp"].knowledge.reranker.score, "How many people live in Berlin?"
    assert score(question, "Berlin is well known for its museums.") == pytest.approx(-4.3, abs=0.3)


def test_with_no_model_only_a_passage_with_the_questions_words_is_quoted():
    texts = ("Les casiers sont gratuits.", "Les chiens restent dehors.", "Le café ferme à midi.")
    passages = [Passage("guide", "", text) for text in texts]
    index = Passages(passages, None, None, lexicon("fr"), {"quote": "{source} : {passage}"})
    found = index.quote("Les casiers sont-ils gratuits ?", None)
    assert (found.reply.text, found.confidence >= 0.6) == (f"guide : {texts[0]}", True)
    assert index.quote("Où est la gare ?", None) is None

"""Visitors who do not share a language, at one kiosk."""

import pytest

from avatar.commands.review import Review
from bus.events import Decision, LanguageChoice, StartOver
from tests.agents.nlp.desk import Desk, load_agents

SHEET = """id,questions,answer,Answer (DE),questions_de,title
hours,When do you close?|What are your opening hours?|When are you open?,At six.,Um sechs.,,Hours
dogs,Can I bring my dog?|Are dogs allowed?|Are pets allowed?,Only guide dogs. Sorry.,,,Dogs
cake,Is there cake?,Yes.,Ja.,Gibt es Bienenstich?,Cake
"""
SKILL = """
from avatar.api import Request, skill

@skill(examples=["What is the weather like?", "Will it rain?", "Is it sunny outside?"])
def weather(request: Request) -> str:
    "Tells the weather."
    return f"It is raining in the code {request.language}."
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bilingual")
    files = {"answers.csv": SHEET, "kiosk.toml": 'languages = ["en", "de"]', "skills.py": SKILL}
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder


@pytest.fixture(scope="module")
def bilingual(folder):
    return load_agents(folder, folder / "cache")


def test_english_examples_find_the_row_and_its_translation(bilingual):
    desk = Desk(bilingual)
    reply = desk.ask("Wie sind Ihre Öffnungszeiten?")
    assert (reply.text, reply.language, reply.untranslated) == ("Um sechs.", "de", ())
    assert desk.ask("Gibt es Bienenstich?").text == "Ja."
    assert desk.ask("When do you close?").text == "At six."


@pytest.mark.parametrize(
    ("question", "english"),
    [
        ("Darf ich meinen Hund mitbringen?", ("Only guide dogs.", "Sorry.")),
        ("Wie ist das Wetter?", ("It is raining in the code de.",)),
    ],
)
def test_what_is_not_translated_is_said_to_be_english(bilingual, question, english):
    reply = Desk(bilingual).ask(question)
    apology = bilingual["nlp"].languages.of("de").phrases["untranslated"]
    assert "Englisch" in apology
    assert (reply.text, reply.untranslated) == (" ".join((apology, *english)), english)


def test_check_lists_what_is_untranslated(folder):
    warnings = " ".join(Review(folder).warnings)
    assert '"answer_de" is empty for dogs.' in warnings


@pytest.mark.parametrize(
    ("words", "language"),
    [("J'ai perdu mon enfant", "fr"), ("Hilfe!", "de"), ("Mi marido se ha desmayado", "es")],
)
def test_a_cry_for_help_is_heard_in_every_language(desk, words, language):
    reply = desk.ask(words)
    assert (reply.answers or reply.asks, reply.language) == (("emergency",), language)


@pytest.mark.parametrize("words", ["No", "Nein", "Maria de la Cruz", "Where is Herr Müller?", "12"])
def test_a_name_or_a_lone_no_changes_no_language(desk, words):
    assert desk.ask(words).language == "en"


def test_the_language_lasts_for_the_visit_and_no_longer(desk, museum):
    other = Desk(museum, "other")
    assert desk.ask("¿Dónde está la cafetería?").answers == ("cafe",)
    assert other.ask("Où est le café ?").language == "fr"
    assert "sopa" in desk.ask("Sí").text
    assert "soupe" in other.ask("Yes").text  # It is understood, but changes nothing.
    desk.driver.publish(StartOver())
    desk.wait(1000)
    assert desk.ask("wifi").language == "en"


def test_a_button_greets_in_its_language_and_is_forgotten_with_the_visit(desk):
    desk.driver.publish(LanguageChoice(language="de"))
    desk.wait(5000)
    assert [(each.language, each.text[:9]) for each in desk.said()] == [("de", "Guten Tag")]
    assert desk.ask("wifi").language == "de"
    desk.wait(600_000)
    assert [d.language for d in desk.of(Decision) if d.action == "end_visit"] == [""]


def test_hello_sets_the_language_and_says_nothing(desk):
    desk.driver.publish(LanguageChoice(language="fr", by="hello"))
    desk.wait(5000)
    assert desk.said() == []
    assert desk.ask("wifi").language == "fr"

"""English tables, documents and skills, for visitors who speak another language."""

import re
from datetime import datetime
from pathlib import Path
from shutil import copytree

import pytest

from agents.nlp.language.lexicon import lexicon
from agents.nlp.matching.tables import Tables
from avatar.commands.ask import answer
from avatar.drivers.stamping import ARBITRATOR
from avatar.drivers.virtual import VirtualDriver
from avatar.factories import recipe
from avatar.kiosk.content import read_content
from avatar.kiosk.folder import open_kiosk
from bus.events import Decision, TypedText
from models.runtime import Runtime

CONFIGS = Path(__file__).parents[3] / "configs"
NOW = datetime(2026, 12, 1, 11)
TABLES = {
    "staff.csv": "Name,Department,Office,Floor,department_de\n"
    "Dr Ngozi Okafor,Cardiology,B14,Ground,Kardiologie\nMr Tom Smith,Cardiology,20,First,\n"
    "Dr Una Park,Oncology,21,2,\n",
    "prices.csv": "Ticket,Weekday,Weekend,Ticket (DE)\nSauna,£9,£11,\n"
    'Hall hire,£900,"£1,500",Saalmiete\n',
    "courts.csv": "Court,Price\nSquash,£4\n",
    "courts.toml": '[columns.price]\nsay = "{name} costs {price} an hour."\n'
    'say_fr = "{name} coûte {price} par heure."',
    "sights.csv": "name,place\nearthquake simulator,the cellar\nmoon rock,Apollo Hall\n",
    "hours.csv": "Day,Opens,Closes,Note\nMonday,Closed,,\nTue-Sat,10am,6pm,\n"
    "Sunday,10am,2pm,Side door only\nChristmas Day,Closed,,\n",
}
SKILL = """
from typing import Annotated, Literal

from avatar.api import Ask, Translated, skill

Size = Annotated[
    Literal["small", "large"],
    Ask("Which size?"),
    Translated("de", "Welche Größe?", values={"small": "klein", "large": "groß"}),
]


@skill(examples=["I want to order a coffee", "One coffee, please"], acts=True)
def coffee(size: Size) -> str:
    "Coffee"
    return size
"""


@pytest.fixture(scope="module")
def kiosk(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kiosk")
    copytree(CONFIGS / "museum/documents", folder / "documents")
    (folder / "kiosk.toml").write_text(
        'name = "Town Hospital"\nlanguages = ["en", "de", "fr", "es"]'
    )
    (folder / "answers.csv").write_text("id,questions,answer\nwifi,Is there wifi?,Yes.\n")
    (folder / "skills.py").write_text((CONFIGS / "reception/skills.py").read_text() + SKILL)
    (folder / "tables").mkdir()
    for name, text in TABLES.items():
        (folder / "tables" / name).write_text(text)
    return open_kiosk(folder)


@pytest.fixture(scope="module")
def agents(kiosk):
    runtime = Runtime(device="cpu")
    return {name: recipe(name).load(kiosk, runtime) for name in ("nlp", ARBITRATOR)}


@pytest.fixture(scope="module")
def content(kiosk):
    return read_content(kiosk)


def marked(reply):
    """Its text, with brackets round what the default voice says."""
    pieces = "|".join(map(re.escape, reply.untranslated)) or "$^"
    return re.sub(pieces, r"[\g<0>]", reply.text)


@pytest.mark.parametrize(
    ("language", "question", "said"),
    [
        ("de", "Haben Sie am Montag geöffnet?", "Am Montag haben wir geschlossen."),
        (
            "de",
            "Haben Sie am 25. Dezember geöffnet?",
            "Am Freitag, 25. Dezember haben wir geschlossen.",
        ),
        ("es", "¿Abren el domingo?", "El domingo abrimos de 10:00 a 14:00. [Side door only.]"),
        ("fr", "L'hôpital est-il ouvert lundi ?", "Nous sommes fermés le lundi."),
        ("fr", "La piscine est-elle ouverte lundi ?", None),
        (
            "fr",
            "Où est le bureau du docteur Okafor ?",
            "Dr Ngozi Okafor se trouve ici : bureau B14.",
        ),
        ("de", "Wo ist Mr Smith?", "Mr Tom Smith finden Sie hier: Büro 20, Etage 1."),
        ("de", "Wo ist Frau Smith?", "Meinten Sie: Mr Tom Smith?"),
        (
            "de",
            "Wer ist in der Kardiologie?",
            "Für Kardiologie habe ich Dr Ngozi Okafor und Mr Tom Smith.",
        ),
        (
            "de",
            "Ich suche Dr Park",
            "Dr Una Park finden Sie hier: Büro 21, Etage 2. [Dr Una Park is in Oncology.]",
        ),
        ("de", "Was kostet die Saalmiete am Sonntag?", "Saalmiete kostet £1500 am Wochenende."),
        ("de", "Was kostet Squash?", "[Squash costs £4 an hour.]"),
        ("fr", "Combien coûte le squash ?", "[Squash] coûte £4 par heure."),
        ("en", "Which department is Dr Okafor in?", "Dr Ngozi Okafor is in Cardiology."),
    ],
)
def test_an_english_table_answers_in_the_visitors_language(content, language, question, said):
    own = content.translated(language)
    tables = Tables(own.tables, None, lexicon(language), own.phrases, own.written_in)
    found = tables.look_up(question, None, NOW)
    assert (found and marked(found.reply)) == said


def test_a_row_that_only_the_model_finds_is_asked_about(agents):
    reply, _ = answer(agents, "¿Dónde está la roca lunar?")
    assert marked(reply) == "Quería decir: [moon rock]?"
    assert marked(reply.options[0].reply) == "[Moon rock] está en [Apollo Hall]."
    assert answer(agents, "¿Dónde está el cocodrilo?")[0].level == "handoff"


@pytest.mark.parametrize(
    ("question", "start"),
    [
        ("Darf ich rauchen?", "Smoking and vaping"),
        pytest.param(
            "Wann wurde das Museum gegründet?",
            "The museum was founded in 1887",
            marks=pytest.mark.xfail(
                reason="Another sentence is nearly as close, so it is refused.",
                strict=True,
            ),
        ),
    ],
)
def test_a_document_is_quoted_with_an_apology(agents, question, start):
    assert marked(answer(agents, question)[0]).startswith(
        f"Das habe ich nur auf Englisch. [{start}"
    )


def test_what_the_documents_do_not_cover_is_refused(agents):
    assert answer(agents, "Wer ist der Direktor des Museums?")[0].level == "handoff"


def dialogue(agents, *turns):
    events = []
    driver = VirtualDriver(agents, events.append, turns[0].split()[-1].strip("."))
    for number, text in enumerate(turns, 1):
        driver.publish(TypedText(text=text))
        driver.run_until(3000 * number)
    return [marked(e.reply) for e in events if isinstance(e, Decision) and e.action == "say"]


def test_a_patient_checks_in_in_german(agents):
    turns = (
        "Ich habe einen Termin",
        "Ich heiße Jo Sample",
        "3. Mai 1980",
        "Nein",
        "Das Geburtsdatum",
    )
    read_back = "Ich habe Name: Jo Sample; Geburtsdatum: {}. Mai 1980. Soll ich das so machen?"
    said = dialogue(agents, *turns, "vierter Mai 1980")
    assert said[:3] == [
        "Bitte nennen Sie mir: Name.",
        "Bitte nennen Sie mir: Geburtsdatum.",
        read_back.format(3),
    ]
    assert said[-1] == read_back.format(4)


def test_a_choice_is_asked_for_and_read_back_in_its_translation(agents):
    assert dialogue(agents, "Ich möchte einen Kaffee bestellen", "Einen großen, bitte") == [
        "Welche Größe?",
        "Ich habe Größe: groß. Soll ich das so machen?",
    ]

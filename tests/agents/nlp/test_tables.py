from datetime import datetime

import pytest

from agents.nlp.language.lexicon import lexicon
from agents.nlp.matching.tables import Tables
from avatar.commands.review import Review
from avatar.errors import InputError
from avatar.kiosk.content import kiosk_names, read_content
from avatar.kiosk.folder import open_kiosk

NOW = datetime(2026, 12, 1, 11)  # A Tuesday.
FILES = {
    "staff.csv": """Name,Department,Room,Phone
Dr Mark Jones,Cardiology,12,555 0101
Dr Helen Peterson,Neurology,B14,555 0102
Dr Anna Smith,Cardiology,15,555 0103
Mr Tom Smith,Radiology,20,
Dr Will Leigh,Oncology,31,555 0105
Dr Mario Rossi,Oncology,32,555 0106
Dr John Park,Oncology,33,555 0107
"O'Neill, Una",Oncology,34,555 0108
""",
    "prices.csv": """Ticket;Weekday;Weekend
Adult swim;£6;£8
Child swim;£3;£4
Sauna;£9;£11
""",
    "hours.csv": """Day,Opens,Closes
Mon-Thu,9,5
Friday,18:00,02:00
Saturday,9.30am,1pm
Sunday,Closed,
24/12/2026,09:00,12:00
25 Dec - 2 Jan,Closed,
Bank holidays,10:00,14:00
""",
    "places.csv": "Place,Floor,Opens,Closes\nChapel,Ground,07:00,20:00\n",
    "cafe hours.csv": 'Day,Hours\nWeekdays,"8-12, 13-16"\n',
    "exhibits.csv": "name,also called,place,height\nwoolly mammoth,tusk,the Ice Room,3\n"
    "giant squid,,the Ocean Gallery,9\n",
    "exhibits.toml": 'say = "The {name} is in {place}."\n[columns.height]\nunit = "metres"\n'
    'say = "It is {height} tall."\nquestions = ["How tall is {name}?"]\n',
}


def kiosk_with(folder, files, language="en"):
    (folder / "tables").mkdir()
    (folder / "kiosk.toml").write_text(f'name = "Town Hospital"\nlanguage = "{language}"')
    (folder / "answers.csv").write_text("id,questions,answer\nhello,Hello,Hello.\n")
    for name, text in files.items():
        (folder / "tables" / name).write_text(text)
    return open_kiosk(folder)


def asker(kiosk):
    content = read_content(kiosk)
    tables = Tables(content.tables, None, lexicon(content.language), content.phrases)
    return lambda text, earlier="": tables.look_up(text, None, NOW, earlier)


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    return asker(kiosk_with(tmp_path_factory.mktemp("kiosk"), FILES))


JONES = "Dr Mark Jones is in room 12."


@pytest.mark.parametrize(
    ("question", "said"),
    [
        ("Where is Dr Jones?", JONES),
        ("which room is mark jnoes in", JONES),
        ("What is Dr. Jones's room number?", JONES),
        ("I'm here with my mother, where can I find Doctor Jones?", JONES),
        ("Where is Dr Peterson, sorry, I mean Dr Jones?", JONES),
        ("Not Dr Peterson, where is Dr Jones?", JONES),
        ("I have an appointment with Dr Jones at 3, where do I go?", JONES),
        ("where is dr oneill", "Una O'Neill is in room 34."),
        ("When does the chapel close?", "Chapel closes at 20:00."),
        ("Where is the chapel?", "Chapel is on the ground floor."),
        ("Where is Dr Lee?", "Dr Will Leigh is in room 31."),
        ("Where is Dr Smith?", "Dr Anna Smith is in room 15."),
        ("Where is Smith from radiology?", "Mr Tom Smith is in room 20."),
        ("How do I call Dr Petrson?", "The phone number for Dr Helen Peterson is 555 0102."),
        ("What department is Dr Rossi in?", "Dr Mario Rossi is in Oncology."),
        ("Who is in cardiology?", "For Cardiology, I have Dr Mark Jones and Dr Anna Smith."),
        ("Who is in room 12?", JONES),
        ("How much is the sauna at the weekend?", "Sauna costs £11 at the weekend."),
        ("How much is a child swim on Monday?", "Child swim costs £3 on weekdays."),
        ("What does the sauna cost?", "Sauna costs £9 on weekdays and £11 at the weekend."),
        ("Do you have any tusks?", "The woolly mammoth is in the Ice Room."),
        ("Where do you keep the mamoth?", "The woolly mammoth is in the Ice Room."),
        ("How tall is the squid?", "It is 9 metres tall."),
        ("Are you open right now?", "Yes. On Tuesdays we are open from 9 am to 5 pm."),
        (
            "Is the hospital open tomorrow at 6 pm?",
            "No. On Wednesdays we are open from 9 am to 5 pm.",
        ),
        (
            "Are you open on Saturday at 1 am?",
            "Yes. On Saturdays we are open from 9:30 am to 1 pm.",
        ),
        ("Are you closed on Sunday at 3 pm?", "We are closed on Sundays."),
        ("Are you open on 24 December?", "On Thursday 24 December we are open from 9 am to 12 pm."),
        ("Are you open on 1 January?", "We are closed on Friday 1 January."),
        ("Are you open on bank holidays?", "On Bank holidays we are open from 10 am to 2 pm."),
        (
            "When does the cafe close on Monday?",
            "Cafe: On Mondays we are open from 8 am to 12 pm and from 1 pm to 4 pm.",
        ),
    ],
)
def test_a_table_says_what_was_asked(ask, question, said):
    found = ask(question)
    assert (found.reply.text, found.reply.level) == (said, "table")
    assert found.confidence >= 0.6


@pytest.mark.parametrize(
    ("earlier", "fragment", "said"),
    [
        ("Where is Dr Peterson?", "dr jones", JONES),
        ("Where is Dr Jones?", "his phone number", "555 0101"),
        ("How much is the sauna on Monday?", "at the weekend", "Sauna costs £11 at the weekend."),
        ("How much is the sauna on Sunday?", "a child swim", "Child swim costs £4 at the weekend."),
        ("When do you close?", "on sundays", "We are closed on Sundays."),
        ("Where is Dr Peterson? And Dr Jones?", "his phone number", "555 0101"),
        ("Where is Dr Peterson? And her phone?", "dr jones", "555 0101"),
        ("Are you open on Friday at 8 pm? And on Sunday?", "on monday", "No. On Mondays"),
        ("When does the cafe open on Monday?", "on friday", "Cafe: On Fridays"),
    ],
)
def test_a_follow_up_keeps_the_rest_of_the_question(ask, earlier, fragment, said):
    assert said in ask(fragment, earlier).reply.text


@pytest.mark.parametrize(
    "question",
    [
        "Where is Dr Anna Jones?",
        "where is dr brown",
        "Where is Sarah Jones?",
        "Where is Dr Mark Hill?",
    ],
)
def test_a_stranger_gets_no_neighbours_facts(ask, question):
    reply = ask(question).reply
    assert "nobody of that name" in reply.text
    assert (reply.level, reply.unanswered, reply.answers) == ("handoff", (question,), ())


@pytest.mark.parametrize(
    ("question", "offered"),
    [
        ("Where is Dr Patterson?", ["Dr Helen Peterson"]),
        ("Where is Maria Rossi?", ["Dr Mario Rossi"]),
        ("Where is Mrs Jones?", ["Dr Mark Jones"]),
        ("Where is Smith?", ["Dr Anna Smith", "Mr Tom Smith"]),
    ],
)
def test_a_doubtful_name_is_asked_about(ask, question, offered):
    reply = ask(question).question_back
    assert [each.removeprefix("staff:") for each in reply.asks] == offered
    assert not reply.answers
    assert "room" not in reply.text
    assert "room" in reply.options[0].reply.text


@pytest.mark.parametrize(
    "question",
    [
        "Can I take a photo of the mammoth?",
        "How much is the mammoth?",
        "Where is the giant panda?",
        "When does the car park close?",
        "When does the sauna open?",
        "When did the hospital first open?",
        "I don't want Dr Jones",
        "I need a doctor urgently",
        "Where will I go?",
        "Where can I park?",
        "Where is the car park?",
        "What are the visiting hours?",
        "Is the chapel open on Sunday?",
        "Is Dr Jones a good surgeon?",
        "What time is it?",
    ],
)
def test_what_no_table_tells_is_left_to_others(ask, question):
    found = ask(question)
    assert found is None or (found.confidence < 0.3 and not found.question_back)


def test_an_empty_cell_is_admitted(ask):
    assert ask("What is Tom Smith's phone number?").reply.level == "handoff"


def test_tables_in_another_language(tmp_path):
    files = {
        "zeiten.csv": "Tag;Öffnungszeiten\nMo-Fr;9:00 - 17:00 Uhr\n24.12.;geschlossen\n",
        "team.csv": "Vorname;Nachname;Raum\nEva;Maier;7\n",
    }
    ask = asker(kiosk_with(tmp_path, files, "de"))
    assert "von 9:00 bis 17:00" in ask("Haben Sie am Montag geöffnet?").reply.text
    assert ask("Wo finde ich Frau Meyer?").reply.text == "Eva Maier finden Sie hier: Raum 7."


def test_the_operator_is_told_of_faults_and_the_recogniser_of_names(tmp_path):
    kiosk = kiosk_with(tmp_path, FILES)
    assert "Dr Mark Jones" in kiosk_names(kiosk)
    assert any('"Bank holidays" is no day' in each for each in Review(tmp_path).warnings)
    (tmp_path / "tables/staff.toml").write_text('say = "{name} is in {rom}."')
    with pytest.raises(InputError, match=r'staff\.toml: "rom" is no column'):
        read_content(kiosk)


def test_the_museum_answers_from_its_tables(desk):
    assert desk.ask("Are you open on Friday at 8 pm?").text.startswith("Yes. On Fridays")
    assert desk.ask("And on Mondays?").text.endswith("We are closed on Mondays.")
    assert "Ice Age Room" in desk.ask("Where do you keep the mammoth?").text

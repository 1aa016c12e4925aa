import re
import shutil

import pytest
import typer

from avatar.commands import test as command
from avatar.commands.ask import ask
from avatar.errors import InputError
from avatar.factories.fetching import fetch_models
from avatar.kiosk.folder import CONFIGS, open_kiosk
from avatar.testing.cases import read_visits
from avatar.testing.wanted import judge, parse_wanted
from bus.events import Reply
from models.store import ModelError

CAFE = Reply(text="Tea is £5.50 at the piano.", answers=("cafe",), level="intent")
SORRY = Reply(text="Sorry.", level="handoff")
DO_YOU_MEAN = Reply(text="Do you mean: cafe?", asks=("cafe",), level="intent", question="yes_no")


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("AVATAR_STATE", str(tmp_path / "state"))

    def run(kiosk, **options):
        with pytest.raises(typer.Exit) as ended:
            command.test(kiosk, **options)
        return ended.value.exit_code, capsys.readouterr().out

    return run


@pytest.mark.parametrize(
    ("wanted", "reply", "expected"),
    [
        ("none | Cafe", CAFE, ("right", True)),
        ("cafe ~tea is £5.50", CAFE, ("right", True)),
        ("~£5", CAFE, ("wrong", False)),
        ("~no.", CAFE, ("wrong", False)),
        ("cafe+shop", CAFE, ("wrong", False)),
        ("none", CAFE, ("wrong", False)),
        ("?", CAFE, ("wrong", False)),
        ("none", SORRY, ("right", True)),
        ("cafe", SORRY, ("refused", False)),
        ("cafe", Reply(), ("refused", False)),
        ("?cafe", DO_YOU_MEAN, ("right", True)),
        ("cafe", DO_YOU_MEAN, ("asked", True)),
        ("none", DO_YOU_MEAN, ("asked", True)),
        ("shop", DO_YOU_MEAN, ("asked", False)),
        ("? ~name", DO_YOU_MEAN, ("asked", False)),
    ],
)
def test_verdicts(wanted, reply, expected):
    assert judge(parse_wanted(wanted, ""), reply) == expected


def test_a_file_as_a_spreadsheet_saves_it(tmp_path):
    file = tmp_path / "tests.csv"
    file.write_text(
        "Ours;;\r\n\r\nNote;Wanted;Question\r\n;;Hi, you\r\nx;;\r\n;a;> Yes", "utf-8-sig"
    )
    [visit] = read_visits(file, open_kiosk())
    assert [(case.question, case.written) for case in visit] == [("Hi, you", ""), ("Yes", "a")]


@pytest.mark.parametrize("row", ["Hi,", ",a", "> Yes,a", "Hi,~", "Hi, you,a", "x" * 2001 + ",a"])
def test_an_unusable_row_is_named(tmp_path, row):
    (file := tmp_path / "tests.csv").write_text(f"question,wanted\n{row}\n")
    with pytest.raises(InputError, match="row 2"):
        read_visits(file, open_kiosk())


@pytest.mark.parametrize("name", ["museum", "rental"])
def test_the_examples_pass(run, name):
    status, printed = run(CONFIGS / name, strict=True)
    assert status == 0, printed


def test_a_deleted_row_fails_and_is_reported_as_broken(run, tmp_path):
    kiosk = shutil.copytree(CONFIGS / "starter", tmp_path / "kiosk")
    assert run(kiosk)[0] == 0
    rows = (kiosk / "answers.csv").read_bytes().splitlines(keepends=True)
    (kiosk / "answers.csv").write_bytes(b"".join(row for row in rows if b"toilet" not in row))
    status, printed = run(kiosk)
    assert status == 1
    assert "tests.csv, row 3" in printed
    assert "broken: Where can I find a toilet? (was right" in printed


BOOKING = """
from avatar.api import skill

@skill(examples=["Book a tour for two people", "I want to book a tour"], acts=True)
def book(people: int) -> str:
    'Book a tour'
    with open({log!r}, "a") as log:
        log.write(str(people))
    return "Booked."
"""


def test_a_skill_acts_only_when_told_to_and_then_for_each_visitor(run, tmp_path):
    kiosk, log = shutil.copytree(CONFIGS / "starter", tmp_path / "kiosk"), tmp_path / "log"
    (kiosk / "skills.py").write_text(BOOKING.format(log=str(log)))
    visit = "I want to book a tour,book\n> Three,? ~people: 3\n> Yes,book ~Booked\n"
    (kiosk / "tests.csv").write_text(f"question,wanted\n{visit * 2}")
    assert "4 right, 0 asked, 0 refused, 2 wrong" in run(kiosk)[1]
    assert not log.exists()
    status, printed = run(kiosk, act=True)
    assert status == 0, printed
    ask("Book a tour for two people", kiosk, act=True)
    assert log.read_text() == "332"


def test_a_spoken_dialogue_is_heard(run, tmp_path):
    (file := tmp_path / "t.csv").write_text(
        "question,wanted\nIs there wifi?,wifi\n>Thank you,hours"
    )
    _, printed = run(CONFIGS / "starter", file=file, spoken=True)
    assert "1 right, 0 asked, 0 refused, 1 wrong" in printed
    assert "got:      thanks" in printed


def test_questions_whose_language_has_no_voice_are_listed_and_fail_the_run(
    run, tmp_path, monkeypatch
):
    def fetch_english(models, store):
        if any("de_DE" in model.name for model in models):
            raise ModelError("It could not be downloaded.")
        fetch_models(models, store)

    monkeypatch.setattr(command, "fetch_models", fetch_english)
    (tmp_path / "kiosk.toml").write_text('languages = ["en", "de"]')
    (tmp_path / "answers.csv").write_text("id,questions,answer\nshop,Where is the shop?,Here.")
    (tmp_path / "tests.csv").write_text(
        "question,wanted,language\nWhere is the shop?,shop,\nWo ist der Laden?,shop,\nShop,shop,DE"
    )
    status, printed = run(tmp_path, spoken=True)
    assert status == 1 and "1 right" in printed
    assert re.search("lack of a voice: .*row 3; .*row 4", printed)

"""`avatar init`, `check` and `ask`, as an operator runs them."""

import json
import subprocess

import pytest

from avatar.kiosk.folder import CONFIGS
from tests.live.engine import AVATAR


def avatar(*arguments, stdin=""):
    command = [*AVATAR, *map(str, arguments)]
    return subprocess.run(command, input=stdin, capture_output=True, text=True)


def test_a_new_kiosk_passes_its_check_and_answers(tmp_path):
    assert avatar("init", tmp_path).returncode == 0
    assert avatar("init", tmp_path).returncode == 2
    assert "0 errors and 0 warnings" in avatar("check", tmp_path).stdout
    asked = avatar("ask", "--kiosk", tmp_path, "--json", stdin="Any wifi?\n\nWho won the match?\n")
    lines = [json.loads(line) for line in asked.stdout.splitlines()]
    assert [(line["answers"], line["level"]) for line in lines] == [
        (["wifi"], "intent"),
        ([], "handoff"),
        ([], "handoff"),
    ]


@pytest.mark.parametrize("name", ["museum", "rental"])
def test_the_examples_pass_their_check_which_prints_the_matrix(name):
    checked = avatar("check", CONFIGS / name)
    # A mirror of the hub may lack the voices of the further languages.
    warnings = [line for line in checked.stderr.splitlines() if "shown as captions" not in line]
    assert (checked.returncode, warnings) == (0, [])
    assert "stop_on_palm" in checked.stdout


def test_one_check_finds_every_fault(tmp_path):
    (tmp_path / "matrix.toml").write_text("[rules.wave_back]\npriorty = 1")
    (tmp_path / "answers.csv").write_text(
        "id,questions,answer\n"
        "hours,When do you close?|When do you open?|Is there a restroom?,Six.\n"
        "hours,Why?,So.\n"
        "shop,Where is the shop?,\n"
        "wc,Where is the restroom?|I need a toilet,Left.\n"
        "late,When do you close?,Nine.\n"
    )
    checked = avatar("check", tmp_path)
    assert checked.returncode == 1
    for fault in (
        'row 3: the id "hours" is a duplicate',
        'row 4: "shop" has no answer',
        'row 6: "late" is confused with "hours"',
        'row 2: "hours" may be confused with "wc"',
        'rule "wave_back": "priorty"',
    ):
        assert fault in checked.stderr

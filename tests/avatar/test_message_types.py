import runpy
from pathlib import Path

SCRIPT = Path(__file__).parents[2] / "scripts" / "make_message_types.py"


def test_the_typescript_types_are_those_of_the_schema():
    script = runpy.run_path(str(SCRIPT))
    assert script["TARGET"].read_text("utf-8") == script["typescript"](), f"Run {SCRIPT.name}"

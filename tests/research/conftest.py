import sys
from types import SimpleNamespace

import pytest

from avatar.cli import main
from avatar.research.replay import Replayer
from tests.research.scripted import Scene, record, scripted


@pytest.fixture(scope="session")
def recording(tmp_path_factory):
    """A greeting, two questions, an interruption by a raised palm, and a departure."""
    (file,) = record(tmp_path_factory.mktemp("recording"), scripted(Scene.visit))
    return file


@pytest.fixture(scope="session")
def replayer():
    """It keeps its models, so that they are loaded once for all the tests."""
    return Replayer(perceive=True)


@pytest.fixture
def avatar_replay(monkeypatch, capfd):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["avatar", "replay", *map(str, arguments)])
        capfd.readouterr()
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capfd.readouterr()
        return SimpleNamespace(status=stop.value.code, out=out, err=err)

    return run

import pytest

from tests.agents.nlp.desk import Desk, load_agents


@pytest.fixture(scope="session")
def museum():
    return load_agents()


@pytest.fixture
def desk(museum):
    return Desk(museum)


@pytest.fixture
def make_desk(tmp_path):
    def make(answers, settings="", skills="", guide=""):
        (tmp_path / "documents").mkdir(exist_ok=True)
        files = {"answers.csv": answers, "kiosk.toml": settings, "skills.py": skills}
        for name, text in (files | {"documents/guide.md": guide}).items():
            (tmp_path / name).write_text(text)
        return Desk(load_agents(tmp_path, tmp_path / "cache"))

    return make

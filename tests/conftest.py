import os
from pathlib import Path

import pytest
from hypothesis import settings

from models.runtime import Runtime
from tests.live.engine import Engine

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The evaluation data, which is not part of the project."""
    folder = Path(os.environ.get("AVATAR_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("no evaluation data: set AVATAR_DATA to its folder")
    return folder


@pytest.fixture(scope="session")
def runtime():
    return Runtime(device="cpu")


@pytest.fixture(scope="session")
def engine():
    """The museum, running for real. Tests that harm it start their own."""
    with Engine() as running:
        yield running


def pytest_sessionfinish(session):
    """In CI a skipped test fails the run, unless it needs a GPU."""
    if hasattr(session.config, "workerinput"):  # Its reports go to the process that started it.
        return
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    skipped = [r.nodeid for r in reporter.stats.get("skipped", []) if "gpu" not in r.keywords]
    if skipped and os.environ.get("CI"):
        reporter.write_line(f"\nSkipped in CI: {', '.join(skipped)}")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED

import os
import tempfile
from itertools import chain, zip_longest
from pathlib import Path

import pytest
from hypothesis import settings

from models.runtime import Runtime
from tests.live.engine import Engine, inspectable_museum
from tests.programs import DEBIAN_PACKAGES, need, need_a_network_namespace

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

# The names and counts of this user's own kiosks must not bear on a test, nor be changed by one.
_state = tempfile.TemporaryDirectory(prefix="avatar-test-")
os.environ["AVATAR_STATE"] = _state.name

# Every server that a test talks to is on this machine.
for variable in [name for name in os.environ if name.lower().endswith("_proxy")]:
    del os.environ[variable]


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
def engine(tmp_path_factory):
    """The museum, running for real. Tests that harm it start their own."""
    with Engine(inspectable_museum(tmp_path_factory.mktemp("kiosk"))) as running:
        yield running


@pytest.fixture(autouse=True)
def network_namespace(request):
    """Such a test runs `ip` inside `unshare`, where its absence would only be an exit status."""
    if "with_only_loopback" in request.node.name:
        need_a_network_namespace()


def skip_without_program():
    """Any test or fixture may simply run a system program, and needs no mark for it."""
    try:
        return (yield)
    except FileNotFoundError as error:
        if error.filename in DEBIAN_PACKAGES:
            need(error.filename)
        raise


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup():
    return (yield from skip_without_program())


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    return (yield from skip_without_program())


def pytest_collection_modifyitems(items):
    """The slow files come first, so that neither worker ends on one.

    Those with a browser take turns with the others, which mostly wait.
    """
    files = list(dict.fromkeys(item.path for item in items))
    web = [file for file in files if file.parent.name == "web"]
    live = [file for file in files if file.parent.name in ("live", "reader")]
    order = dict.fromkeys([*chain.from_iterable(zip_longest(web, live)), *files])
    places = {file: place for place, file in enumerate(order)}
    items.sort(key=lambda item: places[item.path])


def pytest_sessionfinish(session):
    """In CI a skipped test fails the run, unless it needs a GPU."""
    if hasattr(session.config, "workerinput"):  # Its reports go to the process that started it.
        return
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    skipped = [r.nodeid for r in reporter.stats.get("skipped", []) if "gpu" not in r.keywords]
    if skipped and os.environ.get("CI"):
        reporter.write_line(f"\nSkipped in CI: {', '.join(skipped)}")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED

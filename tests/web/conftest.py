import pytest

from tests.web.browser import DEVICES, FAKE_DEVICES, NO_WEBGL, chromium, new_page
from tests.web.scripted import Scripted, museum


@pytest.fixture(autouse=True)
def state(tmp_path, monkeypatch):
    monkeypatch.setenv("AVATAR_STATE", str(tmp_path / "state"))


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session: Playwright's event loop would be in the way of async tests."""
    with chromium(FAKE_DEVICES, "--deny-permission-prompts", *NO_WEBGL) as launched:
        yield launched


@pytest.fixture
def page(browser):
    with new_page(browser, permissions=DEVICES, reduced_motion="reduce") as opened:
        yield opened


@pytest.fixture
def scripted():
    with Scripted(museum()) as running:
        yield running

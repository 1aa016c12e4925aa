import pytest

from tests.arbitrator.scene import Scene


@pytest.fixture
def scene():
    """A session with a microphone and no camera."""
    return Scene()


@pytest.fixture
def seen():
    """A visitor whom the camera sees, and who has been greeted."""
    return Scene().arrive()

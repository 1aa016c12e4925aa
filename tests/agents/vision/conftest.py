import pytest

from agents.vision.agent import VisionAgent
from agents.vision.settings import VisionSettings
from agents.vision.sight import Sight
from models.vision.source import LANDMARKS


@pytest.fixture(scope="module")
def agent(runtime):
    runtime.store.fetch(LANDMARKS)
    return VisionAgent(Sight(runtime), VisionSettings())

"""The vision agent's recipe."""

from avatar.kiosk.folder import Kiosk
from bus.core import Agent
from models.runtime import Runtime
from models.store import Model
from models.vision.source import LANDMARKS


def models(kiosk: Kiosk) -> tuple[Model, ...]:
    return (LANDMARKS,)


def load(kiosk: Kiosk, runtime: Runtime) -> Agent:
    from agents.vision.agent import VisionAgent
    from agents.vision.sight import Sight

    sight = Sight(runtime)
    sight.warm_up()
    return VisionAgent(sight, kiosk.settings.vision)

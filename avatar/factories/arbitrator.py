"""Makes the arbitrator from a kiosk."""

from avatar.drivers.arbitration import ArbitratorAgent
from avatar.kiosk.folder import Kiosk
from avatar.kiosk.matrix import kiosk_matrix
from avatar.kiosk.phrases import all_phrases
from models.runtime import Runtime
from models.store import Model


def models(kiosk: Kiosk) -> tuple[Model, ...]:
    return ()


def load(kiosk: Kiosk, runtime: Runtime) -> ArbitratorAgent:
    return ArbitratorAgent(kiosk_matrix(kiosk), kiosk.settings.turns, all_phrases(kiosk))

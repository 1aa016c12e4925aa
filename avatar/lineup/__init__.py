"""Which agents a kiosk runs, and how each is made from the kiosk's folder."""

from collections.abc import Iterable
from importlib import import_module
from typing import Protocol, cast

from avatar.kiosk.folder import Kiosk
from bus.core import Agent
from models.runtime import Runtime
from models.store import Model

BUILT_IN = ("voice", "speaker", "nlp", "vision", "arbitrator")


class Recipe(Protocol):
    """Each module of this package is one.

    One that also has `reload(agent, kiosk)` is given the kiosk again, on a thread, whenever a file
    in its folder is saved. If that raises `InputError`, the agent goes on as it was.
    """

    def models(self, kiosk: Kiosk) -> tuple[Model, ...]:
        """What must be in the store before `load`. This imports no model library."""

    def load(self, kiosk: Kiosk, runtime: Runtime) -> Agent: ...


def agent_names(kiosk: Kiosk) -> tuple[str, ...]:
    return BUILT_IN


def recipe(name: str) -> Recipe:
    return cast(Recipe, import_module(f"avatar.lineup.{name}"))


def kiosk_models(kiosk: Kiosk, names: Iterable[str]) -> list[Model]:
    return [model for name in names for model in recipe(name).models(kiosk)]

"""Which agents a kiosk runs, and how each is made from the kiosk's folder."""

import re
from collections.abc import Iterable
from importlib import import_module
from typing import Protocol, cast

from avatar.errors import InputError
from avatar.kiosk.folder import Kiosk
from avatar.lineup.plugin import PluginRecipe
from bus.core import Agent
from models.runtime import Runtime
from models.store import Model

BUILT_IN = ("voice", "speaker", "nlp", "vision", "arbitrator")
_RESERVED = (*BUILT_IN, "gateway", "broker", "journal")


class Recipe(Protocol):
    """Each built-in agent's module in this package is one.

    One that also has `reload(agent, kiosk)` is given the kiosk again, on a thread, whenever a file
    in its folder is saved. If that raises `InputError`, the agent goes on as it was.
    """

    def models(self, kiosk: Kiosk) -> tuple[Model, ...]:
        """What must be in the store before `load`. This imports no model library."""

    def load(self, kiosk: Kiosk, runtime: Runtime) -> Agent: ...


def agent_names(kiosk: Kiosk) -> tuple[str, ...]:
    for name in kiosk.settings.agents:
        if name in _RESERVED or not re.fullmatch("[a-z][a-z0-9_]*", name):
            raise InputError(
                f'{kiosk.folder / "kiosk.toml"}: "{name}" cannot name a third-party agent. '
                "Use the lower-case name that its package gives it."
            )
    return (*BUILT_IN, *kiosk.settings.agents)


def recipe(name: str) -> Recipe:
    if name not in BUILT_IN:
        return PluginRecipe(name)
    return cast(Recipe, import_module(f"avatar.lineup.{name}"))


def kiosk_models(kiosk: Kiosk, names: Iterable[str]) -> list[Model]:
    return [model for name in names for model in recipe(name).models(kiosk)]

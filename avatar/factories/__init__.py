"""Which agents a kiosk runs, and how each is made from the kiosk's folder."""

import re
from collections.abc import Callable, Iterable
from importlib import import_module
from typing import Any, Protocol, cast, runtime_checkable

from agents.nlp.content import Content
from avatar.errors import InputError
from avatar.factories.plugin import PluginRecipe
from avatar.kiosk.folder import Kiosk
from bus.core import Agent
from models.runtime import Runtime
from models.store import Model

BUILT_IN = ("voice", "speaker", "nlp", "vision", "arbitrator")
_RESERVED = (*BUILT_IN, "gateway", "broker", "journal")


class Recipe(Protocol):
    """Each built-in agent's module in this package is one."""

    def models(self, kiosk: Kiosk) -> tuple[Model, ...]:
        """What must be in the store before `load`. This imports no model library."""

    def load(self, kiosk: Kiosk, runtime: Runtime) -> Agent: ...


@runtime_checkable
class ContentRecipe(Recipe, Protocol):
    """Of an agent that draws on the content. Given none, it reads the kiosk's folder."""

    def load(self, kiosk: Kiosk, runtime: Runtime, content: Content | None = None) -> Agent: ...

    def reload(self, agent: Any, kiosk: Kiosk, content: Content) -> None:
        """Called on a thread, with each new version that has passed its checks."""


@runtime_checkable
class StagedRecipe(Protocol):
    """Of an agent that, after a crash, can serve most visitors before it has loaded everything."""

    def load_first(
        self, kiosk: Kiosk, runtime: Runtime, content: Content
    ) -> tuple[Agent, Callable[[], None]]:
        """Also gives what loads the rest, to be called on a thread."""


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
    return cast(Recipe, import_module(f"avatar.factories.{name}"))


def kiosk_models(kiosk: Kiosk, names: Iterable[str]) -> list[Model]:
    return [model for name in names for model in recipe(name).models(kiosk)]

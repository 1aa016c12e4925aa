"""Third-party agents, which packages register through an entry point."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import TYPE_CHECKING, Any

from avatar.errors import InputError
from avatar.kiosk.folder import Kiosk
from bus.core import Agent
from models.runtime import Runtime
from models.store import Model

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

GROUP = "avatar_engine.agents"


@dataclass(frozen=True)
class Setup:
    """What an entry point is called with. It returns an `Agent`."""

    options: Mapping[str, Any]
    """The agent's table in kiosk.toml."""
    folder: Path
    """The kiosk's."""
    language: str
    _runtime: Runtime = field(default_factory=Runtime, repr=False)

    def onnx(self, path: Path, *, threads: int = 1, keep_memory: bool = True) -> "InferenceSession":
        """Loads a model on the engine's device. One that runs seldom need not `keep_memory`."""
        return self._runtime.onnx(path, threads=threads, keep_memory=keep_memory)


@dataclass(frozen=True)
class PluginRecipe:
    name: str

    def models(self, kiosk: Kiosk) -> tuple[Model, ...]:
        """It brings its own, so this only makes sure that it is installed."""
        self._entry_point(kiosk)
        return ()

    def load(self, kiosk: Kiosk, runtime: Runtime) -> Agent:
        entry, settings = self._entry_point(kiosk), kiosk.settings
        setup = Setup(settings.agents[self.name], kiosk.folder, settings.language, runtime)
        try:
            agent = entry.load()(setup)
        except ImportError as error:
            raise InputError(
                f'The agent "{self.name}" cannot start ({error}). Install what it needs.'
            ) from error
        if not isinstance(agent, Agent):
            raise InputError(f'The agent "{self.name}": {entry.value} must return an `Agent`.')
        return agent

    def _entry_point(self, kiosk: Kiosk) -> EntryPoint:
        installed = entry_points(group=GROUP)
        if self.name not in installed.names:
            raise InputError(
                f'{kiosk.folder / "kiosk.toml"}: no installed package has the agent "{self.name}". '
                f"Install its package, or use one of: {', '.join(sorted(installed.names))}."
            )
        return installed[self.name]

"""What every format does."""

from abc import ABC, abstractmethod
from pathlib import Path

from avatar.research.decisions import Difference
from avatar.research.replay import Replay
from bus.events import Event


class Export(ABC):
    wants_media = False  # One that does not may still be given it, and passes it over.

    @abstractmethod
    def __init__(self, path: Path, replay: Replay) -> None: ...

    @abstractmethod
    def add(self, item: Event | Difference) -> None: ...

    @abstractmethod
    def close(self) -> None: ...

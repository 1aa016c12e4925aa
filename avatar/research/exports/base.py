"""What every format does."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from avatar import private
from avatar.research.annotations import Annotation, Annotator
from avatar.research.decisions import Difference
from avatar.research.replay import Replay
from bus.events import Event


class Export(ABC):
    """It writes to a draft, which gets its name only once every export of the replay is whole."""

    wants_media = False  # One that does not may still be given it, and passes it over.

    @abstractmethod
    def __init__(self, path: Path, replay: Replay) -> None: ...

    @abstractmethod
    def add(self, item: Event | Difference) -> None: ...

    @abstractmethod
    def close(self) -> None: ...

    def will_be(self, path: Path, among: Sequence[Path]) -> None:  # noqa: B027
        """Where it and the replay's other exports end up, for a format that links to files."""

    def abandon(self) -> None:
        """In place of `close`, when the draft is to be deleted."""
        with suppress(Exception):  # What went wrong first is what the user needs to know.
            self.close()


class TierExport(Export):
    """A format that is written at the end, from the annotations."""

    def __init__(self, path: Path, replay: Replay) -> None:
        self._file = private.create_file(path)
        self._replay = replay
        self._annotator = Annotator(replay.start_ms)

    def add(self, item: Event | Difference) -> None:
        if isinstance(item, Event):
            self._annotator.follow(item)

    def close(self) -> None:
        with self._file:
            self._file.write(self._text(self._annotator.tiers()).encode(errors="replace"))

    def abandon(self) -> None:
        self._file.close()

    @abstractmethod
    def _text(self, tiers: dict[str, list[Annotation]]) -> str: ...

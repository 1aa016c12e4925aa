"""What `avatar replay` does with one file."""

import secrets
import sys
from dataclasses import dataclass
from pathlib import Path

from avatar.errors import InputError
from avatar.research.anonymising import anonymise
from avatar.research.replay import Replay, Replayer
from avatar.research.terminal import show


@dataclass(frozen=True)
class Options:
    """All that a result depends on, beside the files. A change to any of it ends resuming."""

    kiosk: Path | None = None
    matrix: Path | None = None
    perceive: bool = False
    observe: bool = False
    act: bool = False
    as_json: bool = False
    verify: bool = False

    def replayer(self) -> Replayer:
        return Replayer(self.kiosk, self.matrix, self.perceive, act=self.act, observe=self.observe)


@dataclass(frozen=True)
class Task:
    file: Path
    session: str
    exports: tuple[Path, ...] = ()
    copy: Path | None = None  # An anonymised one, which is written first and replayed instead.

    @property
    def outputs(self) -> tuple[Path, ...]:
        """Every file that it writes."""
        return (*self.exports, self.copy) if self.copy else self.exports


@dataclass(frozen=True)
class Result:
    status: int = 0
    error: str = ""  # Why the file could not be used.
    resumed: bool = False


class Performer:
    """Loads each model once, for all the tasks that it is given."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.replayer = options.replayer()

    def open(self, task: Task) -> Replay:
        # The keys of what skills do are made from the session, and must not come again.
        suffix = f"-{secrets.token_hex(8)}" if self.options.act else ""
        if task.copy:
            for warning in anonymise(task.file, task.copy):
                print(f"{task.file}: {warning}.", file=sys.stderr)
        return self.replayer.open(task.copy or task.file, task.session + suffix)

    def perform(self, task: Task) -> Result:
        try:
            return Result(0 if self._replay(task) else 1)
        except InputError as error:
            print(error, file=sys.stderr)
            return Result(2, str(error))

    def _replay(self, task: Task) -> bool:
        options = self.options
        return show(self.open(task), task.exports, as_json=options.as_json, verify=options.verify)

"""What `avatar replay` does with one file."""

import secrets
import sys
from dataclasses import dataclass, replace
from pathlib import Path

from avatar.errors import InputError
from avatar.research.anonymising import anonymise
from avatar.research.exports import export
from avatar.research.replay import Replay, Replayer
from avatar.research.study.measures import Watched
from avatar.research.study.summary import keep_part
from avatar.research.terminal import show
from avatar.research.wording import printable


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
    against: Path | None = None  # The matrix or kiosk of side B.

    @property
    def rule_names(self) -> list[str]:
        """Of side A, and of side B if there is one. Empty for a file's own."""
        sides = [self, self.side_b()] if self.against else [self]
        names = [" with ".join(str(path) for path in (s.kiosk, s.matrix) if path) for s in sides]
        return [printable(name) for name in names]

    def side_b(self) -> "Options":
        if self.against and self.against.is_dir():
            return replace(self, kiosk=self.against, matrix=None, against=None)
        return replace(self, matrix=self.against, against=None)

    def replayer(self) -> Replayer:
        return Replayer(self.kiosk, self.matrix, self.perceive, act=self.act, observe=self.observe)


@dataclass(frozen=True)
class Task:
    file: Path
    session: str
    exports: tuple[Path, ...] = ()
    copy: Path | None = None  # An anonymised one, which is written first and replayed instead.
    part: Path | None = None  # Where its rows of the summary go.

    @property
    def outputs(self) -> tuple[Path, ...]:
        """Every file that it writes."""
        return (*self.exports, *filter(None, (self.copy, self.part)))


@dataclass(frozen=True)
class Result:
    status: int = 0
    error: str = ""  # Why the file could not be used.
    resumed: bool = False


class Performer:
    """Loads each model once, for all the tasks that it is given."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self._other = options.side_b().replayer() if options.against else None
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
        as_json, verify = self.options.as_json, self.options.verify
        if task.part is None:
            return show(self.open(task), task.exports, as_json=as_json, verify=verify)
        watched, passed = Watched(self.open(task), observed=self.options.observe), True
        if as_json or verify:
            passed = show(watched.replay, task.exports, as_json=as_json, verify=verify)
        elif task.exports:
            export(watched.replay, *task.exports)
        visits = [watched.visit()]
        for fault in () if as_json or verify else watched.replay.faults:
            print(f"{task.file}: {fault}.", file=sys.stderr)
        if self._other:
            self._other.kiosk.use_packs()  # A process has one kiosk's language packs at a time.
            try:
                visits.append(Watched(self._other.open(watched.replay.path, task.session)).visit())
            finally:
                self.replayer.kiosk.use_packs()
        keep_part(task.part, visits)
        return passed

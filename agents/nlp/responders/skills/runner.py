"""A process that loads a kiosk's skills and runs them, one call at a time."""

import logging
import math
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path

from agents.nlp.responders.skills import ledger
from agents.nlp.responders.skills.declaration import Skill
from agents.nlp.responders.skills.outcome import Late, Outcome, run

log = logging.getLogger(__name__)

LOADING_S = 60
_NICENESS = 10  # Any lower, and an ordinary skill would wait long on a busy machine.
_LAST_RESORT_S = 2  # After a deadline, for a runner whose warden has been killed.


@dataclass(frozen=True)
class Source:
    """One version of a kiosk's skills. It is pickled."""

    load: Callable[[Path], Iterable[Skill]]  # Is given an empty folder to use.
    acts: Path  # The ledger's folder.
    imports: tuple[str, ...] = ()  # Made once for all runners. They must start no thread.


@dataclass(frozen=True)
class Call:
    number: int
    skill: str
    arguments: bytes  # Pickled.
    deadline_s: float
    key: str | None  # Of an act.


@dataclass(frozen=True)
class Logged:
    logger: str
    level: int
    text: str


class Runner(logging.Handler):
    """It sends an outcome and its processor time once loaded and after each call, and logs."""

    def __init__(self, warden: Connection) -> None:
        super().__init__()
        self._warden = warden
        self._sending = threading.RLock()
        self._is_running = self._is_late = False

    def serve(self, source: Source, scratch: Path) -> None:
        os.nice(_NICENESS)
        logging.getLogger().handlers = [self]
        signal.signal(signal.SIGUSR1, self._interrupt)
        signal.alarm(LOADING_S + _LAST_RESORT_S)
        try:
            skills = {skill.id: skill for skill in source.load(scratch)}
        except Exception as error:
            log.error("The skills could not be loaded again: %s", error)
            return
        outcome: Outcome = "unknown"
        began_s = _processor_s()
        while True:
            signal.alarm(0)
            for stream in (sys.stdout, sys.stderr):
                with suppress(OSError, ValueError):
                    stream.flush()
            self._send((outcome, _processor_s() - began_s))
            call: Call = self._warden.recv()
            signal.alarm(math.ceil(call.deadline_s) + _LAST_RESORT_S)
            threads, began_s = threading.active_count(), _processor_s()
            outcome = self._answer(call, skills[call.skill], source.acts)
            if self._is_late and threading.active_count() > threads:
                return  # Nothing else would stop a thread that it left at work.

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(Exception):  # A fault in a log line must not cost the answer.
            self._send(Logged(record.name, record.levelno, self.format(record)))

    def _answer(self, call: Call, skill: Skill, acts: Path) -> Outcome:
        work = partial(self._run, skill, call.arguments)
        try:
            self._is_late, self._is_running = False, True
            outcome = work() if call.key is None else ledger.once(acts, call.key, work)
            self._is_running = False
        except Late:
            return "unknown"
        return outcome

    def _run(self, skill: Skill, arguments: bytes) -> Outcome:
        outcome = run(skill, pickle.loads(arguments))
        # A skill that caught `Late` may report a failure which it cannot know of.
        return "unknown" if self._is_late else outcome

    def _interrupt(self, *_: object) -> None:
        if self._is_running:
            self._is_late, self._is_running = True, False
            raise Late

    def _send(self, message: object) -> None:
        with self._sending:
            self._warden.send(message)


def _processor_s() -> float:
    """With that of the programs which a skill ran."""
    return sum(os.times()[:4])

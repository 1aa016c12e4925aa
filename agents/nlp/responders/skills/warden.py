"""The process that hands calls to runners, and stops those that are late.

It has one thread and runs no skill, so it can fork safely, which nlp cannot. It ends with nlp, once
the acts that it was given are over.
"""

import logging
import os
import shutil
import signal
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from multiprocessing.connection import Connection, Pipe, wait
from pathlib import Path

from agents.nlp.responders.skills import ledger
from agents.nlp.responders.skills.outcome import Outcome
from agents.nlp.responders.skills.runner import LOADING_S, Call, Logged, Runner, Source

_MAX_RUNNERS = 16
_MAX_FOR_A_SKILL = 8
_PATIENCE_S = 0.05  # For the first runner, so that quick calls all see its variables.
_GRACE_S = 0.25  # Between interrupting a skill and killing its process.
_SPARE_S = 60  # A runner other than the first ends after this long without work.
_BUSY_SHARE = 0.03  # Of the deadline. A late skill that computed for less was only waiting.
_SLOWED_S = 60  # After a busy overrun, the skill's calls are slowed for this long:
_FREE_S, _RUN_S, _PAUSE_S = 0.1, 0.01, 0.19  # they start freely, then run in short turns.
_TICK_S, _IDLE_TICK_S = 0.01, 30


@dataclass(eq=False)
class _Job:
    call: Call
    asked_at: float
    due_at: float
    is_late: bool = False
    switch_at: float | None = None  # If it is slowed: when it is next paused, or let go on.


@dataclass(eq=False)
class _Child:
    pid: int
    pipe: Connection
    scratch: Path
    since: float  # When it was started, or was last at work.
    is_loading: bool = True
    is_paused: bool = False
    job: _Job | None = None

    def signal(self, number: int) -> None:
        """Also to the programs that its skills have started."""
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, number)

    def pause(self, is_paused: bool) -> None:
        if is_paused != self.is_paused:
            self.is_paused = is_paused
            self.signal(signal.SIGSTOP if is_paused else signal.SIGCONT)


class Warden:
    """nlp sends calls, and None when no more will come. It gets `(number, outcome)` and logs."""

    def __init__(self, nlp: Connection, source: Source, scratch: str) -> None:
        self._nlp, self._source, self._scratch = nlp, source, scratch
        self._is_open = True
        self._children: list[_Child] = []  # Oldest first.
        self._waiting: list[_Job] = []
        self._slowed_until: dict[str, float] = {}

    def serve(self) -> None:
        self._fork()
        sweep_at = 0.0
        try:
            while self._is_open or self._jobs():
                if time.monotonic() >= sweep_at:
                    ledger.sweep(self._source.acts)
                    sweep_at = time.monotonic() + _IDLE_TICK_S
                pipes = [child.pipe for child in self._children]
                pipes += [] if self._nlp.closed else [self._nlp]
                ready = wait(pipes, _TICK_S if self._jobs() else _IDLE_TICK_S)
                for child in [child for child in self._children if child.pipe in ready]:
                    self._hear(child)
                if self._nlp in ready:
                    self._hear_nlp()
                for child in list(self._children):
                    self._watch(child, time.monotonic())
                for job in list(self._waiting):
                    self._place(job, time.monotonic())
        finally:
            for child in list(self._children):
                self._end(child)

    def _jobs(self) -> list[_Job]:
        return self._waiting + [child.job for child in self._children if child.job]

    def _hear_nlp(self) -> None:
        try:
            call = self._nlp.recv()
        except (EOFError, OSError):
            self._nlp.close()
            self._is_open = False
            self._waiting = [job for job in self._waiting if job.call.key is not None]
            for child in [c for c in self._children if c.job and c.job.call.key is None]:
                self._end(child)
            return
        if call is None:
            self._is_open = False
        else:
            now = time.monotonic()
            self._waiting.append(_Job(call, now, now + call.deadline_s))

    def _hear(self, child: _Child) -> None:
        was_paused = child.is_paused
        child.pause(False)  # It may have been paused in mid-message.
        try:
            message = child.pipe.recv()
        except Exception:  # It has ended, perhaps in mid-message.
            if child.job and not child.job.is_late:
                self._warn(f"The process of the skill {child.job.call.skill} ended.")
            self._end(child)
            return
        now = time.monotonic()
        if isinstance(message, Logged):
            self._tell(message)
            child.pause(was_paused)
            return
        outcome, processor_s = message
        if child.is_loading:
            for job in self._waiting:  # Loading is not the skill's own time.
                job.due_at += now - max(child.since, job.asked_at)
        elif child.job and not child.job.is_late:
            self._finish(child.job, outcome)
        elif child.job and processor_s > _BUSY_SHARE * child.job.call.deadline_s:
            self._slow(child.job)
        child.is_loading, child.job, child.since = False, None, now

    def _watch(self, child: _Child, now: float) -> None:
        job = child.job
        if job is None:
            limit_s = LOADING_S if child.is_loading else _SPARE_S
            if now - child.since > limit_s and (child.is_loading or child is not self._children[0]):
                self._end(child)
        elif job.is_late:
            if now > job.due_at + _GRACE_S:
                self._end(child)
        elif now > job.due_at:
            self._warn(f"The skill {job.call.skill} took over {job.call.deadline_s:g} s.")
            self._finish(job, "unknown")
            job.is_late, job.due_at = True, now
            child.pause(False)
            os.kill(child.pid, signal.SIGUSR1)
        elif job.switch_at is not None and now > job.switch_at:
            child.pause(not child.is_paused)
            job.switch_at = now + (_PAUSE_S if child.is_paused else _RUN_S)

    def _slow(self, late: _Job) -> None:
        if late.switch_at is None:  # Or else slowing would keep itself going.
            self._slowed_until[late.call.skill] = time.monotonic() + _SLOWED_S

    def _place(self, job: _Job, now: float) -> None:
        if job not in self._waiting:
            return
        skill, children = job.call.skill, self._children
        is_loading = any(child.is_loading for child in children)
        if now > job.due_at and not is_loading:
            self._warn(f"The skill {skill} was not called: earlier calls are still running.")
            self._waiting.remove(job)
            self._finish(job, "unknown")
            return
        if sum(bool(c.job and c.job.call.skill == skill) for c in children) >= _MAX_FOR_A_SKILL:
            return
        is_slowed = job.call.key is None and now < self._slowed_until.get(skill, 0)
        is_patient = bool(children) and not is_slowed and self._is_soon_free(children[0], job, now)
        # A slowed skill leaves the first runner to the others.
        allowed = children[1:] if is_slowed else children[:1] if is_patient else children
        if child := next((c for c in allowed if not (c.is_loading or c.job)), None):
            self._waiting.remove(job)
            child.job, job.switch_at = job, now + _FREE_S if is_slowed else None
            child.since = now
            with suppress(OSError):  # It has just ended, which `_hear` will see.
                child.pipe.send(job.call)
        elif not (is_patient or is_loading) and len(children) < _MAX_RUNNERS:
            self._fork()

    def _is_soon_free(self, first: _Child, job: _Job, now: float) -> bool:
        is_overdue = first.job is not None and now - first.since > _PATIENCE_S
        return not is_overdue and now - job.asked_at < job.call.deadline_s / 2

    def _fork(self) -> None:
        ours, theirs = Pipe()
        scratch = Path(tempfile.mkdtemp(dir=self._scratch))
        if pid := os.fork():
            theirs.close()
            with suppress(OSError):
                os.setpgid(pid, pid)
            self._children.append(_Child(pid, ours, scratch, time.monotonic()))
            return
        try:
            os.setpgid(0, 0)
            for pipe in (ours, self._nlp, *(child.pipe for child in self._children)):
                pipe.close()
            Runner(theirs).serve(self._source, scratch)
        finally:
            os._exit(0)  # With no traceback, which might quote a visitor.

    def _end(self, child: _Child) -> None:
        child.signal(signal.SIGKILL)
        os.waitpid(child.pid, 0)
        child.pipe.close()
        self._children.remove(child)
        shutil.rmtree(child.scratch, ignore_errors=True)
        if child.job and child.job.is_late:
            self._slow(child.job)
        elif child.job:
            self._finish(child.job, "unknown")
        if child.is_loading:  # Another try would most likely end the same way.
            while self._waiting:
                self._finish(self._waiting.pop(), "unknown")

    def _finish(self, job: _Job, outcome: Outcome) -> None:
        self._tell((job.call.number, outcome))

    def _warn(self, text: str) -> None:
        self._tell(Logged(__spec__.name, logging.WARNING, text))

    def _tell(self, message: object) -> None:
        with suppress(OSError):  # nlp is gone.
            self._nlp.send(message)


def main(descriptor: int) -> None:
    os.set_inheritable(descriptor, False)
    nlp = Connection(descriptor)
    try:
        source: Source = nlp.recv()
    except (EOFError, OSError):
        return
    for name in source.imports:
        import_module(name)
    with tempfile.TemporaryDirectory(prefix="avatar-skills-") as scratch:
        Warden(nlp, source, scratch).serve()


if __name__ == "__main__":
    main(int(sys.argv[1]))
    os._exit(0)  # Whoever waits for it need not wait for the interpreter to tidy up.

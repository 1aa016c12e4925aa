"""Shares the files among processes, and prints what each printed in the order of the files."""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import (
    AbstractContextManager,
    closing,
    contextmanager,
    nullcontext,
    redirect_stderr,
    redirect_stdout,
)
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TextIO, cast

from avatar.research.corpus.pool import each_done
from avatar.research.corpus.receipts import Receipt, fingerprint
from avatar.research.corpus.task import Options, Performer, Result, Task
from avatar.research.wording import printable
from models.cores import usable_cores
from models.store import ModelError

_PERCEPTION_BYTES = 2 * 2**30  # Room for one process with all the models.


def run_corpus(
    tasks: Sequence[Task], options: Options, jobs: int | None = None, *, afresh: bool = False
) -> list[Result]:
    # Skills that act must do so in the order of the files.
    jobs = 1 if options.act else min(jobs or _fitting_jobs(tasks, options), len(tasks))
    print(f"Replaying {len(tasks)} files, {jobs} at a time.", file=sys.stderr)
    # What is printed is not kept, so a run that is wanted for that is always made again.
    resumes = any(task.outputs for task in tasks)
    resumes &= not (options.as_json or options.verify or options.act)
    results: list[Result] = []
    early: dict[int, Result] = {}
    with tempfile.TemporaryDirectory() as spool:
        work = _Work(
            len(tasks), options, Path(spool), fingerprint(options) if resumes else "", afresh
        )
        done = each_done(work, enumerate(tasks), jobs)
        with closing(done), _bar(len(tasks)) as advance:
            for number, result in done:
                if isinstance(result, ModelError):  # Every other file would fail in the same way.
                    raise result
                early[number] = result or work.crashed(number, tasks[number])
                with advance():
                    while (turn := len(results)) in early:
                        results.append(early.pop(turn))
                        work.report(turn, tasks[turn], results[turn])
    failed, resumed = (sum(bool(r.error) for r in results), sum(r.resumed for r in results))
    print(
        f"{len(tasks) - failed - resumed} replayed, {resumed} done before, {failed} failed.",
        file=sys.stderr,
    )
    return results


def _fitting_jobs(tasks: Sequence[Task], options: Options) -> int:
    needs_models = options.perceive or options.observe
    needs_models |= any(task.file.suffix.lower() != ".mcap" for task in tasks)
    if not needs_models or sys.platform == "win32":
        return usable_cores()
    memory_bytes = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return max(
        1, min(usable_cores(), memory_bytes // (_PERCEPTION_BYTES * len(options.rule_names)))
    )


@dataclass
class _Work:
    """Called in a worker. What it prints waits on disk, since an earlier file may take long."""

    count: int
    options: Options
    spool: Path
    rules: str  # Their fingerprint. Empty if the run does not resume.
    afresh: bool

    def __call__(self, numbered: tuple[int, Task]) -> Result | ModelError:
        number, task = numbered
        receipt = Receipt(task, self.rules) if self.rules else None
        with self._printed(number, "out", "w") as out, self._printed(number, "err", "w") as err:
            if receipt and not self.afresh and (warnings := receipt.earlier_warnings()) is not None:
                err.write(warnings)
                return Result(resumed=True)
            try:
                with redirect_stdout(out), redirect_stderr(err):
                    result = self._performer.perform(task)
            except ModelError as error:
                return error
            except Exception as error:  # Whatever one file sets off, the others are still wanted.
                result = _failure(task, f"{type(error).__name__}: {error}", err)
        if receipt and result.status == 0:
            with self._printed(number, "err", "r") as err:
                names = tuple(map(str, (task.file, *task.outputs)))
                receipt.keep("".join(line for line in err if line.startswith(names)))
        return result

    @cached_property
    def _performer(self) -> Performer:
        return Performer(self.options)

    def crashed(self, number: int, task: Task) -> Result:
        with self._printed(number, "out", "w"), self._printed(number, "err", "w") as err:
            cause = "its process died; if memory ran out, use fewer --jobs"
            return _failure(task, cause, err)

    def report(self, number: int, task: Task, result: Result) -> None:
        name = printable(str(task.file)).encode(errors="replace").decode()
        state = "failed" if result.error else "done before" if result.resumed else "done"
        print(f"[{number + 1}/{self.count}] {name}: {state}", file=sys.stderr, flush=True)
        for kind, stream in (("out", sys.stdout), ("err", sys.stderr)):
            path = self.spool / f"{number}.{kind}"
            is_timeline = kind == "out" and not (self.options.as_json or self.options.verify)
            if is_timeline and path.stat().st_size:
                print(f"\n{name}", flush=True)
            with path.open("rb") as printed:
                shutil.copyfileobj(printed, stream.buffer)
            stream.flush()
            path.unlink()

    def _printed(self, number: int, kind: str, mode: str) -> TextIO:
        path = self.spool / f"{number}.{kind}"
        return cast(TextIO, path.open(mode, encoding="utf-8", errors="backslashreplace"))


def _failure(task: Task, cause: str, err: TextIO) -> Result:
    error = printable(f"{task.file}: the replay failed ({cause}). Replay it alone to see more.")
    print(error, file=err)
    return Result(2, error)


@contextmanager
def _bar(total: int) -> Iterator[Callable[[], AbstractContextManager[None]]]:
    """Yields a way to count one more file, and to have the terminal meanwhile."""
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
        speed_estimate_period=3600,
    )
    task = bar.add_task("", total=total)
    is_shown = sys.stderr.isatty()

    @contextmanager
    def advance() -> Iterator[None]:
        bar.advance(task)
        if is_shown:
            bar.stop()
        yield
        if is_shown:
            bar.start()

    with bar if is_shown else nullcontext():
        yield advance

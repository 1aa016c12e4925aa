"""Runs a replay for the command line: results to standard output, all else to standard error."""

import itertools
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TextIO

from avatar.research.decisions import Difference
from avatar.research.exports import open_exports
from avatar.research.replay import Replay, time_ms
from avatar.research.timeline import Timeline
from bus.events import Event, Media, encode


def show(replay: Replay, exports_to: Sequence[Path], *, as_json: bool, verify: bool) -> bool:
    """False if it was to be verified, and failed."""
    if verify and replay.decisions is None:
        return _report_verdict(replay, sys.stderr)
    timeline = Timeline(replay.start_ms)
    changes_only = verify or bool(replay.decisions and replay.decisions.is_variant)
    notes = sys.stderr if as_json else sys.stdout
    changes = 0
    with open_exports(replay, exports_to) as exports:
        # Media moves the progress bar too, and in a replay of perception it costs nothing more.
        items = replay.run(replay.decisions is None or any(each.wants_media for each in exports))
        has_bar = sys.stderr.isatty() and not (as_json and sys.stdout.isatty())
        for item in _with_progress(replay, items) if has_bar else items:
            for export in exports:
                export.add(item)
            if isinstance(item, Difference):
                changes += 1
                print(*timeline.difference_lines(item), sep="\n", file=notes)
            elif as_json and not isinstance(item, Media):
                sys.stdout.buffer.write(encode(item) + b"\n")
            elif not (as_json or changes_only):
                for line in timeline.event_lines(item):
                    print(line)
    sys.stdout.flush()
    for fault in replay.faults:
        print(f"{replay.path}: {fault}.", file=sys.stderr)
    if changes_only and not verify:
        print(f"{replay.path}: decisions change at {changes} moments.", file=notes)
    elif changes and not verify and replay.decisions:
        print(f"{replay.path}: {replay.decisions.failure}.", file=sys.stderr)
    return _report_verdict(replay, notes) if verify else True


def _report_verdict(replay: Replay, notes: TextIO) -> bool:
    decisions = replay.decisions
    if decisions and decisions.failure is None:
        count = decisions.explained_otherwise
        aside = f" The rivals or reasons of {count} now read differently." if count else ""
        print(f"{replay.path}: verified, {decisions.compared} decisions.{aside}", file=notes)
        return True
    failure = decisions.failure if decisions else replay.failure()
    print(f"{replay.path}: not verified: {failure}.", file=sys.stderr)
    return False


def _with_progress(
    replay: Replay, items: Iterable[Event | Difference]
) -> Iterator[Event | Difference]:
    from rich import progress
    from rich.console import Console

    items = iter(items)
    yield from itertools.islice(items, 1)  # Models are fetched by now, with bars of their own.
    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    ) as bar:
        task = bar.add_task(replay.path.name, total=replay.source.duration_ms)
        for item in items:
            bar.update(task, completed=time_ms(item) - replay.start_ms)
            yield item

"""Gathers turns, and what an engine used during them, into the rows of a table."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from scripts.benchmarks.engines import Engine
from scripts.benchmarks.visits import Turn


@dataclass
class Tally:
    turns: list[Turn] = field(default_factory=list)
    cpu_s: float = 0
    wall_s: float = 0
    pss_mb: float = 0  # The most seen at the end of a stretch, with its sessions still open.
    rss_mb: float = 0

    def ms(self, percentile: int) -> float:
        return float(np.percentile([turn.ms for turn in self.turns] or [np.nan], percentile))

    @contextmanager
    def watching(self, engine: Engine) -> Iterator[None]:
        before, started_at = engine.usage(), time.monotonic()
        yield
        after = engine.usage()
        self.wall_s += time.monotonic() - started_at
        self.cpu_s += after.cpu_s - before.cpu_s
        self.pss_mb, self.rss_mb = max(self.pss_mb, after.pss_mb), max(self.rss_mb, after.rss_mb)


def print_table(title: str, tallies: Mapping[str, Tally]) -> None:
    def row(name: str, *cells: str) -> None:
        print(f"{name:<28}" + "".join(f"{cell:>9}" for cell in cells), flush=True)

    print(f"\n{title}")
    row("", "p50 ms", "p90 ms", "p95 ms", "right", "cores", "PSS MB", "RSS MB")
    for name, tally in tallies.items():
        row(
            name,
            *(f"{tally.ms(percentile):.0f}" for percentile in (50, 90, 95)),
            f"{sum(turn.right for turn in tally.turns)}/{len(tally.turns)}",
            f"{tally.cpu_s / tally.wall_s:.2f}",
            f"{tally.pss_mb:.0f}",
            f"{tally.rss_mb:.0f}",
        )

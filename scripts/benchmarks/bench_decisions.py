"""How long the arbitrator takes over one input of a seeded random lobby. Exits 1 on a miss.

That includes the snapshot taken before each input, its journal entry and the next timer.
"""

import sys
import time

import numpy as np

from avatar.drivers.arbitration import ArbitratorCore
from bus.core import Tick
from tests.arbitrator.lobby import random_scene
from tests.arbitrator.scene import Scene

MOST_P99_MS = 0.2


def main():
    inputs = random_scene(seed=1, steps=20_000).inputs[1:]
    core, took_ms = ArbitratorCore(Scene().arbitrator), []
    for event, now_ms in inputs:
        started_s = time.perf_counter()
        core.handle(event or Tick("wake"), now_ms)
        took_ms.append(1000 * (time.perf_counter() - started_s))
    p50, p99 = np.percentile(took_ms, [50, 99])
    print(f"{len(inputs)} inputs: p50 {p50:.3f} ms, p99 {p99:.3f} ms (at most {MOST_P99_MS})")
    return 0 if p99 < MOST_P99_MS else 1


if __name__ == "__main__":
    sys.exit(main())

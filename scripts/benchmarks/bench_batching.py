"""The most that batching recognition across sessions could gain on this processor.

A batch saves only what a run of a network costs whatever its size, which is mostly reading the
weights. That is timed with the smallest input, and every run starts on emptied caches. The waits
are arithmetic, and favour batching: it is free, and all sounds in a batch take equally long.
"""

import time
from collections.abc import Callable
from typing import Any
from unittest.mock import patch

import numpy as np

from models.runtime import Runtime
from models.whisper.mel import BANDS
from models.whisper.network import Network, Tree
from models.whisper.sources import whisper_model
from models.whisper.tail import SilenceTail
from scripts.benchmarks.questions import QUESTIONS
from scripts.evaluations.eval_turns import SETTLE_MS, Lobby

CORES = 2
CROWDS, BATCHES = (4, 8, 16), (2, 4, 8)
_FILLER = np.ones(2**27, np.uint8)  # More than a processor's caches hold.


def time_runs(work: Callable[[], None]) -> list[list[float]]:
    """The milliseconds of each run of the encoder, and of the decoder."""

    def timed(method: Callable[..., Any], took_ms: list[float]) -> Callable[..., Any]:
        def run(*arguments: Any) -> Any:
            _FILLER.max()
            started_s = time.thread_time()
            result = method(*arguments)
            took_ms.append(1000 * (time.thread_time() - started_s))
            return result

        return run

    encoder: list[float] = []
    decoder: list[float] = []
    with (
        patch.object(Network, "hear", timed(Network.hear, encoder)),
        patch.object(Tree, "grow", timed(Tree.grow, decoder)),
    ):
        work()
    return [encoder, decoder]


def fixed_share() -> float:
    """Of the time that the networks take over the benchmarks' questions."""
    lobby, runtime = Lobby(None, 1), Runtime("cpu")
    folder = runtime.store.path(whisper_model("base"))
    network = Network(runtime, folder, threads=1)
    state, log_weight = (each[:1] for each in SilenceTail.load(folder).after(1))

    def ask() -> None:
        for question in QUESTIONS:
            room = lobby.enter()
            room.start(question.pcm / 2**15)
            room.wait(len(question.pcm) // 16 + SETTLE_MS)

    def run_the_least() -> None:
        for _ in QUESTIONS:
            heard = network.hear(np.zeros((2, BANDS), np.float32), state, log_weight)
            network.tree(heard, [0]).grow([()])

    real, least = time_runs(ask), time_runs(run_the_least)
    fixed_ms = sum(len(runs) * np.median(each) for runs, each in zip(real, least, strict=True))
    return float(fixed_ms / sum(map(sum, real)))


def waits(crowd: int, batch: int, fixed: float) -> list[float]:
    """Until each of one core's turns is recognised, in times what one alone takes."""
    batch_time = fixed + batch * (1 - fixed)
    return [(place // batch + 1) * batch_time for place in range(crowd // CORES)]


def main() -> None:
    fixed = fixed_share()
    print(f"{fixed:.0%} of the networks' time does not depend on the size of a run.")
    print("The wait for recognition, against no batching: median, longest")
    for crowd in CROWDS:
        alone = waits(crowd, 1, fixed)
        for batch in (size for size in BATCHES if size <= crowd // CORES):
            batched = waits(crowd, batch, fixed)
            median, longest = (of(batched) / of(alone) for of in (np.median, np.max))
            print(f"{crowd:>3} sessions, in batches of {batch}: {median:.2f}, {longest:.2f}")


if __name__ == "__main__":
    main()

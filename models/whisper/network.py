"""Runs Whisper's two graphs. Any number of threads may share them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from models.runtime import Runtime

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

ALIGNMENT_FILE = "alignment.json"
OVERFLOW_FILE = "overflow.onnx"
_HIDDEN = np.float32(-1e4)

Floats = NDArray[np.float32]
Tokens = tuple[int, ...]


def graph_file(part: str, device: str) -> str:
    return f"{part}.onnx" if device == "cpu" else f"{part}-{device}.onnx"


@dataclass(frozen=True)
class Heard:
    """What the decoder attends to, by the names of its inputs."""

    inputs: Mapping[str, Floats]


class Network:
    def __init__(self, runtime: Runtime, folder: Path, threads: int) -> None:
        overflows = _sums_overflow(folder / OVERFLOW_FILE)

        def load(part: str) -> "InferenceSession":
            return runtime.onnx(
                folder / graph_file(part, "cpu"),
                for_cuda=folder / graph_file(part, "cuda"),
                threads=threads,
                shapes_vary=True,
                unsigned_weights=overflows,
                trial=_run_on_ones,
            )

        self._encoder = load("encoder")
        self._decoder = load("decoder")
        self._heard = [each.name for each in self._encoder.get_outputs()[1:]]
        self._no_past = _inputs(self._decoder, "past", 0)
        self._no_tail = _inputs(self._encoder, "tail", 0)

    def states(self, mel: Floats) -> Floats:
        [states] = self._encoder.run(["states"], {"mel": mel, **self._no_tail})
        return np.asarray(states)

    def hear(self, mel: Floats, tail: Floats, tail_log_weights: Floats) -> Heard:
        caches = self._encoder.run(self._heard, {"mel": mel, "tail": tail})
        log_weights = np.pad(tail_log_weights, (len(mel) // 2, 0))
        return Heard(dict(zip(self._heard, caches, strict=True), log_weights=log_weights))

    def tree(self, heard: Heard, prompt: Sequence[int], start: int = 0) -> "Tree":
        """The chances of the special tokens are taken after the prompt's token at `start`."""
        return Tree(self._decoder, {**heard.inputs, **self._no_past}, prompt, start)

    def attention(self, heard: Heard, tokens: Sequence[int], layers: Sequence[int]) -> list[Floats]:
        """For each of the layers, by head, token and place in the sound."""
        count = len(tokens)
        inputs = _rows(tokens, range(count), np.tri(count, dtype=bool), wanted=[0])
        names = [f"attention{layer}" for layer in layers]
        return list(self._decoder.run(names, {**heard.inputs, **self._no_past, **inputs}))


class Tree:
    """What may follow one prompt in one sound, as far as it has been worked out.

    A run reads all the weights once, so eight tokens cost little more than one.
    """

    def __init__(
        self, decoder: "InferenceSession", inputs: dict[str, Any], prompt: Sequence[int], start: int
    ) -> None:
        self.following: dict[Tokens, dict[int, float]] = {}
        """After each path, the likeliest tokens with their log probabilities, best first."""
        self.specials = np.zeros(0, np.float32)
        self._decoder = decoder
        self._inputs = inputs
        self._past = [name for name in inputs if name.startswith("past")]
        self._prompt = prompt
        self._start = start
        self._rows: dict[Tokens, list[int]] = {}  # Of the cache, for each path's tokens.
        self._size = 0

    def grow(self, paths: Iterable[Tokens]) -> None:
        """Works out what follows each path, and each of its beginnings, in one run."""
        begun = (path[:end] for path in paths for end in range(len(path) + 1))
        new = [path for path in dict.fromkeys(begun) if path not in self._rows]
        if not new:
            return
        lead = [] if self._size else list(self._prompt[:-1])
        first = self._size + len(lead)
        count, self._size = len(lead) + len(new), first + len(new)
        sees = (
            np.tri(count, self._size, dtype=bool) if lead else np.zeros((count, self._size), bool)
        )
        sees[:, len(self._prompt) - 1 :] = False
        sees[len(lead) :, : len(self._prompt)] = True
        for at, path in enumerate(new):
            self._rows[path] = [*self._rows.get(path[:-1], []), first + at] if path else []
            sees[len(lead) + at, self._rows[path]] = True
        tokens = [*lead, *(path[-1] if path else self._prompt[-1] for path in new)]
        positions = [*range(len(lead)), *(len(self._prompt) - 1 + len(path) for path in new)]
        wanted = [self._start] * bool(lead) + list(range(len(lead), count))
        names = [
            "specials",
            "candidates",
            "scores",
            *(n.replace("past", "new") for n in self._past),
        ]
        inputs = self._inputs | _rows(tokens, positions, sees, wanted)
        specials, candidates, scores, *caches = self._decoder.run(names, inputs)
        self._inputs.update(zip(self._past, caches, strict=True))
        if () in new:
            self.specials = specials
        found = zip(candidates[-len(new) :].tolist(), scores[-len(new) :].tolist(), strict=True)
        for path, each in zip(new, found, strict=True):
            self.following[path] = dict(zip(*each, strict=True))


def _sums_overflow(trial: Path) -> bool:
    """They do on x86 processors without VNNI."""
    rows, weights = np.full((64, 64), 255, np.uint8), np.full((64, 64), 127, np.int8)
    [sums] = Runtime("cpu").onnx(trial).run(None, {"rows": rows, "weights": weights})
    return bool((sums != 64 * 255 * 127).any())


def _rows(
    tokens: Sequence[int], positions: Sequence[int], sees: NDArray[np.bool_], wanted: Sequence[int]
) -> dict[str, NDArray[Any]]:
    numbers = {"tokens": tokens, "positions": positions, "wanted": wanted}
    inputs: dict[str, NDArray[Any]] = {n: np.array(each, np.int64) for n, each in numbers.items()}
    return inputs | {"mask": ~sees * _HIDDEN}


def _inputs(session: "InferenceSession", prefix: str, length: int) -> dict[str, NDArray[Any]]:
    return {
        each.name: np.ones([length if isinstance(n, str) else n for n in each.shape], np.float32)
        for each in session.get_inputs()
        if each.name.startswith(prefix)
    }


def _run_on_ones(session: "InferenceSession") -> None:
    inputs = _inputs(session, "", 2)
    if "tokens" in inputs:
        inputs |= _rows([0], [0], np.ones((1, 3), bool), [0])
    session.run(None, inputs)

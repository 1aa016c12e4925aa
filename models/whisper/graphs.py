"""Builds Whisper's encoder and decoder as ONNX graphs, from its weights alone.

The encoder ends in the keys and values that the decoder attends to, so each sound needs them
once, however often it is read. The decoder takes any number of tokens, and a mask that says which
follows which. So one run can try several continuations.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, BinaryIO

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto

from models.graph import RUNTIMES_OWN, Graph, Port
from models.whisper.mel import BANDS

WEIGHTS_FILE = "weights.bin"
_CANDIDATES = 16  # The likeliest next tokens that the decoder gives for each.
_EPSILON = 1e-5
_LEVELS = 127
_LEAST_PEAK = 0.17  # GELU goes that far below zero.
_PAGE = 1 << 16  # Weights that start on such a boundary can be mapped on any system.
_FLOAT, _INTEGER = TensorProto.FLOAT, TensorProto.INT64
_END = np.iinfo(np.int64).max

Weights = Mapping[str, NDArray[np.float32]]


class SharedWeights:
    """One file of 8-bit matrices for all the graphs, which is mapped instead of read."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._written: dict[str, TensorProto] = {}

    def tensor(self, name: str, levels: NDArray[np.int8]) -> TensorProto:
        if name not in self._written:
            offset = self._file.seek(-(-self._file.tell() // _PAGE) * _PAGE)
            length = self._file.write(levels.tobytes())
            tensor = TensorProto(name=name, data_type=TensorProto.INT8, dims=levels.shape)
            tensor.data_location = TensorProto.EXTERNAL
            for key, value in {
                "location": WEIGHTS_FILE,
                "offset": offset,
                "length": length,
            }.items():
                tensor.external_data.add(key=key, value=str(value))
            self._written[name] = tensor
        return self._written[name]


@dataclass(frozen=True)
class Plan:
    weights: Weights
    shared: SharedWeights
    layers: int
    heads: int
    in_integers: bool  # CUDA has no kernel for that, and turns the weights to floats as it loads.


def encoder(plan: Plan) -> onnx.ModelProto:
    """From `mel`, with an even number of rows, and the states of a `tail` that follows it."""
    graph = _Whisper(plan, "model.encoder")
    states = graph.convolved("conv2", graph.convolved("conv1", "mel", stride=1), stride=2)
    count = graph.node("Shape", states, end=1)
    table = graph.weight("embed_positions.weight")
    states = graph.node("Add", states, graph.node("Slice", table, graph.constant([0]), count))
    for layer in (f"layers.{number}" for number in range(plan.layers)):
        own = (graph.reshaped(each, 1, -1, graph.width) for each in graph.own(layer, states))
        mixed = graph.node("MultiHeadAttention", *own, num_heads=plan.heads, domain=RUNTIMES_OWN)
        states = graph.fed_forward(layer, graph.added(f"{layer}.self_attn", mixed, states))
    graph.name("states", graph.normalised("layer_norm", states))

    graph.module = "model.decoder"
    heard = graph.node("Concat", "states", "tail", axis=0)
    for number in range(plan.layers):
        name = f"layers.{number}.encoder_attn"
        keys, values = (graph.dense(f"{name}.{each}_proj", heard) for each in "kv")
        graph.name(f"heard_keys{number}", graph.by_head(keys, as_keys=True))
        graph.name(f"heard_values{number}", graph.by_head(values))
    inputs: dict[str, Port] = {
        "mel": (_FLOAT, ["columns", BANDS]),
        "tail": (_FLOAT, ["tail", graph.width]),
    }
    outputs: dict[str, Port] = {"states": (_FLOAT, ["n", graph.width])}
    return graph.model(inputs, outputs | graph.caches("heard"))


def decoder(plan: Plan, banned: Sequence[int], first_special: int) -> onnx.ModelProto:
    """Gives the likeliest next tokens for the `wanted` ones, and the first one's `specials`."""
    graph = _Whisper(plan, "model.decoder")
    positions = graph.node("Gather", graph.weight("embed_positions.weight"), "positions")
    states = graph.node("Add", graph.embedded("tokens"), positions)
    outputs: dict[str, Port] = {}
    for number in range(plan.layers):
        layer = f"layers.{number}"
        query, keys, values = graph.own(layer, states)
        keys, values = graph.by_head(keys, as_keys=True), graph.by_head(values)
        graph.name(f"new_keys{number}", graph.node("Concat", f"past_keys{number}", keys, axis=2))
        values = graph.node("Concat", f"past_values{number}", values, axis=1)
        values = graph.name(f"new_values{number}", values)
        mixed = graph.mixed(graph.shares(query, f"new_keys{number}", "mask"), values)
        states = graph.added(f"{layer}.self_attn", mixed, states)

        normalised = graph.normalised(f"{layer}.encoder_attn_layer_norm", states)
        query = graph.dense(f"{layer}.encoder_attn.q_proj", normalised)
        shares = graph.shares(query, f"heard_keys{number}", "log_weights")
        shares = graph.name(f"attention{number}", shares)
        outputs[f"attention{number}"] = (_FLOAT, [plan.heads, "n", "heard"])
        mixed = graph.mixed(shares, f"heard_values{number}")
        states = graph.fed_forward(layer, graph.added(f"{layer}.encoder_attn", mixed, states))

    wanted = graph.normalised("layer_norm", graph.node("Gather", states, "wanted"))
    logits = graph.dense("embed_tokens", wanted)
    chances = graph.node("Softmax", graph.node("Gather", logits, graph.constant(0)))
    graph.name("specials", graph.sliced(chances, first_special, _END))
    bans = np.zeros(len(plan.weights["model.decoder.embed_tokens.weight"]), np.float32)
    bans[list(banned)] = -1e4
    scores = graph.node("LogSoftmax", graph.node("Add", logits, graph.constant(bans)))
    scores, candidates = graph.results(2, "TopK", scores, graph.constant([_CANDIDATES]))
    graph.name("scores", scores)
    graph.name("candidates", candidates)

    inputs: dict[str, Port] = {
        "tokens": (_INTEGER, ["n"]),
        "positions": (_INTEGER, ["n"]),
        "wanted": (_INTEGER, ["wanted"]),
        "mask": (_FLOAT, ["n", "new"]),
        "log_weights": (_FLOAT, ["heard"]),
    }
    outputs["candidates"] = (_INTEGER, ["wanted", _CANDIDATES])
    outputs["scores"] = (_FLOAT, ["wanted", _CANDIDATES])
    outputs["specials"] = (_FLOAT, ["specials"])
    inputs |= graph.caches("heard") | graph.caches("past")
    return graph.model(inputs, outputs | graph.caches("new"))


def overflow_trial() -> onnx.ModelProto:
    graph = Graph()
    graph.name("sums", graph.node("MatMulInteger", "rows", "weights"))
    square = ["n", "n"]
    inputs = {"rows": (TensorProto.UINT8, square), "weights": (TensorProto.INT8, square)}
    return graph.model(inputs, {"sums": (TensorProto.INT32, square)})


class _Whisper(Graph):
    def __init__(self, plan: Plan, module: str) -> None:
        super().__init__()
        self._plan = plan
        self.module = module
        self.width = len(self._array("layer_norm.bias"))
        self._head_width = self.width // plan.heads

    def caches(self, name: str) -> dict[str, Port]:
        heads, width = self._plan.heads, self._head_width
        shapes: dict[str, list[int | str]] = {
            "keys": [heads, width, name],
            "values": [heads, name, width],
        }
        return {
            f"{name}_{kind}{number}": (_FLOAT, shape)
            for number in range(self._plan.layers)
            for kind, shape in shapes.items()
        }

    def convolved(self, name: str, rows: str, stride: int) -> str:
        """As a product, since on CUDA a convolution is planned again for each length."""
        padded = self.node("Pad", rows, self.constant([1, 0, 1, 0]))
        taps = [self.sliced(padded, at, at - 2 or _END, stride) for at in range(3)]
        windows = self.node("Concat", *taps, axis=1)
        matrix = self._array(f"{name}.weight").transpose(0, 2, 1).reshape(self.width, -1)
        product = self.node("MatMul", windows, self.constant(matrix.T))
        return self.node("Gelu", self.node("Add", product, self.weight(f"{name}.bias")))

    def embedded(self, tokens: str) -> str:
        levels, steps = self._quantised("embed_tokens")
        rows = self.node("Gather", self._shared("embed_tokens.rows", levels), tokens)
        scales = self.node("Gather", self.constant(steps[:, None]), tokens)
        return self.node("Mul", self.node("Cast", rows, to=_FLOAT), scales)

    def own(self, layer: str, states: str) -> list[str]:
        """The queries, keys and values of a layer's attention to its own states."""
        normalised = self.normalised(f"{layer}.self_attn_layer_norm", states)
        return [self.dense(f"{layer}.self_attn.{each}_proj", normalised) for each in "qkv"]

    def shares(self, query: str, keys: str, bias: str) -> str:
        products = self.node("MatMul", self.by_head(query), keys)
        products = self.node("Mul", products, self.constant(np.float32(self._head_width**-0.5)))
        return self.node("Softmax", self.node("Add", products, bias))

    def mixed(self, shares: str, values: str) -> str:
        return self.node("Transpose", self.node("MatMul", shares, values), perm=(1, 0, 2))

    def added(self, attention: str, mixed: str, states: str) -> str:
        rows = self.reshaped(mixed, -1, self.width)
        return self.node("Add", states, self.dense(f"{attention}.out_proj", rows))

    def fed_forward(self, layer: str, states: str) -> str:
        inner = self.dense(f"{layer}.fc1", self.normalised(f"{layer}.final_layer_norm", states))
        inner = self.node("Gelu", inner)
        # A few rows here are far larger than the rest, which their scale would round to nothing.
        peaks = self.node("ReduceMax", inner, self.constant([1]))
        peaks = self.node("Max", peaks, self.constant(np.float32(_LEAST_PEAK)))
        product = self._product(f"{layer}.fc2", self.node("Div", inner, peaks))
        product = self.node(
            "Add", self.node("Mul", product, peaks), self.weight(f"{layer}.fc2.bias")
        )
        return self.node("Add", states, product)

    def dense(self, name: str, states: str) -> str:
        has_bias = f"{self.module}.{name}.bias" in self._plan.weights
        return self._product(name, states, self.weight(f"{name}.bias") if has_bias else "")

    def _product(self, name: str, states: str, bias: str = "") -> str:
        levels, steps = self._quantised(name)
        matrix, scales = self._shared(name, levels.T), self.constant(steps)
        if self._plan.in_integers:
            inputs = (states, matrix, scales, "", bias)
            return self.node("DynamicQuantizeMatMul", *inputs, domain=RUNTIMES_OWN)
        matrix = self.node("Mul", self.node("Cast", matrix, to=_FLOAT), scales)
        product = self.node("MatMul", states, matrix)
        return self.node("Add", product, bias) if bias else product

    def normalised(self, name: str, states: str) -> str:
        parameters = self.weight(f"{name}.weight"), self.weight(f"{name}.bias")
        return self.node("LayerNormalization", states, *parameters, epsilon=_EPSILON)

    def by_head(self, states: str, *, as_keys: bool = False) -> str:
        split = self.reshaped(states, -1, self._plan.heads, self._head_width)
        return self.node("Transpose", split, perm=(1, 2, 0) if as_keys else (1, 0, 2))

    def reshaped(self, states: str, *shape: int) -> str:
        return self.node("Reshape", states, self.constant(shape))

    def sliced(self, rows: str, start: int, end: int, stride: int = 1) -> str:
        return self.node("Slice", rows, *(self.constant([n]) for n in (start, end, 0, stride)))

    def weight(self, name: str) -> str:
        return self.constant(self._array(name))

    def _array(self, name: str) -> NDArray[Any]:
        return self._plan.weights[f"{self.module}.{name}"]

    def _quantised(self, name: str) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
        matrix = self._array(f"{name}.weight")
        steps = np.maximum(np.abs(matrix).max(axis=1), 1e-12) / np.float32(_LEVELS)
        return np.round(matrix / steps[:, None]).astype(np.int8), steps

    def _shared(self, name: str, levels: NDArray[np.int8]) -> str:
        self.constants.append(self._plan.shared.tensor(f"{self.module}.{name}", levels))
        return self.constants[-1].name

"""Builds the ONNX graph of a BERT that scores or embeds a text, from its weights alone."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto

from models.graph import Graph

_EPSILON = 1e-12
_BERT_NAMES = {
    "transformer.": "encoder.",
    "q_lin": "self.query",
    "k_lin": "self.key",
    "v_lin": "self.value",
    "out_lin": "output.dense",
    "sa_layer_norm": "attention.output.LayerNorm",
    "ffn.lin1": "intermediate.dense",
    "ffn.lin2": "output.dense",
    "output_layer_norm": "output.LayerNorm",
}
_LARGE_TABLE = 100_000  # Words. Such a table is most of the model, so it is kept in one byte each.
_LEVELS = 63  # Seven bits: with eight, processors without VNNI overflow in their sums.


def scorer(weights: Mapping[str, NDArray[Any]], *, layers: int, heads: int) -> onnx.ModelProto:
    """From `ids` and `types` of one unpadded text to `score`, with its products in int8."""
    graph = _Bert(weights, heads)
    states = graph.embeddings()
    for layer in range(layers):
        # Only the first token is scored, so the last layer need not work out the others.
        wanted = graph.first_row(states) if layer == layers - 1 else states
        states = graph.layer(f"bert.encoder.layer.{layer}", wanted, states)
    pooled = graph.node("Tanh", graph.exact_dense("bert.pooler.dense", states))
    return graph.ending_in("score", graph.exact_dense("classifier", pooled), width=1)


def distilled_embedder(
    weights: Mapping[str, NDArray[Any]],
    dense: Mapping[str, NDArray[Any]],
    *,
    layers: int,
    heads: int,
) -> onnx.ModelProto:
    """A DistilBERT's mean state, through a dense layer. It takes `ids`, as `scorer` does."""
    renamed = {f"bert.{_as_in_bert(name)}": value for name, value in weights.items()}
    graph = _Bert(renamed | dict(dense), heads)
    states = graph.embeddings()
    for layer in range(layers):
        states = graph.layer(f"bert.encoder.layer.{layer}", states, states)
    mean = graph.node("ReduceMean", states, graph.constant([0]))
    vector = graph.node("Tanh", graph.exact_dense("linear", mean))
    return graph.ending_in("vector", vector, width=len(dense["linear.bias"]))


def _as_in_bert(name: str) -> str:
    for distilled, whole in _BERT_NAMES.items():
        name = name.replace(distilled, whole)
    return name


class _Bert(Graph):
    def __init__(self, weights: Mapping[str, NDArray[Any]], heads: int) -> None:
        super().__init__()
        self._weights = weights
        self._heads = heads
        self._width: int = len(weights["bert.embeddings.LayerNorm.bias"])
        self._inputs = ["ids"]

    def ending_in(self, name: str, result: str, width: int) -> onnx.ModelProto:
        self.name(name, result)
        inputs = dict.fromkeys(self._inputs, (TensorProto.INT64, ["n"]))
        return self.model(inputs, {name: (TensorProto.FLOAT, [1, width])})

    def embeddings(self) -> str:
        count = self.node("Size", "ids")
        positions = self.node("Range", self.constant(0), count, self.constant(1))
        parts = [self._rows("word", "ids")]
        if "bert.embeddings.token_type_embeddings.weight" in self._weights:
            self._inputs.append("types")
            parts.append(self._rows("token_type", "types"))
        parts.append(self._rows("position", positions))
        return self._normalised("bert.embeddings", self.node("Sum", *parts))

    def first_row(self, states: str) -> str:
        return self.node("Gather", states, self.constant([0]))

    def layer(self, name: str, wanted: str, states: str) -> str:
        query = self._by_head(self._dense(f"{name}.attention.self.query", wanted), (1, 0, 2))
        key = self._by_head(self._dense(f"{name}.attention.self.key", states), (1, 2, 0))
        value = self._by_head(self._dense(f"{name}.attention.self.value", states), (1, 0, 2))
        scale = self.constant(np.float32((self._width / self._heads) ** -0.5))
        shares = self.node("Softmax", self.node("Mul", self.node("MatMul", query, key), scale))
        mixed = self.node("Transpose", self.node("MatMul", shares, value), perm=(1, 0, 2))
        mixed = self.node("Reshape", mixed, self.constant([-1, self._width]))
        states = self._added(f"{name}.attention.output", mixed, wanted)
        inner = self.node("Gelu", self._dense(f"{name}.intermediate.dense", states))
        return self._added(f"{name}.output", inner, states)

    def exact_dense(self, name: str, states: str) -> str:
        return self.node("Gemm", states, *self._parameters(name), transB=1)

    def _rows(self, kind: str, index: str) -> str:
        def gathered(table: NDArray[Any]) -> str:
            rows = self.node("Gather", self.constant(table), index)
            return self.node("Cast", rows, to=TensorProto.FLOAT)

        table = self._weights[f"bert.embeddings.{kind}_embeddings.weight"]
        if len(table) < _LARGE_TABLE:
            return gathered(table.astype(np.float16))
        steps = np.maximum(np.abs(table).max(axis=1, keepdims=True), _EPSILON) / np.float32(127)
        return self.node("Mul", gathered(np.round(table / steps).astype(np.int8)), gathered(steps))

    def _dense(self, name: str, states: str) -> str:
        weight = self._weights[f"{name}.weight"].T
        steps = np.maximum(np.abs(weight).max(axis=0), _EPSILON) / np.float32(_LEVELS)
        levels = self.constant(np.round(weight / steps).astype(np.int8))
        rounded, step, zero = self.results(3, "DynamicQuantizeLinear", states)
        zeros = self.constant(np.zeros(len(steps), np.int8))
        sums = self.node("MatMulInteger", rounded, levels, zero, zeros)
        scales = self.node("Mul", step, self.constant(steps))
        product = self.node("Mul", self.node("Cast", sums, to=TensorProto.FLOAT), scales)
        return self.node("Add", product, self.constant(self._weights[f"{name}.bias"]))

    def _added(self, name: str, states: str, residual: str) -> str:
        total = self.node("Add", self._dense(f"{name}.dense", states), residual)
        return self._normalised(name, total)

    def _normalised(self, name: str, states: str) -> str:
        parameters = self._parameters(f"{name}.LayerNorm")
        return self.node("LayerNormalization", states, *parameters, epsilon=_EPSILON)

    def _by_head(self, states: str, order: tuple[int, int, int]) -> str:
        shape = self.constant([0, self._heads, -1])
        return self.node("Transpose", self.node("Reshape", states, shape), perm=order)

    def _parameters(self, name: str) -> list[str]:
        return [self.constant(self._weights[f"{name}.{part}"]) for part in ("weight", "bias")]

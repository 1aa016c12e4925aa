"""Puts an ONNX graph together, node by node."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

RUNTIMES_OWN = "com.microsoft"  # The domain of the operators that only onnxruntime has.
_OPSET = 20
_IR_VERSION = 9

Port = tuple[int, Sequence[int | str]]
"""The element type and the shape of an input or an output."""


class Graph:
    """Its methods add nodes, and return the names of their results."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        return self.results(1, operator, *inputs, **attributes)[0]

    def results(self, count: int, operator: str, *inputs: str, **attributes: Any) -> list[str]:
        names = [f"node{len(self.nodes)}.{each}" for each in range(count)]
        self.nodes.append(helper.make_node(operator, inputs, names, **attributes))
        return names

    def constant(self, value: Any) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def name(self, name: str, result: str) -> str:
        """Renames a result that no node has used yet."""
        [maker] = (node for node in self.nodes if result in node.output)
        maker.output[list(maker.output).index(result)] = name
        return name

    def model(self, inputs: Mapping[str, Port], outputs: Mapping[str, Port]) -> onnx.ModelProto:
        given, made = (
            [helper.make_tensor_value_info(name, *port) for name, port in ports.items()]
            for ports in (inputs, outputs)
        )
        return helper.make_model(
            helper.make_graph(self.nodes, made[0].name, given, made, self.constants),
            opset_imports=[helper.make_opsetid("", _OPSET), helper.make_opsetid(RUNTIMES_OWN, 1)],
            ir_version=_IR_VERSION,
        )

"""Finds out whether CUDA really works, and where a graph's nodes were placed."""

from collections import Counter, defaultdict
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from onnxruntime import InferenceSession, SessionOptions

CUDA = "CUDAExecutionProvider"
CPU = "CPUExecutionProvider"
# The default would time every algorithm for each convolution and each shape.
_OPTIONS = {"cudnn_conv_algo_search": "HEURISTIC", "arena_extend_strategy": "kSameAsRequested"}


def is_on_cuda(session: "InferenceSession") -> bool:
    return CUDA in session.get_providers()


def cuda_session(graph: Path | bytes, options: "SessionOptions | None") -> "InferenceSession":
    import onnxruntime

    # With its fallback, a failure at loading or in any later run moves the graph to the CPU.
    session = onnxruntime.InferenceSession(
        graph, options, providers=[(CUDA, _OPTIONS), CPU], enable_fallback=False
    )
    # When its libraries or the driver are missing, onnxruntime only warns, even so.
    if not is_on_cuda(session):
        raise RuntimeError("its CUDA provider did not start")
    return session


def run_on_zeros(session: "InferenceSession") -> None:
    """Makes the convolutions' plans, if the graph's inputs are floats of fixed shapes."""
    import numpy as np

    inputs = session.get_inputs()
    sizes = [size for each in inputs for size in each.shape]
    are_floats = all(each.type == "tensor(float)" for each in inputs)
    if are_floats and all(isinstance(size, int) for size in sizes):
        session.run(None, {each.name: np.zeros(each.shape, np.float32) for each in inputs})


def try_convolution() -> None:
    """cuDNN is loaded only by the first one, and an old GPU fails only at its first kernel."""
    from onnx import parser

    model = parser.parse_model("""
        <ir_version: 9, opset_import: ["" : 17]>
        trial (float[1, 1, 8, 8] picture, float[1, 1, 3, 3] kernel) => (float[1, 1, 6, 6] result) {
            sums = Conv(picture, kernel)
            result = Tanh(sums)
        }
    """)
    run_on_zeros(cuda_session(model.SerializeToString(), None))


def placement(session: "InferenceSession") -> str:
    """As "90 nodes on cuda, 3 on cpu (2 Resize, 1 Pad)". The session must have recorded it."""
    operators: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for part in session.get_provider_graph_assignment_info():
        operators[part.ep_name].update(node.op_type for node in part.get_nodes())
    on_cuda, on_cpu = operators[CUDA], operators[CPU]
    if not (on_cuda and on_cpu):
        return f"all {(on_cuda or on_cpu).total()} nodes on {'cuda' if on_cuda else 'cpu'}"
    kinds = ", ".join(f"{count} {operator}" for operator, count in on_cpu.most_common())
    return f"{on_cuda.total()} nodes on cuda, {on_cpu.total()} on cpu ({kinds})"

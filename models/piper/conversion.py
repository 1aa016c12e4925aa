"""Cuts a Piper graph in three, before its flow and its vocoder, and takes the chance out of it."""

from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper
from onnx.utils import Extractor

# More than a long sentence draws, and prime, so that it never repeats in step with the frames.
_NOISE_VALUES = 262_139


def split_graph(source: Path, text_target: Path, flow_target: Path, vocoder_target: Path) -> None:
    """The first part needs the whole sentence. The other two can take a window of it.

    They give, in turn: drawn frames with each phoneme's duration, latent frames, and sound.
    """
    model = onnx.load(source)
    graph = model.graph
    drawn = _drawn_frames(graph)
    _fix_noise(graph)
    _fix_speaker(graph)
    latents = next(node.input[0] for node in graph.node if "dec.conv_pre.weight" in node.input)
    mask = next(node.input[1] for node in graph.node if latents in node.output)
    durations = next(node.output[0] for node in graph.node if node.op_type == "Ceil")
    graph.value_info.extend(
        helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [None] * 3)
        for name in (drawn, mask, latents, durations)
    )
    extractor = Extractor(model)
    inputs = ["input", "input_lengths", "scales"]
    onnx.save(extractor.extract_model(inputs, [drawn, durations]), text_target)
    onnx.save(extractor.extract_model([drawn, mask], [latents]), flow_target)
    onnx.save(extractor.extract_model([latents], ["output"]), vocoder_target)


def _drawn_frames(graph: onnx.GraphProto) -> str:
    """The last noise is scaled, then added to the frames' means. Older voices name no nodes."""
    *_, node = (node for node in graph.node if node.op_type == "RandomNormalLike")
    while node.op_type != "Add":
        node = next(later for later in graph.node if node.output[0] in later.input)
    return str(node.output[0])


def _fix_noise(graph: onnx.GraphProto) -> None:
    """Draws from a table. A seed would not do: the generator carries on from run to run."""
    table = np.random.RandomState(0).standard_normal(_NOISE_VALUES).astype(np.float32)
    constants = {"noise": table, "noise_size": _NOISE_VALUES, "noise_0": 0, "noise_1": 1}
    graph.initializer.extend(
        numpy_helper.from_array(np.asarray(value), name) for name, value in constants.items()
    )
    for index in reversed(range(len(graph.node))):
        if graph.node[index].op_type == "RandomNormalLike":
            node = graph.node.pop(index)
            for step in reversed(_table_draw(node.input[0], node.output[0])):
                graph.node.insert(index, step)


def _table_draw(like: str, result: str) -> list[onnx.NodeProto]:
    size, shape, count, places, values = (f"{result}_{step}" for step in range(5))
    return [
        helper.make_node("Size", [like], [size]),
        helper.make_node("Shape", [like], [shape]),
        helper.make_node("Range", ["noise_0", size, "noise_1"], [count]),
        helper.make_node("Mod", [count, "noise_size"], [places]),
        helper.make_node("Gather", ["noise", places], [values]),
        helper.make_node("Reshape", [values, shape], [result]),
    ]


def _fix_speaker(graph: onnx.GraphProto) -> None:
    """A voice with several speakers speaks as its first."""
    for choice in [item for item in graph.input if item.name == "sid"]:
        graph.input.remove(choice)
        graph.initializer.append(numpy_helper.from_array(np.zeros(1, np.int64), "sid"))

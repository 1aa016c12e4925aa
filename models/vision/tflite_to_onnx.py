"""Translates the TFLite operators that MediaPipe's face and hand models use into ONNX.

TFLite keeps a picture's channels last and ONNX keeps them first. Every picture inside the new
graph has them first; its input and outputs are as in the original.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
import tflite
from numpy.typing import ArrayLike, NDArray
from onnx import helper, numpy_helper

INPUT = "image"
_TO_CHANNELS_FIRST = [0, 3, 1, 2]
_TO_CHANNELS_LAST = [0, 2, 3, 1]
_DTYPES = {
    tflite.TensorType.FLOAT32: "f4",
    tflite.TensorType.FLOAT16: "f2",
    tflite.TensorType.INT32: "i4",
}
_INDEX_VECTORS = {
    tflite.SparseIndexVector.Int32Vector: tflite.Int32Vector,
    tflite.SparseIndexVector.Uint16Vector: tflite.Uint16Vector,
    tflite.SparseIndexVector.Uint8Vector: tflite.Uint8Vector,
}


def convert(flatbuffer: bytes) -> onnx.ModelProto:
    graph = _Translation(tflite.Model.GetRootAsModel(flatbuffer, 0)).graph()
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    onnx.checker.check_model(model, full_check=True)
    return model


class _Translation:
    """Tensors are known by their TFLite index, and ONNX values by name."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self._source = model.Subgraphs(0)
        self._nodes: list[onnx.NodeProto] = []
        self._initializers: list[onnx.TensorProto] = []
        self._values: dict[int, str] = {}
        self._unpacked: dict[int, int] = {}  # Weights that an operator only widens or unpacks.

    def graph(self) -> onnx.GraphProto:
        image = self._source.Inputs(0)
        self._values[image] = self._node("Transpose", INPUT, perm=_TO_CHANNELS_FIRST)
        for index in range(self._source.OperatorsLength()):
            operator = self._source.Operators(index)
            kind = tflite.opcode2name(
                self._model.OperatorCodes(operator.OpcodeIndex()).BuiltinCode()
            )
            if kind in ("DEQUANTIZE", "DENSIFY"):
                self._unpacked[operator.Outputs(0)] = operator.Inputs(0)
            else:
                self._values[operator.Outputs(0)] = self._translate(kind, operator)
        outputs = [
            self._port(self._channels_last(tensor), tensor)
            for tensor in self._source.OutputsAsNumpy().tolist()
        ]
        inputs = [self._port(INPUT, image)]
        return helper.make_graph(self._nodes, "mediapipe", inputs, outputs, self._initializers)

    def _translate(self, kind: str, operator: Any) -> str:
        first, *others = operator.InputsAsNumpy().tolist()
        x, shape = self._values[first], self._shape(operator.Outputs(0))
        match kind:
            case "CONV_2D":
                return self._convolution(operator, tflite.Conv2DOptions, _TO_CHANNELS_FIRST)
            case "DEPTHWISE_CONV_2D":
                return self._convolution(operator, tflite.DepthwiseConv2DOptions, [3, 0, 1, 2])
            case "MAX_POOL_2D":
                options = _options(operator, tflite.Pool2DOptions)
                kernel = (options.FilterHeight(), options.FilterWidth())
                pooled = self._node("MaxPool", x, **self._window(operator, options, kernel))
                return self._activate(pooled, options)
            case "ADD":
                total = self._node("Add", x, self._values[others[0]])
                return self._activate(total, _options(operator, tflite.AddOptions))
            case "FULLY_CONNECTED":
                weights = [self._constant(self._weights(tensor)) for tensor in others]
                product = self._node("Gemm", x, *weights, transB=1)
                return self._activate(product, _options(operator, tflite.FullyConnectedOptions))
            case "RELU":
                return self._node("Relu", x)
            case "LOGISTIC":
                return self._node("Sigmoid", x)
            case "PRELU":
                return self._prelu(x, self._weights(others[0]).ravel())
            case "PAD":
                pads = self._weights(others[0])[_TO_CHANNELS_FIRST].T.ravel()
                return self._node("Pad", x, self._constant(pads, "i8"))
            case "RESIZE_BILINEAR":
                return self._resize(operator)
            case "DEPTH_TO_SPACE":
                block = _options(operator, tflite.DepthToSpaceOptions).BlockSize()
                return self._node("DepthToSpace", x, blocksize=block, mode="DCR")
            case "MEAN" if len(shape) == 2:
                return self._node("Flatten", self._node("GlobalAveragePool", x))
            case "RESHAPE" if len(shape) < 4:
                flat_shape = self._constant(shape, "i8")
                return self._node("Reshape", self._channels_last(first), flat_shape)
            case "CONCATENATION" if len(shape) < 4:
                axis = _options(operator, tflite.ConcatenationOptions).Axis()
                return self._node("Concat", x, *(self._values[t] for t in others), axis=axis)
        raise NotImplementedError(f"the TFLite operator {kind} with an output of shape {shape}")

    def _convolution(self, operator: Any, options_type: Any, weight_axes: list[int]) -> str:
        picture, kernel, bias = operator.InputsAsNumpy().tolist()
        options = _options(operator, options_type)
        weights = self._weights(kernel).transpose(weight_axes)
        result = self._node(
            "Conv",
            self._values[picture],
            self._constant(weights),
            self._constant(self._weights(bias)),
            group=self._shape(picture)[3] // weights.shape[1],
            dilations=[options.DilationHFactor(), options.DilationWFactor()],
            **self._window(operator, options, weights.shape[2:]),
        )
        return self._activate(result, options)

    def _window(self, operator: Any, options: Any, kernel: Sequence[int]) -> dict[str, list[int]]:
        strides = np.array([options.StrideH(), options.StrideW()])
        before = np.array(self._shape(operator.Inputs(0))[1:3])
        after = np.array(self._shape(operator.Outputs(0))[1:3])
        padding = np.maximum((after - 1) * strides + kernel - before, 0)
        pads = np.concatenate([padding // 2, padding - padding // 2])
        return {"kernel_shape": list(kernel), "strides": strides.tolist(), "pads": pads.tolist()}

    def _activate(self, x: str, options: Any) -> str:
        match options.FusedActivationFunction():
            case tflite.ActivationFunctionType.NONE:
                return x
            case tflite.ActivationFunctionType.RELU:
                return self._node("Relu", x)
            case tflite.ActivationFunctionType.RELU6:
                return self._node("Clip", x, self._constant(0), self._constant(6))
        raise NotImplementedError(f"the TFLite activation {options.FusedActivationFunction()}")

    def _prelu(self, x: str, slopes: NDArray[Any]) -> str:
        # onnxruntime leaves its blocked CPU layout for every PRelu, which doubles the cost.
        # Written as x + (1 - slope) * relu(-x), it fuses into two depthwise convolutions there.
        def scaled(value: str, factors: NDArray[Any]) -> str:
            weights = self._constant(factors.reshape(-1, 1, 1, 1))
            return self._node("Conv", value, weights, group=len(factors), kernel_shape=[1, 1])

        negative_part = self._node("Relu", scaled(x, -np.ones(len(slopes))))
        return self._node("Add", scaled(negative_part, 1 - slopes.astype("f4")), x)

    def _resize(self, operator: Any) -> str:
        options = _options(operator, tflite.ResizeBilinearOptions)
        corners = "align_corners" if options.AlignCorners() else "asymmetric"
        scales = np.divide(self._shape(operator.Outputs(0)), self._shape(operator.Inputs(0)))
        return self._node(
            "Resize",
            self._values[operator.Inputs(0)],
            "",
            self._constant(scales[_TO_CHANNELS_FIRST]),
            mode="linear",
            coordinate_transformation_mode="half_pixel" if options.HalfPixelCenters() else corners,
        )

    def _channels_last(self, tensor: int) -> str:
        if len(self._shape(tensor)) < 4:
            return self._values[tensor]
        return self._node("Transpose", self._values[tensor], perm=_TO_CHANNELS_LAST)

    def _weights(self, index: int) -> NDArray[Any]:
        while index in self._unpacked:
            index = self._unpacked[index]
        tensor = self._source.Tensors(index)
        values = self._model.Buffers(tensor.Buffer()).DataAsNumpy().view(_DTYPES[tensor.Type()])
        if tensor.Sparsity():
            values = _densify(values, tensor.Sparsity(), self._shape(index))
        return np.reshape(values, self._shape(index))

    def _shape(self, tensor: int) -> list[int]:
        return list(self._source.Tensors(tensor).ShapeAsNumpy().tolist())

    def _port(self, name: str, tensor: int) -> onnx.ValueInfoProto:
        return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, self._shape(tensor))

    def _constant(self, values: ArrayLike, dtype: str = "f4") -> str:
        name = f"constant{len(self._initializers)}"
        self._initializers.append(numpy_helper.from_array(np.asarray(values, dtype), name))
        return name

    def _node(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = f"value{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, inputs, [name], **attributes))
        return name


def _options(operator: Any, options_type: Any) -> Any:
    return _read_as(options_type, operator.BuiltinOptions())


def _read_as(table_type: Any, union: Any) -> Any:
    table = table_type()
    table.Init(union.Bytes, union.Pos)
    return table


def _densify(values: NDArray[Any], sparsity: Any, shape: list[int]) -> NDArray[Any]:
    """Each axis is stored either whole or as compressed rows."""
    positions = np.zeros(1, np.int64)
    for axis, length in enumerate(shape):
        stored = sparsity.DimMetadata(axis)
        if stored.Format() == tflite.DimensionType.DENSE:
            positions = (positions[:, None] * length + np.arange(length)).ravel()
        else:
            segments = _indices(stored.ArraySegmentsType(), stored.ArraySegments())
            columns = _indices(stored.ArrayIndicesType(), stored.ArrayIndices())
            positions = np.repeat(positions, np.diff(segments)) * length + columns
    dense = np.zeros(np.prod(shape), values.dtype)
    dense[positions] = values
    return dense


def _indices(kind: int, union: Any) -> NDArray[np.int64]:
    return np.asarray(_read_as(_INDEX_VECTORS[kind], union).ValuesAsNumpy(), np.int64)

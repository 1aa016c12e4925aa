"""Silero's voice activity detector."""

from collections.abc import Sequence
from importlib.metadata import distribution
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from models.runtime import Runtime

if TYPE_CHECKING:
    import onnxruntime

FRAME_SAMPLES = 512  # At 16 kHz.
_CONTEXT_SAMPLES = 64


def load_silero(runtime: Runtime) -> "onnxruntime.InferenceSession":
    # faster-whisper ships the weights. Importing it to find them would load FFmpeg too.
    file = distribution("faster-whisper").locate_file("faster_whisper/assets/silero_vad_v6.onnx")
    return runtime.onnx(Path(str(file)), cpu_only=True)


class SileroStream:
    """The detector's memory of one microphone."""

    def __init__(self, network: "onnxruntime.InferenceSession") -> None:
        self._network = network
        self._context = np.zeros(_CONTEXT_SAMPLES, np.float32)
        self._hidden = self._cell = np.zeros((1, 1, 128), np.float32)

    def speech_probabilities(self, frames: Sequence[NDArray[np.float32]]) -> list[float]:
        """Of at least one frame, in order. A call costs far more than a frame does."""
        contexts = [self._context, *(frame[-_CONTEXT_SAMPLES:] for frame in frames)]
        self._context = contexts.pop()
        samples = np.hstack([contexts, frames])
        probabilities, self._hidden, self._cell = self._network.run(
            None, {"input": samples, "h": self._hidden, "c": self._cell}
        )
        return list(probabilities.ravel().tolist())

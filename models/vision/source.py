"""Where the models come from. Later MediaPipe wheels ship no weights, and report usage."""

import zipfile
from pathlib import Path, PurePosixPath

from models.store import Model, Wheel

_WHEEL = Wheel(
    "mediapipe-0.10.21-cp311-cp311-manylinux_2_28_x86_64.whl",
    "05dc4a9e593655a79558d05d6227d31018c2537a4bd3362b51e230cf22aecfe3",
)
_MEMBERS = (
    "face_detection/face_detection_full_range_sparse",  # The short-range one misses small faces.
    "face_landmark/face_landmark",
    "palm_detection/palm_detection_lite",
    "hand_landmark/hand_landmark_lite",
)


def _convert(downloads: Path, target: Path) -> None:
    from models.vision.tflite_to_onnx import convert

    with zipfile.ZipFile(downloads / _WHEEL.filename) as wheel:
        for member in _MEMBERS:
            model = convert(wheel.read(f"mediapipe/modules/{member}.tflite"))
            (target / f"{PurePosixPath(member).name}.onnx").write_bytes(model.SerializeToString())


LANDMARKS = Model("mediapipe-0.10.21", (_WHEEL,), _convert)

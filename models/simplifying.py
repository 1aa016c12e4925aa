"""Keeps a graph as onnxruntime simplifies it, which can be most of its loading time."""

import tempfile
from pathlib import Path

import onnxruntime


def simplified(path: Path, cache: Path) -> Path:
    """The kept copy, made if need be. If that fails, `path` itself, whose loading will say why."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    # The only level whose result suits any processor.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    try:
        version = f"{path.parent.name}-{path.stat().st_mtime_ns}-{onnxruntime.__version__}"
        copy = cache / "graphs" / version / path.name
        if not copy.exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=copy.parent) as drafts:
                draft = Path(drafts, path.name)
                options.optimized_model_filepath = str(draft)
                onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
                draft.replace(copy)
    except Exception:  # onnxruntime's errors share no narrower base
        return path
    return copy

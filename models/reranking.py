"""Scores how well a passage answers a question, by reading the two together. English only."""

import shutil
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from models.runtime import Runtime
from models.store import HubFile, Model, ModelError

if TYPE_CHECKING:
    from onnxruntime import InferenceSession
    from tokenizers import Tokenizer

_MAX_TOKENS = 160  # Of both texts. It bounds the time that one score can take.
_REPO = "cross-encoder/ms-marco-MiniLM-L6-v2"


def _convert(downloads: Path, folder: Path) -> None:
    from safetensors.numpy import load_file

    from models.bert_to_onnx import scorer

    graph = scorer(load_file(downloads / "model.safetensors"), layers=6, heads=12)
    (folder / "model.onnx").write_bytes(graph.SerializeToString())
    shutil.copy(downloads / "tokenizer.json", folder)


RERANKER = Model(
    "ms-marco-minilm-l6-v2-int8",
    (
        HubFile(
            _REPO,
            "model.safetensors",
            "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae",
        ),
        HubFile(
            _REPO,
            "tokenizer.json",
            "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66",
        ),
    ),
    _convert,
)


class Reranker:
    """It takes no memory until `load`, which a kiosk with no documents never calls."""

    _session: "InferenceSession"
    _tokenizer: "Tokenizer"

    def __init__(self, runtime: Runtime) -> None:
        self.is_loaded = False
        self._runtime = runtime

    def load(self) -> None:
        from tokenizers import Tokenizer

        folder = self._runtime.store.path(RERANKER)
        try:
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        except Exception as error:  # tokenizers raises nothing narrower
            raise ModelError(
                f"The tokenizer in {folder} could not be loaded ({error}). "
                "Delete that folder and run `avatar fetch`."
            ) from error
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        # Its dynamic int8 operators are made for the CPU.
        self._session = self._runtime.onnx(folder / "model.onnx", cpu_only=True)
        self.is_loaded = True

    def score(self, question: str, passage: str) -> float:
        """From about -11, for a passage on another matter, to 11."""
        tokens = self._tokenizer.encode(question, passage)
        inputs = {"ids": tokens.ids, "types": tokens.type_ids}
        arrays = {name: np.array(values, np.int64) for name, values in inputs.items()}
        return float(self._session.run(None, arrays)[0].item())

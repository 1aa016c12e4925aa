"""Sentence embeddings: texts in, unit vectors out."""

import shutil
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from models.runtime import Runtime
from models.store import HubFile, Model, ModelError

Vectors = NDArray[np.float32]

MAX_TOKENS = 128  # The length that these models were trained on.
_GRAPH, _DENSE = "model_quantized.onnx", "dense.safetensors"

_ENGLISH = "Xenova/all-MiniLM-L6-v2"
ENGLISH = Model(
    "all-minilm-l6-v2-int8",
    (
        HubFile(
            _ENGLISH,
            "onnx/model_quantized.onnx",
            "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
        ),
        HubFile(
            _ENGLISH,
            "tokenizer.json",
            "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
        ),
    ),
)


def _convert(downloads: Path, folder: Path) -> None:
    from safetensors.numpy import load_file

    from models.bert_to_onnx import distilled_embedder

    weights, dense = (load_file(downloads / name) for name in ("model.safetensors", _DENSE))
    graph = distilled_embedder(weights, dense, layers=6, heads=12)
    (folder / _GRAPH).write_bytes(graph.SerializeToString())
    shutil.copy(downloads / "tokenizer.json", folder)


# Between languages it finds the right row a tenth more often than multilingual MiniLM does.
_MULTILINGUAL = "sentence-transformers/distiluse-base-multilingual-cased-v2"
MULTILINGUAL = Model(
    "distiluse-base-multilingual-cased-v2-int8",
    (
        HubFile(
            _MULTILINGUAL,
            "model.safetensors",
            "e8c2aed21297045330bd7c36ad1fee2ca8a7c527ac94cf19d20c3dd2bee564d7",
        ),
        HubFile(
            _MULTILINGUAL,
            "2_Dense/model.safetensors",
            "0a21b1ce908e772ebf09f93c20ca09524c32706e9918d9c0169a3f0663b191ed",
            _DENSE,
        ),
        HubFile(
            _MULTILINGUAL,
            "tokenizer.json",
            "5b4e1a8171c81dfd666ae40265b9530c6e0b3d53923fe8ac493dcc84229adf81",
        ),
    ),
    _convert,
)


def embedding_model(language: str) -> Model:
    return ENGLISH if language == "en" else MULTILINGUAL


class Embedder:
    def __init__(self, runtime: Runtime, model: Model) -> None:
        from tokenizers import Tokenizer

        folder = runtime.store.path(model)
        self.name = model.name
        # CUDA has no kernel for quantising as it goes, so each layer would cross to the CPU.
        self._session = runtime.onnx(folder / _GRAPH, cpu_only=True)
        self._is_ours = model.convert is not None  # Our graph takes the mean itself.
        try:
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        except Exception as error:  # tokenizers raises nothing narrower
            raise ModelError(
                f"The tokenizer in {folder} could not be loaded ({error}). "
                "Delete that folder and run `avatar fetch`."
            ) from error
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS)

    def is_word(self, word: str) -> bool:
        """Whether it is common enough for the model to know it whole."""
        return len(self._tokenizer.encode(word, add_special_tokens=False).ids) == 1

    def embed(self, text: str) -> Vectors:
        """One text a call: a quantised model scales by the batch, so neighbours would change it."""
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        mean: Vectors
        if self._is_ours:
            mean = self._session.run(None, {"ids": ids[0]})[0][0]
        else:
            masks = {"attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            mean = self._session.run(None, {"input_ids": ids} | masks)[0][0].mean(axis=0)
        return mean / np.linalg.norm(mean)

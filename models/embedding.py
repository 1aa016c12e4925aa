"""Sentence embeddings: texts in, unit vectors out."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from models.runtime import Runtime
from models.store import HubFile, Model, ModelError

Vectors = NDArray[np.float32]

MAX_TOKENS = 128  # The length that these models were trained on.

_PIECES = "sentencepiece.bpe.model"
_START, _END, _UNKNOWN = (
    0,
    2,
    3,
)  # XLM-R's own ids. Each other piece's is one more than in the file.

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
_MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MULTILINGUAL = Model(
    "paraphrase-multilingual-minilm-l12-v2-int8-pieces",
    (
        HubFile(
            _MULTILINGUAL,
            "onnx/model_quint8_avx2.onnx",
            "98a01d88b7de996cdea58c32ca71208c09968d143798814b2ea09d3439dc334f",
        ),
        HubFile(
            _MULTILINGUAL,
            _PIECES,
            "cfc8146abe2a0488e9e2a0c56de7952f7c11ab059eca145a0a727afce0db2865",
        ),
    ),
)


def embedding_model(language: str) -> Model:
    return ENGLISH if language == "en" else MULTILINGUAL


def _tokeniser(file: Path) -> Callable[[str], list[int]]:
    """Its ids include those of a text's start and end."""
    if file.name == _PIECES:  # The same vocabulary as tokenizer.json, in a tenth of the memory.
        from sentencepiece import SentencePieceProcessor

        pieces = SentencePieceProcessor(model_file=str(file))
        return lambda text: [
            _START,
            *(each + 1 if each else _UNKNOWN for each in pieces.encode(text)[: MAX_TOKENS - 2]),
            _END,
        ]
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(file))
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_TOKENS)
    return lambda text: list(tokenizer.encode(text).ids)


class Embedder:
    def __init__(self, runtime: Runtime, model: Model) -> None:
        folder = runtime.store.path(model)
        self.name = model.name
        self._session = runtime.onnx(folder / model.sources[0].filename)
        try:
            self._ids = _tokeniser(folder / model.sources[1].filename)
        except Exception as error:  # tokenizers raises nothing narrower
            raise ModelError(
                f"The tokenizer in {folder} could not be loaded ({error}). "
                "Delete that folder and run `avatar fetch`."
            ) from error

    def is_word(self, word: str) -> bool:
        """Whether it is common enough for the model to know it whole."""
        return len(self._ids(word)[1:-1]) == 1

    def embed(self, text: str) -> Vectors:
        """One text a call: a quantised model scales by the batch, so neighbours would change it."""
        ids = np.array([self._ids(text)], np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        mean: Vectors = self._session.run(None, inputs)[0][0].mean(axis=0)
        return mean / np.linalg.norm(mean)

"""Sentence embeddings: texts in, unit vectors out."""

import numpy as np
from numpy.typing import NDArray

from models.runtime import Runtime
from models.store import HubFile, Model, ModelError

Vectors = NDArray[np.float32]

MAX_TOKENS = 128  # The length that these models were trained on.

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
    "paraphrase-multilingual-minilm-l12-v2-int8",
    (
        HubFile(
            _MULTILINGUAL,
            "onnx/model_quint8_avx2.onnx",
            "98a01d88b7de996cdea58c32ca71208c09968d143798814b2ea09d3439dc334f",
        ),
        HubFile(
            _MULTILINGUAL,
            "tokenizer.json",
            "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
        ),
    ),
)


def embedding_model(language: str) -> Model:
    return ENGLISH if language == "en" else MULTILINGUAL


class Embedder:
    def __init__(self, runtime: Runtime, model: Model) -> None:
        from tokenizers import Tokenizer

        folder = runtime.store.path(model)
        self.name = model.name
        self._session = runtime.onnx(folder / model.sources[0].filename)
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
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        mean: Vectors = self._session.run(None, inputs)[0][0].mean(axis=0)
        return mean / np.linalg.norm(mean)

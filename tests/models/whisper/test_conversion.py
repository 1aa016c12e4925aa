import json

import numpy as np
import pytest
from ctranslate2.specs.attention_spec import MultiHeadAttentionSpec
from models.whisper.weighting import _with_weight_dimension
from tokenizers import Tokenizer

from models.whisper.sources import whisper_model


@pytest.fixture(scope="module")
def folder(runtime):
    return runtime.store.fetch(whisper_model("base"))


@pytest.mark.parametrize(("width", "heads"), [(384, 6), (512, 8), (768, 12)])
def test_every_size_has_widths_that_a_gpu_can_multiply_in_8_bits(width, heads):
    attention = MultiHeadAttentionSpec()
    for linear, rows in zip(attention.linear, (width, 2 * width, width), strict=True):
        linear.weight, linear.bias = np.ones((rows, width), np.float32), np.ones(rows, np.float32)
    wider = _with_weight_dimension(attention, heads)
    assert {size % 8 for linear in wider.linear for size in linear.weight.shape} == {0}


@pytest.mark.parametrize("text", ["Perché è già €5?", "Dvořák\u2019s coöperatie", "Москва 東京 🙂"])
def test_any_name_can_be_written_in_tokens_that_the_network_has(folder, text):
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    vocabulary = json.loads((folder / "vocabulary.json").read_bytes())
    encoding = tokenizer.encode(f"<|startoftranscript|><|it|><|nl|>{text}")
    assert tokenizer.decode(encoding.ids) == text
    assert [vocabulary[number] for number in encoding.ids] == encoding.tokens
    assert len(vocabulary) < 45_000

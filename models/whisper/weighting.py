"""Rewrites Whisper so that each of the encoder's states can be given a weight in the attention.

CTranslate2 has no input for such a weight, so it travels inside the state. The encoder is made to
end in a bare layer norm, whose states have a mean of 0. The decoder reads a state's mean as the
logarithm of its weight, through one more dimension in each head, and is otherwise blind to it.
On the encoder's own states the model computes what it did before.
"""

from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from ctranslate2.specs.attention_spec import MultiHeadAttentionSpec

from models.whisper.tail import LOG_WEIGHT_PER_MEAN

# One holds the weight, and the rest are 0: in 8 bits, cuBLAS needs widths that 4 divides.
_ADDED_DIMENSIONS = 4


def read_means_as_weights(spec: WhisperSpec) -> None:
    norm = spec.encoder.layer_norm
    for layer in spec.decoder.layer:
        _absorb_norm(layer.attention.linear[1], norm)
        layer.attention = _with_weight_dimension(layer.attention, int(spec.decoder.num_heads))
    norm.gamma, norm.beta = np.ones_like(norm.gamma), np.zeros_like(norm.beta)


def _absorb_norm(linear: Any, norm: Any) -> None:
    """Rows that sum to 0 make it blind to the mean of its input."""
    linear.bias = linear.bias + linear.weight @ norm.beta
    scaled = linear.weight * norm.gamma
    linear.weight = scaled - scaled.mean(axis=1, keepdims=True)


def _with_weight_dimension(attention: Any, heads: int) -> MultiHeadAttentionSpec:
    """In that dimension every query is a constant, a key is the state's mean, and a value is 0."""
    query, key_and_value, output = attention.linear
    width = len(query.weight)
    head_width = width // heads
    ends = np.repeat(np.arange(1, 2 * heads + 1) * head_width, _ADDED_DIMENSIONS)
    query_ends = ends[: len(ends) // 2]
    is_weight = np.arange(len(query_ends)) % _ADDED_DIMENSIONS == 0
    query.weight = np.insert(query.weight, query_ends, 0, axis=0)
    constant = LOG_WEIGHT_PER_MEAN * head_width**0.5
    query.bias = np.insert(query.bias, query_ends, is_weight * constant)
    new_rows = np.concatenate([is_weight / width, np.zeros(len(query_ends))])[:, None]
    key_and_value.weight = np.insert(key_and_value.weight, ends, new_rows, axis=0)
    key_and_value.bias = np.insert(key_and_value.bias, ends, 0)
    output.weight = np.insert(output.weight, query_ends, 0, axis=1)
    wider = MultiHeadAttentionSpec(head_dim=head_width + _ADDED_DIMENSIONS)
    wider.layer_norm, wider.linear = attention.layer_norm, attention.linear
    wider.queries_scale = np.float32(head_width**-0.5)
    return wider

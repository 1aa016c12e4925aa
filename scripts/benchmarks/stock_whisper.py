"""Whisper as faster-whisper's users have it, to compare ours with."""

import json
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from safetensors.numpy import load_file

from models.store import Model
from models.whisper.graphs import Weights
from models.whisper.sources import whisper_model
from models.whisper.vocabulary import token_ids


def stock_whisper(size: str) -> Model:
    return replace(whisper_model(size), name=f"whisper-{size}-unchanged", convert=_convert)


def _convert(downloads: Path, folder: Path) -> None:
    shape, generation, tokenizer = (
        json.loads((downloads / f"{name}.json").read_bytes())
        for name in ("config", "generation_config", "tokenizer")
    )
    weights = load_file(downloads / "model.safetensors")
    spec = WhisperSpec(
        shape["encoder_layers"],
        shape["encoder_attention_heads"],
        shape["decoder_layers"],
        shape["decoder_attention_heads"],
    )
    _fill_encoder(spec.encoder, _under("model.encoder", weights))
    _fill_decoder(spec.decoder, _under("model.decoder", weights))
    spec.register_vocabulary(list(token_ids(tokenizer)))
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(generation["lang_to_id"].values())
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(folder))
    shutil.copy(downloads / "tokenizer.json", folder)


def _fill_encoder(encoder: Any, weights: Weights) -> None:
    _fill_linear(encoder.conv1, weights, "conv1")
    _fill_linear(encoder.conv2, weights, "conv2")
    _fill_stack(encoder, weights)


def _fill_decoder(decoder: Any, weights: Weights) -> None:
    decoder.embeddings.weight = decoder.projection.weight = weights["embed_tokens.weight"]
    _fill_stack(decoder, weights)
    for index, layer in enumerate(decoder.layer):
        own = _under(f"layers.{index}", weights)
        query, key_and_value, output = layer.attention.linear
        _fill_linear(query, own, "encoder_attn.q_proj")
        _fill_linear(key_and_value, own, "encoder_attn.k_proj", "encoder_attn.v_proj")
        _fill_linear(output, own, "encoder_attn.out_proj")
        _fill_norm(layer.attention, own, "encoder_attn_layer_norm")


def _fill_stack(stack: Any, weights: Weights) -> None:
    """What the encoder and the decoder have in common."""
    stack.position_encodings.encodings = weights["embed_positions.weight"]
    _fill_norm(stack, weights, "layer_norm")
    for index, layer in enumerate(stack.layer):
        own = _under(f"layers.{index}", weights)
        inputs, output = layer.self_attention.linear
        _fill_linear(inputs, own, "self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj")
        _fill_linear(output, own, "self_attn.out_proj")
        _fill_norm(layer.self_attention, own, "self_attn_layer_norm")
        _fill_linear(layer.ffn.linear_0, own, "fc1")
        _fill_linear(layer.ffn.linear_1, own, "fc2")
        _fill_norm(layer.ffn, own, "final_layer_norm")


def _fill_linear(linear: Any, weights: Weights, *names: str) -> None:
    """CTranslate2 fuses projections of one input. Whisper's keys have no bias, so theirs is 0."""
    matrices = [weights[f"{name}.weight"] for name in names]
    no_bias = np.zeros(len(matrices[0]), np.float32)
    linear.weight = np.concatenate(matrices)
    linear.bias = np.concatenate([weights.get(f"{name}.bias", no_bias) for name in names])


def _fill_norm(block: Any, weights: Weights, name: str) -> None:
    block.layer_norm.gamma = weights[f"{name}.weight"]
    block.layer_norm.beta = weights[f"{name}.bias"]


def _under(module: str, weights: Weights) -> Weights:
    prefix = f"{module}."
    return {k.removeprefix(prefix): v for k, v in weights.items() if k.startswith(prefix)}

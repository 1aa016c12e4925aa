"""Turns Whisper's published weights into a CTranslate2 model, with NumPy alone."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from numpy.typing import NDArray
from safetensors.numpy import load_file

from models.runtime import Runtime
from models.whisper.recogniser import TOKENIZER_FILE, encode_silence
from models.whisper.tail import SilenceTail
from models.whisper.vocabulary import latin_only, token_ids
from models.whisper.weighting import read_means_as_weights

Weights = dict[str, NDArray[np.float32]]
_EMBEDDINGS = "model.decoder.embed_tokens.weight"


def convert(downloads: Path, folder: Path) -> None:
    tokenizer = latin_only(_read(downloads / TOKENIZER_FILE))
    spec = _build_spec(downloads, tokenizer)
    read_means_as_weights(spec)
    _save(spec, tokenizer, folder)
    # Encoding a whole window takes about a second, which every start would otherwise pay.
    network = Runtime(device="cpu").whisper(folder, threads=2)
    SilenceTail.summarise(encode_silence(network)).save(folder)


def convert_unchanged(downloads: Path, folder: Path) -> None:
    """The model as faster-whisper's users have it, to compare ours with."""
    tokenizer = _read(downloads / TOKENIZER_FILE)
    _save(_build_spec(downloads, tokenizer), tokenizer, folder)


def _read(path: Path) -> Any:
    return json.loads(path.read_bytes())


def _save(spec: WhisperSpec, tokenizer: dict[str, Any], folder: Path) -> None:
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(folder))
    (folder / TOKENIZER_FILE).write_text(json.dumps(tokenizer))


def _build_spec(downloads: Path, tokenizer: dict[str, Any]) -> WhisperSpec:
    """With only the tokens that `tokenizer` has."""
    shape = _read(downloads / "config.json")
    generation = _read(downloads / "generation_config.json")
    published, kept = token_ids(_read(downloads / TOKENIZER_FILE)), token_ids(tokenizer)
    new_ids = {published[token]: number for token, number in kept.items()}

    def renumbered(ids: Iterable[int]) -> list[int]:
        return sorted(new_ids[old] for old in ids if old in new_ids)

    weights = load_file(downloads / "model.safetensors")
    weights[_EMBEDDINGS] = weights[_EMBEDDINGS][list(new_ids)]
    spec = WhisperSpec(
        shape["encoder_layers"],
        shape["encoder_attention_heads"],
        shape["decoder_layers"],
        shape["decoder_attention_heads"],
    )
    _fill_encoder(spec.encoder, _under("model.encoder", weights))
    _fill_decoder(spec.decoder, _under("model.decoder", weights))
    spec.register_vocabulary(list(kept))
    spec.config.suppress_ids = renumbered(generation["suppress_tokens"])
    spec.config.suppress_ids_begin = renumbered(generation["begin_suppress_tokens"])
    spec.config.lang_ids = renumbered(generation["lang_to_id"].values())
    spec.config.alignment_heads = generation["alignment_heads"]
    return spec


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

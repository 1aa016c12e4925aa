"""Turns Whisper's published weights into the folder that `Network` loads."""

import json
from pathlib import Path

import onnx
from safetensors.numpy import load_file

from models.runtime import Runtime
from models.whisper import graphs
from models.whisper.network import ALIGNMENT_FILE, OVERFLOW_FILE, Network, graph_file
from models.whisper.recogniser import END, TOKENIZER_FILE, encode_silence
from models.whisper.tail import SilenceTail
from models.whisper.vocabulary import latin_only, token_ids

_EMBEDDINGS = "model.decoder.embed_tokens.weight"


def convert(downloads: Path, folder: Path) -> None:
    shape, generation, whole = (
        json.loads((downloads / name).read_bytes())
        for name in ("config.json", "generation_config.json", TOKENIZER_FILE)
    )
    tokenizer = latin_only(whole)
    published, kept = token_ids(whole), token_ids(tokenizer)
    new_ids = {published[token]: number for token, number in kept.items()}
    banned = [new_ids[old] for old in generation["suppress_tokens"] if old in new_ids]
    weights = load_file(downloads / "model.safetensors")
    weights[_EMBEDDINGS] = weights[_EMBEDDINGS][list(new_ids)]
    layers, heads = shape["decoder_layers"], shape["decoder_attention_heads"]
    with (folder / graphs.WEIGHTS_FILE).open("wb") as file:
        shared = graphs.SharedWeights(file)
        for device in ("cpu", "cuda"):
            plan = graphs.Plan(weights, shared, layers, heads, in_integers=device == "cpu")
            onnx.save(graphs.encoder(plan), folder / graph_file("encoder", device))
            onnx.save(
                graphs.decoder(plan, banned, kept[END]), folder / graph_file("decoder", device)
            )
    onnx.save(graphs.overflow_trial(), folder / OVERFLOW_FILE)
    (folder / TOKENIZER_FILE).write_text(json.dumps(tokenizer))
    (folder / ALIGNMENT_FILE).write_text(json.dumps(generation["alignment_heads"]))
    # Encoding a whole window takes about a second, which every start would otherwise pay.
    network = Network(Runtime(device="cpu"), folder, threads=2)
    SilenceTail.summarise(encode_silence(network)).save(folder)

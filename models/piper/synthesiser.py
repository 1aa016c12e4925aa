"""Runs a converted voice: the sentence's timing at once, then its sound a window at a time."""

import itertools
import json
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from models.cuda import is_on_cuda
from models.piper.phonemes import phonemise
from models.piper.voices import CONFIG, FLOW_GRAPH, TEXT_GRAPH, VOCODER_GRAPH
from models.runtime import Runtime
from models.simplifying import simplified
from models.speech import Pcm, Phone, Synthesis

_FRAME_SAMPLES = 256
_FIRST_FRAMES = 24  # 0.28 s: soon made, and long enough to play while the next window is made.
_WINDOW_FRAMES = 80  # 0.93 s
_CONTEXT_FRAMES = 12  # On each side of a window. With fewer, the joins can be measured.
_FLOW_CONTEXT_FRAMES = 32  # All that the flow sees to each side: 16 layers that reach 2 frames.
# cuDNN's plan for a convolution is kept for the last shape only, so on CUDA every window is
# padded to the longest.
_CUDA_FLOW_FRAMES = _WINDOW_FRAMES + 2 * _FLOW_CONTEXT_FRAMES
_CUDA_VOCODER_FRAMES = _WINDOW_FRAMES + 2 * _CONTEXT_FRAMES
_AUDIBLE = 160  # Of 32,767. Under the quietest first consonant, and over the voices' hiss.

Floats = NDArray[np.float32]


def fingerprint(folder: Path) -> str:
    return f"{folder.name} {version('piper-tts')}"


def rate_of(folder: Path) -> int:
    return int(json.loads((folder / CONFIG).read_bytes())["audio"]["sample_rate"])


class Piper:
    """A `Synthesiser`."""

    def __init__(self, folder: Path, runtime: Runtime) -> None:
        config = json.loads((folder / CONFIG).read_bytes())
        self.rate = rate_of(folder)
        self.fingerprint = fingerprint(folder)
        self._language: str = config["espeak"]["voice"]
        self._ids: dict[str, list[int]] = config["phoneme_id_map"]
        self._scales: dict[str, float] = config["inference"]
        # Otherwise the arena keeps for good whatever the longest sentence needed.
        self._give_back = onnxruntime.RunOptions()
        self._give_back.add_run_config_entry("memory.enable_memory_arena_shrinkage", "cpu:0")
        # Its shape is the sentence's, and padding would change the noise that it draws.
        text_graph = simplified(folder / TEXT_GRAPH, runtime.cache)
        self._text = runtime.onnx(text_graph, cpu_only=True, shapes_vary=True)
        self._flow = runtime.onnx(
            folder / FLOW_GRAPH, shapes_vary=True, trial=lambda flow: _latents(flow, self._sample())
        )
        self._vocoder = runtime.onnx(
            folder / VOCODER_GRAPH,
            shapes_vary=True,
            trial=lambda vocoder: _sound(vocoder, self._sample()),
        )

    def synthesise(self, words: Sequence[str], speed: float) -> Synthesis:
        phonemes = [item for item in phonemise(words, self._language) if item[0] in self._ids]
        if not any(symbol.isalpha() for symbol, _ in phonemes):
            return Synthesis((), iter(()))
        drawn, token_frames = self._encode([symbol for symbol, _ in phonemes], speed)
        trimmed_samples, chunks = _trim_silence(self._vocode(drawn))
        edges = (_edges(token_frames) * _FRAME_SAMPLES - trimmed_samples).clip(min=0)
        edges[0] = 0  # The first sound may begin before its token does.
        edges_ms = itertools.pairwise((edges * 1000 // self.rate).astype(int).tolist())
        closed = [*phonemes, (" ", phonemes[-1][1])]
        phones = [Phone(*item, *span) for item, span in zip(closed, edges_ms, strict=True)]
        return Synthesis(phones, chunks)

    def _sample(self) -> Floats:
        """A frame, to try a graph on."""
        return self._encode([], 1.0)[0][:, :, :1]

    def _encode(self, symbols: Sequence[str], speed: float) -> tuple[Floats, Floats]:
        tokens = "_".join(["^", *symbols, "$"])
        scales = self._scales
        inputs = {
            "input": np.array([[self._ids[token][0] for token in tokens]], np.int64),
            "input_lengths": np.array([len(tokens)], np.int64),
            "scales": np.array(
                [scales["noise_scale"], scales["length_scale"] / speed, scales["noise_w"]],
                np.float32,
            ),
        }
        drawn, token_frames = self._text.run(None, inputs, self._give_back)
        return drawn, token_frames.ravel()

    def _vocode(self, drawn: Floats) -> Iterator[Pcm]:
        frames = drawn.shape[2]
        latents = drawn[:, :, :0]
        edges = [0, *range(_FIRST_FRAMES, frames, _WINDOW_FRAMES), frames]
        for start, end in itertools.pairwise(edges):
            latents = self._extend(latents, drawn, min(end + _CONTEXT_FRAMES, frames))
            first = max(0, start - _CONTEXT_FRAMES)
            window = latents[:, :, first : end + _CONTEXT_FRAMES]
            sound = _sound(self._vocoder, window)
            wanted = sound[(start - first) * _FRAME_SAMPLES : (end - first) * _FRAME_SAMPLES]
            yield (wanted.clip(-1, 1) * 32767).astype(np.int16)

    def _extend(self, latents: Floats, drawn: Floats, end: int) -> Floats:
        """The flow is most of a long sentence's wait, so it too goes only as far as is needed."""
        start = latents.shape[2]
        if start == end:
            return latents
        first = max(0, start - _FLOW_CONTEXT_FRAMES)
        window = drawn[:, :, first : end + _FLOW_CONTEXT_FRAMES]
        more = _latents(self._flow, window)
        return np.concatenate([latents, more[:, :, start - first : end - first]], axis=2)


def _latents(flow: onnxruntime.InferenceSession, drawn: Floats) -> Floats:
    """There may be more than were drawn. The mask keeps those from touching the rest."""
    mask = np.ones_like(drawn[:, :1])
    if is_on_cuda(flow):
        padding = ((0, 0), (0, 0), (0, _CUDA_FLOW_FRAMES - drawn.shape[2]))
        drawn, mask = np.pad(drawn, padding), np.pad(mask, padding)
    names = (item.name for item in flow.get_inputs())
    latents: Floats = flow.run(None, dict(zip(names, (drawn, mask), strict=True)))[0]
    return latents


def _sound(vocoder: onnxruntime.InferenceSession, latents: Floats) -> Floats:
    """It has no mask, so padding holds the last frame, which at a sentence's end is silence."""
    if is_on_cuda(vocoder):
        padding = ((0, 0), (0, 0), (0, _CUDA_VOCODER_FRAMES - latents.shape[2]))
        latents = np.pad(latents, padding, "edge")
    sound: Floats = vocoder.run(None, {vocoder.get_inputs()[0].name: latents})[0]
    return sound.ravel()


def _edges(token_frames: Floats) -> NDArray[np.float64]:
    """Where each phoneme starts, then the closing silence, then where that ends.

    A blank token stands between any two phonemes and holds the glide, so each gets half of it.
    """
    ends = token_frames.cumsum(dtype=np.float64)
    return np.append((ends - token_frames / 2)[1::2], ends[-1])


def _trim_silence(chunks: Iterator[Pcm]) -> tuple[int, Iterator[Pcm]]:
    """How many samples come before the first sound, and the audio from there on."""
    trimmed = 0
    for chunk in chunks:
        audible = np.flatnonzero(np.abs(chunk) >= _AUDIBLE)
        if audible.size:
            return trimmed + int(audible[0]), itertools.chain([chunk[audible[0] :]], chunks)
        trimmed += len(chunk)
    return trimmed, chunks

"""Runs each of a kiosk's models once on a fixed input, so that two devices can be compared."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from avatar.gateway.resampler import Resampler
from avatar.kiosk.folder import Kiosk
from avatar.kiosk.phrases import kiosk_phrases
from avatar.lineup import recipe
from bus.events.session import SAMPLE_RATE
from models.embedding import Embedder, embedding_model
from models.piper.synthesiser import Piper
from models.runtime import Runtime
from models.speech import Pcm
from models.whisper.recogniser import Recogniser

Outcome = str | NDArray[np.floating]
Probe = Callable[[Runtime], Callable[[], Outcome]]
"""Loads a model, and returns what runs it."""

_SPECTRUM_BANDS = 64


@dataclass(frozen=True)
class Reading:
    device: str
    outcome: Outcome
    time_ms: float


def probes(kiosk: Kiosk, cpu: Runtime) -> Iterator[tuple[str, Probe]]:
    def folder(agent: str) -> Path:
        return cpu.store.path(recipe(agent).models(kiosk)[0])

    language, sentence = kiosk.settings.language, kiosk_phrases(kiosk)["greeting"]
    voice = Piper(folder("speaker"), cpu)
    spoken = Resampler(SAMPLE_RATE).convert(_say(voice, sentence).tobytes(), voice.rate)
    samples = (np.frombuffer(spoken, np.int16) / 32768).astype(np.float32)

    def synthesis(runtime: Runtime) -> Callable[[], Outcome]:
        piper = Piper(folder("speaker"), runtime)
        return lambda: _spectrum(_say(piper, sentence))

    def recognition(runtime: Runtime) -> Callable[[], Outcome]:
        whisper = Recogniser(runtime, folder("voice"), language, threads=2)
        return lambda: whisper.decode(whisper.encode(samples)).text

    def embedding(runtime: Runtime) -> Callable[[], Outcome]:
        return partial(Embedder(runtime, embedding_model(language)).embed, sentence)

    yield "speech synthesis", synthesis
    yield "speech recognition", recognition
    yield "sentence embedding", embedding
    for file in sorted(folder("vision").glob("*.onnx")):
        yield file.stem.replace("_", " "), partial(_picture_probe, file)


def take_reading(probe: Probe, runtime: Runtime) -> Reading:
    run = probe(runtime)
    run()  # The first run allocates, and on a GPU it also picks kernels.
    began = time.perf_counter()
    outcome = run()
    return Reading("+".join(sorted(runtime.chosen)), outcome, (time.perf_counter() - began) * 1000)


def agreement(first: Outcome, second: Outcome) -> float:
    """1 for the same result: the likeness of two texts, or the cosine of two arrays."""
    if isinstance(first, str) or isinstance(second, str):
        return SequenceMatcher(a=str(first), b=str(second)).ratio()
    return float(first @ second / (np.linalg.norm(first) * np.linalg.norm(second)))


def _picture_probe(file: Path, runtime: Runtime) -> Callable[[], Outcome]:
    session = runtime.onnx(file)
    (image,) = session.get_inputs()
    picture = np.random.default_rng(0).random((1, *image.shape[1:]), np.float32)
    return lambda: np.concatenate([out.ravel() for out in session.run(None, {image.name: picture})])


def _say(voice: Piper, sentence: str) -> Pcm:
    return np.concatenate(list(voice.synthesise(sentence.split(), 1.0).chunks))


def _spectrum(pcm: Pcm) -> NDArray[np.floating]:
    """Unlike the samples, this can be compared when one device's speech is a frame longer."""
    bands = np.array_split(np.abs(np.fft.rfft(pcm)), _SPECTRUM_BANDS)
    return np.array([band.mean() for band in bands])

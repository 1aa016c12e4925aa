"""Runs each of a kiosk's models on fixed inputs, so that two devices can be compared."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from avatar.factories import recipe
from avatar.gateway.resampler import Resampler
from avatar.kiosk.folder import Kiosk
from avatar.kiosk.phrases import kiosk_phrases
from bus.events.session import SAMPLE_RATE
from models.embedding import ENGLISH, Embedder
from models.piper.synthesiser import Piper
from models.reranking import RERANKER, Reranker
from models.runtime import Device, Runtime
from models.silero import FRAME_SAMPLES, SileroStream, load_silero
from models.speech import Pcm
from models.store import Model, ModelError
from models.whisper.recogniser import Recogniser

Outcome = str | NDArray[np.floating]
Runs = Sequence[Callable[[], Outcome]]
"""The first is not timed: it allocates, and on a GPU it also picks kernels."""

_Input = TypeVar("_Input")
_SPECTRUM_BANDS = 64


@dataclass(frozen=True)
class Probe:
    name: str
    load: Callable[[Runtime], Runs]
    inputs: str = ""  # What the timed runs are given.


@dataclass(frozen=True)
class Reading:
    device: str
    placements: dict[str, str]
    outcomes: list[Outcome]
    times_ms: list[float]


def probes(kiosk: Kiosk, cpu: Runtime) -> Iterator[Probe]:
    def folder(agent: str) -> Path:
        return cpu.store.path(recipe(agent).models(kiosk)[0])

    language, sentences = kiosk.settings.language, _sentences(kiosk)
    voice = Piper(folder("speaker"), cpu)
    sounds = [_as_heard(_say(voice, sentence), voice.rate) for sentence in sentences]

    def synthesis(runtime: Runtime) -> Runs:
        piper = Piper(folder("speaker"), runtime)
        return _each(sentences, lambda sentence: _spectrum(_say(piper, sentence)))

    def detection(runtime: Runtime) -> Runs:
        stream = SileroStream(load_silero(runtime))
        frames = [sounds[0][:FRAME_SAMPLES]] * 2
        return _each(frames, lambda frame: np.array(stream.speech_probabilities([frame])))

    def recognition(runtime: Runtime) -> Runs:
        whisper = Recogniser(runtime, folder("voice"), language, threads=2)
        return _each(sounds, lambda samples: whisper.decode(whisper.encode(samples)).text)

    def embedding(model: Model, runtime: Runtime) -> Runs:
        return _each(sentences, Embedder(runtime, model).embed)

    def reranking(runtime: Runtime) -> Runs:
        reranker = Reranker(runtime)
        reranker.load()
        return _each(sentences, lambda text: np.array([reranker.score(sentences[0], text)]))

    lengths = f"{', '.join(str(len(sentence)) for sentence in sentences[1:])} characters"
    yield Probe("speech synthesis", synthesis, lengths)
    yield Probe("voice detection", detection)
    yield Probe("speech recognition", recognition, lengths)
    for model in recipe("nlp").models(kiosk):
        if model == RERANKER:
            yield Probe("reranking", reranking, lengths)
        else:
            name = "sentence embedding" if model == ENGLISH else "multilingual embedding"
            yield Probe(name, partial(embedding, model), lengths)
    for file in sorted(folder("vision").glob("*.onnx")):
        yield Probe(file.stem.replace("_", " "), partial(_picture_runs, file))


def take_reading(probe: Probe, device: Device) -> Reading:
    placements: dict[str, str] = {}
    runtime = Runtime(device, placements=placements)
    first, *runs = probe.load(runtime)
    reading = Reading("+".join(sorted(runtime.chosen)), placements, [], [])
    try:
        first()
        for run in runs:
            began = time.perf_counter()
            reading.outcomes.append(run())
            reading.times_ms.append((time.perf_counter() - began) * 1000)
    except Exception as error:  # onnxruntime's errors share no narrower base
        raise ModelError(f"It loads on {reading.device}, but fails to run: {error}") from error
    return reading


def agreement(first: Outcome, second: Outcome) -> float:
    """1 for the same result: the likeness of two texts, or the cosine of two arrays."""
    if isinstance(first, str) or isinstance(second, str):
        return SequenceMatcher(a=str(first), b=str(second)).ratio()
    return float(first @ second / (np.linalg.norm(first) * np.linalg.norm(second)))


def _sentences(kiosk: Kiosk) -> list[str]:
    """One to warm up on, then a short, a middling and a long one.

    No two are of one length: a GPU is at its quickest on the shape that it has just had.
    """
    phrases = kiosk_phrases(kiosk).values()
    by_length = {len(text): text for text in phrases if "{" not in text}
    ordered = [by_length[length] for length in sorted(by_length)]
    return [ordered[round(share * (len(ordered) - 1))] for share in (0.3, 0.1, 0.5, 1)]


def _each(inputs: Sequence[_Input], run: Callable[[_Input], Outcome]) -> Runs:
    return [partial(run, each) for each in inputs]


def _picture_runs(file: Path, runtime: Runtime) -> Runs:
    session = runtime.onnx(file)
    (image,) = session.get_inputs()

    def run(picture: NDArray[np.float32]) -> Outcome:
        return np.concatenate([out.ravel() for out in session.run(None, {image.name: picture})])

    return _each([np.random.default_rng(0).random((1, *image.shape[1:]), np.float32)] * 2, run)


def _as_heard(pcm: Pcm, rate: int) -> NDArray[np.float32]:
    spoken = Resampler(SAMPLE_RATE).convert(pcm.tobytes(), rate)
    return (np.frombuffer(spoken, np.int16) / 32768).astype(np.float32)


def _say(voice: Piper, sentence: str) -> Pcm:
    return np.concatenate(list(voice.synthesise(sentence.split(), 1.0).chunks))


def _spectrum(pcm: Pcm) -> NDArray[np.floating]:
    """Unlike the samples, this can be compared when one device's speech is a frame longer."""
    bands = np.array_split(np.abs(np.fft.rfft(pcm)), _SPECTRUM_BANDS)
    return np.array([band.mean() for band in bands])

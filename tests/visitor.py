"""A visitor for tests and benchmarks, who says the same words the same way every time."""

from functools import cache

import numpy as np
import soxr

from models.piper.synthesiser import Piper
from models.piper.voices import voice_model
from models.runtime import Runtime

VOICE = "en_US-john-medium"
PEAK = 16_000  # Half of full scale, as from someone close to the microphone.
AUDIBLE = 300


def speak(text, rate=16000, voice=VOICE):
    """Mono int16 that starts and ends on sound: add the silence that you need."""
    voice = _voice(voice)
    sound = np.concatenate(list(voice.synthesise(text.split(), 1.0).chunks)).astype(np.float32)
    sound = soxr.resample(sound * (PEAK / np.abs(sound).max()), voice.rate, rate)
    audible = np.flatnonzero(np.abs(sound) >= AUDIBLE)
    return sound[audible[0] : audible[-1] + 1].astype(np.int16)


@cache
def _voice(name):
    runtime = Runtime(device="cpu")
    return Piper(runtime.store.fetch(voice_model(name)), runtime)

"""Changes the rate of sound, and finds where it is audible."""

from collections.abc import Iterable, Iterator
from itertools import chain

import av
import numpy as np

from models.speech import Pcm

_AUDIBLE_SHARE = 0.02  # Of the loudest 5 ms: under a first "f", and over a voice's hiss.
_STEPS_A_SECOND = 200


def as_frame(pcm: Pcm, rate: int) -> av.AudioFrame:
    frame = av.AudioFrame.from_ndarray(pcm[None], format="s16", layout="mono")
    frame.sample_rate = rate
    return frame


def resampled(frames: Iterable[av.AudioFrame], rate: int) -> Iterator[Pcm]:
    """Mono, with a chunk for each frame that gives any."""
    resampler = av.AudioResampler(format="s16", layout="mono", rate=rate, threads=1)
    for frame in chain(frames, [None]):
        for converted in resampler.resample(frame):
            yield converted.to_ndarray().ravel().astype(np.int16)


def audible(pcm: Pcm, rate: int) -> slice:
    """From the first sound to the last. It is empty for silence."""
    step = rate // _STEPS_A_SECOND
    levels = pcm[: len(pcm) // step * step].reshape(-1, step).std(axis=1)
    loud = np.flatnonzero(levels > _AUDIBLE_SHARE * levels.max(initial=0))
    return slice(int(loud[0]) * step, int(loud[-1] + 1) * step) if loud.size else slice(0, 0)

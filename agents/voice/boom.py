"""Takes a room's boom out of speech before it is recognised."""

from collections.abc import Sequence

import numpy as np

from agents.voice.frame import FRAME_MS, Frame, Samples
from bus.events import SAMPLE_RATE

_CUTOFF_HZ = 250  # Rooms ring longest below this, where speech says little.
_DRY_SPEECH = 0.95  # The detector's usual probability for a voice with no room around it.
_VOICED_MS = 1000  # In less, the detector has had no time to be sure even of a dry voice.


def sound_of(frames: Sequence[Frame]) -> Samples:
    """Dry speech is left as it is."""
    sound = np.concatenate([frame.samples for frame in frames])
    voiced = [frame.speech for frame in frames if frame.speech >= 0.5]
    if len(voiced) * FRAME_MS < _VOICED_MS or np.median(voiced) >= _DRY_SPEECH:
        return sound
    size = 1 << len(sound).bit_length()
    s = 1j * np.fft.rfftfreq(size, 1 / SAMPLE_RATE) / _CUTOFF_HZ
    butterworth = s**2 / (s**2 + np.sqrt(2) * s + 1)
    return np.fft.irfft(np.fft.rfft(sound, size) * butterworth)[: len(sound)].astype(np.float32)

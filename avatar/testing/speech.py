"""What the microphone hears in a spoken test: a stranger's voice, over steady noise."""

import numpy as np
from numpy.typing import NDArray

from agents.speaker.reading.reader import Reader
from agents.speaker.settings import is_local
from avatar.errors import InputError
from avatar.gateway.resampler import Resampler
from avatar.kiosk.settings import Settings
from bus.events import SAMPLE_RATE
from languages.packs import pack
from models.speech import Synthesiser

_SPEECH_RMS = 1600.0  # 26 dB below full scale, the usual level of speech in a call.
_NOISE_SAMPLES = 8 * SAMPLE_RATE
_LOWEST_HZ = 100  # Rumble below this would count as noise, and mask nothing.


def visitors_voice(settings: Settings, chosen: str | None) -> str:
    if chosen and not is_local(chosen):
        raise InputError(f'"{chosen}" is not a Piper voice. Name one such as en_GB-cori-high.')
    about, own = pack(settings.language).about, settings.speaker.local_voice(settings.language)
    strangers = (voice for voice in (about.test_voice, about.voice) if voice and voice != own)
    return chosen or next(strangers, own)


class Room:
    """It sounds the same on every run, so a change in the results is a change in the kiosk."""

    def __init__(self, voice: Synthesiser, settings: Settings, snr_db: float) -> None:
        self.has_talk_button = settings.turns.push_to_talk
        self._voice = voice
        self._reader = Reader(settings.language, settings.speaker.pronounce)
        self._noise = _pink_noise() * _SPEECH_RMS * 10 ** (-snr_db / 20)
        self._speech: NDArray[np.float64] = np.zeros(0)
        self._at = 0

    @property
    def is_speaking(self) -> bool:
        return bool(self._speech.size)

    def start_over(self) -> None:
        self._at = 0

    def say(self, text: str) -> None:
        chunks = self._voice.synthesise(self._reader.read(text), 1.0).chunks
        pcm = b"".join(chunk.tobytes() for chunk in chunks)
        speech = np.frombuffer(Resampler(SAMPLE_RATE).convert(pcm, self._voice.rate), np.int16)
        if speech.any():
            self._speech = speech * (_SPEECH_RMS / speech.std())

    def sound(self, samples: int) -> bytes:
        mixed = self._noise.take(np.arange(self._at, self._at + samples), mode="wrap")
        speech, self._speech = self._speech[:samples], self._speech[samples:]
        mixed[: speech.size] += speech
        self._at += samples
        return mixed.clip(-32768, 32767).astype(np.int16).tobytes()


def _pink_noise() -> NDArray[np.float64]:
    """Its RMS is 1, and its end joins its start with no click."""
    spectrum = np.fft.rfft(np.random.default_rng(0).standard_normal(_NOISE_SAMPLES))
    hz = np.fft.rfftfreq(_NOISE_SAMPLES, 1 / SAMPLE_RATE)
    noise = np.fft.irfft(spectrum * (hz >= _LOWEST_HZ) / np.sqrt(hz.clip(min=_LOWEST_HZ)))
    return np.asarray(noise / noise.std(), np.float64)

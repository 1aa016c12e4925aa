"""What the microphone hears in a spoken test: a stranger's voice, over steady noise."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from agents.nlp.language.identifying import Identifier
from agents.speaker.reading.reader import TextReader
from agents.speaker.settings import is_local
from avatar.errors import InputError
from avatar.gateway.resampler import Resampler
from avatar.kiosk.settings import Settings
from avatar.testing.cases import Case, Visit
from bus.events import SAMPLE_RATE
from languages.packs import language_code, pack
from models.speech import Synthesiser

_SPEECH_RMS = 1600.0  # 26 dB below full scale, the usual level of speech in a call.
_NOISE_SAMPLES = 8 * SAMPLE_RATE
_LOWEST_HZ = 100  # Rumble below this would count as noise, and mask nothing.


def with_languages(visits: Sequence[Visit], languages: Sequence[str]) -> list[Visit]:
    """A question is in the language of the one before it, unless its words or its row say not."""
    identifier = Identifier(languages) if languages[1:] else None

    def told(visit: Visit) -> Iterator[Case]:
        language = languages[0]
        for case in visit:
            found = identifier.language(case.question, language) if identifier else language
            yield replace(case, language=(language := case.language or found))

    return [list(told(visit)) for visit in visits]


def visitors_voice(settings: Settings, language: str, chosen: Sequence[str]) -> str:
    """Empty if the language has none. A `chosen` voice of no other language is the default's."""
    for voice in chosen:
        if not is_local(voice):
            raise InputError(f'"{voice}" is not a Piper voice. Name one such as en_GB-cori-high.')
        code = language_code(voice.partition("-")[0])
        if language == (code if code in settings.languages else settings.language):
            return voice
    about = pack(language).about
    own = settings.speaker.local_voice(language) if language == settings.language else about.voice
    return next((each for each in (about.test_voice, about.voice) if each and each != own), own)


class Room:
    """It sounds the same on every run, so a change in the results is a change in the kiosk."""

    def __init__(
        self, voices: Mapping[str, Synthesiser], settings: Settings, snr_db: float
    ) -> None:
        self.has_talk_button = settings.turns.push_to_talk
        self.voices = voices  # By language.
        self._readers = {each: TextReader(each, settings.speaker.pronounce) for each in voices}
        self._noise = _pink_noise() * _SPEECH_RMS * 10 ** (-snr_db / 20)
        self._speech: NDArray[np.float64] = np.zeros(0)
        self._at = 0

    @property
    def is_speaking(self) -> bool:
        return bool(self._speech.size)

    def start_over(self) -> None:
        self._at = 0

    def say(self, text: str, language: str) -> None:
        voice = self.voices[language]
        chunks = voice.synthesise(self._readers[language].read(text), 1.0).chunks
        pcm = b"".join(chunk.tobytes() for chunk in chunks)
        speech = np.frombuffer(Resampler(SAMPLE_RATE).convert(pcm, voice.rate), np.int16)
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

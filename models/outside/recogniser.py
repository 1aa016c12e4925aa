"""A server's recogniser (`/audio/transcriptions`), with the local one behind it."""

import io
import wave
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from statistics import fmean

import msgspec
import numpy as np
from numpy.typing import NDArray

from models.outside.server import Post, Server, ServerError
from models.recognition import Hint, Hypothesis, SpeechToText, Utterance
from models.whisper.listening import judged
from models.whisper.recogniser import Reading

ENDPOINT = "/audio/transcriptions"
_RATE = 16_000
_PROMPT_CHARS = 400  # Well within the 224 tokens that Whisper reads.
# For a server that gives no scores: taken as said, unless the voice detector doubts the sound.
_UNSCORED_ACCURACY, _UNSCORED_LOG_ODDS = 0.9, 2.5
_REFUSED = (400, 422)


class _Segment(msgspec.Struct):
    avg_logprob: float | None = None
    no_speech_prob: float | None = None


class _Transcription(msgspec.Struct):
    text: str
    segments: list[_Segment] | None = None


class OutsideRecogniser:
    """A `SpeechToText`. It waits for the server, so it must not be called on a shared thread."""

    def __init__(self, server: Server, local: SpeechToText, *, model: str, language: str) -> None:
        self.local = local
        self._server = server
        self._fields = {"model": model, "language": language}
        self._gives_scores = True

    def listen(self, samples: NDArray[np.float32]) -> Utterance:
        return _Sound(self, samples)

    def transcribe(self, samples: NDArray[np.float32], prompt: str) -> Hypothesis | None:
        return self._server.ask(partial(self._fetch, samples, prompt)).result()

    def _fetch(self, samples: NDArray[np.float32], prompt: str, post: Post) -> Hypothesis:
        fields = {**self._fields, "prompt": prompt} if prompt else self._fields
        files = {"file": ("speech.wav", _wav(samples), "audio/wav")}

        def ask(form: str) -> Hypothesis:
            answer = post(data={**fields, "response_format": form}, files=files)
            return _hypothesis(msgspec.json.decode(answer.body, type=_Transcription))

        if self._gives_scores:
            try:
                return ask("verbose_json")
            except ServerError as error:  # Models other than Whisper refuse that format.
                if error.status not in _REFUSED:
                    raise
        hypothesis = ask("json")
        self._gives_scores = False
        return hypothesis


@dataclass
class _Sound:
    """It is sent at most twice, with terms and without: a server has no rival readings to give."""

    recogniser: OutsideRecogniser
    samples: NDArray[np.float32]
    _readings: dict[bool, Hypothesis | None] = field(default_factory=dict)

    @cached_property
    def _local(self) -> Utterance:
        return self.recogniser.local.listen(self.samples)

    def read(self, hint: Hint | None, *, thorough: bool = False) -> Sequence[Hypothesis]:
        prompt = ", ".join(self.fitting(hint.terms)) if hint else ""
        if bool(prompt) not in self._readings:
            self._readings[bool(prompt)] = self.recogniser.transcribe(self.samples, prompt)
        reading = self._readings[bool(prompt)]
        return [reading] if reading else self._local.read(hint, thorough=thorough)

    def fitting(self, terms: Sequence[str]) -> Sequence[str]:
        fitting, room = [], _PROMPT_CHARS
        for term in dict.fromkeys(terms):
            # Whisper would take "<|" for the start of an instruction.
            if "<|" not in term and (cost := len(term) + 2) <= room:
                fitting.append(term)
                room -= cost
        return fitting


def _hypothesis(transcription: _Transcription) -> Hypothesis:
    text, segments = " ".join(transcription.text.split()), transcription.segments or []
    scores = [each.avg_logprob for each in segments if each.avg_logprob]  # Some fill in a zero.
    if not scores:
        return Hypothesis(text, _UNSCORED_ACCURACY, _UNSCORED_LOG_ODDS)
    no_speech = fmean(each.no_speech_prob or 0 for each in segments)
    reading = Reading(text, fmean(scores), no_speech, looped=False, length=1)
    return judged(reading, is_suggested=False)


def _wav(samples: NDArray[np.float32]) -> bytes:
    file = io.BytesIO()
    with wave.open(file, "wb") as wav:
        wav.setparams((1, 2, _RATE, 0, "NONE", ""))
        wav.writeframes((samples.clip(-1, 1) * 32767).astype("<i2").tobytes())
    return file.getvalue()

"""A server's recogniser (`/audio/transcriptions`), with the local one behind it."""

import io
import wave
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from statistics import fmean

import msgspec
import numpy as np
from babel import Locale
from numpy.typing import NDArray

from languages.packs import language_code
from models.outside.server import Post, Server, ServerError
from models.recognition import Hint, Hypothesis, SpeechToText, Utterance
from models.whisper.listening import judged
from models.whisper.recogniser import Reading

ENDPOINT = "/audio/transcriptions"
_RATE = 16_000
_PROMPT_CHARS = 400  # Well within the 224 tokens that Whisper reads.
# For a server that gives no scores: taken as said, unless the voice detector doubts the sound.
_UNSCORED_ACCURACY, _UNSCORED_LOG_ODDS = 0.9, 2.5
_NAMED_CHANCE = 0.95  # A server names a language and no odds, and an accent may mislead it.
_ANY = ""  # As a language: the server is to tell.
_REFUSED = (400, 422)


class _Segment(msgspec.Struct):
    avg_logprob: float | None = None
    no_speech_prob: float | None = None


class _Transcription(msgspec.Struct):
    text: str
    segments: list[_Segment] | None = None
    language: str | None = None


class OutsideRecogniser:
    """A `SpeechToText`. It waits for the server, so it must not be called on a shared thread."""

    def __init__(self, server: Server, local: SpeechToText, *, model: str, language: str) -> None:
        self.local = local
        self._server = server
        self._model = model
        self._language = language
        self._gives_scores = True

    def listen(self, samples: NDArray[np.float32]) -> Utterance:
        local = cache(partial(self.local.listen, samples))
        return _Sound(partial(self._transcribe, samples), local, self._language, self._language)

    def expect(self, sentences: Sequence[str], words: Collection[str], language: str) -> None:
        """A server takes none, and the local recogniser is told for its own work."""

    def _transcribe(
        self, samples: NDArray[np.float32], language: str, prompt: str
    ) -> _Transcription | None:
        fields = {"model": self._model, "language": language, "prompt": prompt}
        given = {name: value for name, value in fields.items() if value}
        return self._server.ask(partial(self._fetch, samples, given)).result()

    def _fetch(
        self, samples: NDArray[np.float32], fields: Mapping[str, str], post: Post
    ) -> _Transcription:
        files = {"file": ("speech.wav", _wav(samples), "audio/wav")}

        def ask(form: str) -> _Transcription:
            answer = post(data={**fields, "response_format": form}, files=files)
            return msgspec.json.decode(answer.body, type=_Transcription)

        if self._gives_scores:
            try:
                return ask("verbose_json")
            except ServerError as error:  # Models other than Whisper refuse that format.
                if error.status not in _REFUSED:
                    raise
        transcription = ask("json")
        self._gives_scores = False
        return transcription


@dataclass(frozen=True)
class _Sound:
    """It is sent at most twice a language, with terms and without: a server gives no rivals."""

    transcribe: Callable[[str, str], _Transcription | None]
    local: Callable[[], Utterance]
    default: str
    language: str
    _answers: dict[tuple[str, bool], _Transcription | None] = field(default_factory=dict)

    def languages(self) -> Mapping[str, float]:
        answer = self._answer(_ANY, "")  # Terms would draw the server to their own language.
        if answer is None:
            return self.local().languages()
        return {_code(answer.language): _NAMED_CHANCE} if answer.language else {}

    def in_language(self, language: str) -> "_Sound":
        return replace(self, language=language)

    def read(self, hint: Hint | None, *, thorough: bool = False) -> Sequence[Hypothesis]:
        prompt = ", ".join(self.fitting(hint.terms)) if hint else ""
        told = self._answers.get((_ANY, False))
        if told and not told.language:  # It may be in any, so the server must not be held to one.
            return [_hypothesis(told)]
        if told and _code(told.language or "") == self.language and not (thorough and prompt):
            return [_hypothesis(told)]
        if answer := self._answer(self.language, prompt):
            return [_hypothesis(answer)]
        local = self.local()
        local = local if self.language == self.default else local.in_language(self.language)
        return local.read(hint, thorough=thorough)

    def _answer(self, language: str, prompt: str) -> _Transcription | None:
        if (key := (language, bool(prompt))) not in self._answers:
            self._answers[key] = self.transcribe(language, prompt)
        return self._answers[key]

    def fitting(self, terms: Sequence[str]) -> Sequence[str]:
        fitting, room = [], _PROMPT_CHARS
        for term in dict.fromkeys(terms):
            # Whisper would take "<|" for the start of an instruction.
            if "<|" not in term and (cost := len(term) + 2) <= room:
                fitting.append(term)
                room -= cost
        return fitting


def _code(language: str) -> str:
    """OpenAI writes "german", and other servers "de"."""
    names = Locale("en").languages.items()
    found = (code for code, name in names if name.lower() == language.lower())
    return next(found, language_code(language))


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

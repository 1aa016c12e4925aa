"""A server's voice (`/audio/speech`). The local voice gives it its marks, and stands in for it."""

import io
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain

import av
import numpy as np

from models.outside.alignment import align
from models.outside.server import Answer, Post, Server, ServerError
from models.sound import as_frame, audible, resampled
from models.speech import Pcm, Synthesis, Synthesiser

ENDPOINT = "/audio/speech"
_SIGNATURES = {b"RIFF": "wav", b"fLaC": "flac", b"OggS": "ogg", b"ID3": "mp3"}
_RAW_TYPES = ("audio/pcm", "audio/x-pcm", "audio/l16", "audio/raw")
_RAW_RATE = 24_000  # OpenAI's, where the content type names no other.
_LONGEST_S = 40  # A sentence takes under half of this at the slowest speed.
_LEAD_S, _TAIL_S = 0.02, 0.1  # The quiet that is kept, as the local voice has it.


class OutsideVoice:
    """A `Synthesiser`. It waits for the server, so it must not be called on a shared thread."""

    def __init__(
        self, server: Server, local: Synthesiser, *, model: str, voice: str, response_format: str
    ) -> None:
        self.rate = local.rate
        self.fingerprint = f"{server.url} {model} {voice} {local.fingerprint}"
        self._server = server
        self._local = local
        self._request = {"model": model, "voice": voice, "response_format": response_format}

    def synthesise(self, words: Sequence[str], speed: float) -> Synthesis:
        text = " ".join(filter(None, words))
        if not any(character.isalnum() for character in text):
            return self._local.synthesise(words, speed)
        asking = self._server.ask(partial(self._fetch, text, speed))
        local = self._local.synthesise(words, speed)
        made: list[Pcm] = []
        while not asking.has_failed and (chunk := next(local.chunks, None)) is not None:
            made.append(chunk)
        pcm = asking.result()
        if pcm is None or not made:
            return Synthesis(local.phones, chain(made, local.chunks), is_stand_in=True)
        phones = align(local.phones, np.concatenate([*made, *local.chunks]), pcm, self.rate)
        seconds = (pcm[start : start + self.rate] for start in range(0, len(pcm), self.rate))
        return Synthesis(phones, seconds)

    def _fetch(self, text: str, speed: float, post: Post) -> Pcm:
        answer = post(json={**self._request, "input": text, "speed": speed})
        chunks, samples = [np.zeros(0, np.int16)], 0
        for chunk in resampled(self._frames(answer), self.rate):
            chunks.append(chunk)
            samples += len(chunk)
            if samples > _LONGEST_S * self.rate:
                raise ServerError("the sound is too long for its sentence")
        pcm = np.concatenate(chunks)
        sound = audible(pcm, self.rate)
        if not sound.stop:
            raise ServerError("the sound is silent")
        pcm = np.pad(pcm, (0, tail := round(_TAIL_S * self.rate)))
        return pcm[max(sound.start - round(_LEAD_S * self.rate), 0) : sound.stop + tail]

    def _frames(self, answer: Answer) -> Iterator[av.AudioFrame]:
        """Servers ignore the format that is asked for, and mislabel theirs, so the bytes lead."""
        body, content_type = answer.body, answer.content_type
        kind = next((kind for start, kind in _SIGNATURES.items() if body.startswith(start)), None)
        if kind or content_type.startswith(("audio/mpeg", "audio/mp3")):
            with av.open(io.BytesIO(body), "r", format=kind or "mp3") as container:
                yield from container.decode(audio=0)
            return
        is_sound = content_type.startswith(("audio/", "application/octet-stream"))
        was_asked = is_sound and self._request["response_format"] == "pcm"
        if len(body) < 2 or not (was_asked or content_type.startswith(_RAW_TYPES)):
            raise ServerError("the answer is not sound")
        rate = re.search(r"rate=(\d{4,6})\b", content_type)
        yield as_frame(
            np.frombuffer(body, "<i2", len(body) // 2), int(rate[1]) if rate else _RAW_RATE
        )

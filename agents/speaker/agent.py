"""The voices, and the kiosk's fixed sentences, which it renders ahead."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

import msgspec
from msgspec.structs import replace

from agents.speaker.cache import DiskCache
from agents.speaker.captions import Captions
from agents.speaker.core import JOB, SpeakerCore
from agents.speaker.reading.reader import TextReader
from agents.speaker.rendering import Piece, render
from agents.speaker.sentences import Line, Sentence, opening_and_rest, sentences
from agents.speaker.settings import FASTEST, SLOWEST, SpeakerSettings
from agents.speaker.stretches import stretches
from bus.core import Agent, Job
from bus.events import Reply
from models.speech import Synthesiser

_RENDERING_VERSION = 2  # Raise it when a sentence would get other sound or marks than are cached.
_VIRTUAL_SYNTHESIS_MS = 80  # For each piece.
_WARM_UP = "2026-03-01 10:30 €12.50 5 km"  # The kinds of text that load data, in any language.
_WARM_UP_PIECES = 2  # The second is of the full size.


@dataclass(frozen=True)
class Choice:
    voice: Synthesiser
    lane: str | None = "model"  # None for a server's voice, whose waits must hold up nobody else.


class Speaker(Agent):
    listens = ("decision", "client.hello")

    def __init__(
        self,
        voice: Synthesiser,
        language: str,
        settings: SpeakerSettings,
        cache_folder: Path,
        choices: Mapping[str, Choice] | None = None,
        further: Mapping[str, Choice] | None = None,
    ) -> None:
        """`voice` is the local one. A choice named "" replaces it as the default.

        `further` has the voices of other languages, at the same rate. The rest get captions.
        """
        self._local = voice
        self._language = language
        self._choices = {"": Choice(voice), **(choices or {})}
        self._voice = self._choices[""].voice
        self._further = further or {}
        self._captions = Choice(Captions(self._voice.rate), lane="cache")
        self._readers = {
            code: TextReader(code or language, settings.pronounce) for code in ("", *self._further)
        }
        self._settings = settings
        self._cache = DiskCache(cache_folder, settings.cache_mb * 10**6)
        self._fixed: dict[str, Line] = {}  # By key, most needed first.

    def set_fixed_texts(
        self, texts: Iterable[str], further: Mapping[str, Iterable[str]] | None = None
    ) -> None:
        """Only these ever reach the disk: any other text may hold a visitor's words."""
        lines = (
            Line(sentence, language)
            for language, own in {"": texts, **(further or {})}.items()
            if language in self._readers
            for text in own
            for sentence in self._sentences(text, language)
        )
        self._fixed = {self._key(line, "", self._settings.speed): line for line in lines}

    def warm_up(self) -> None:
        """The reader and the voice are slow at first, and take their working memory only then."""
        for language in self._further:  # A reader runs on the loop that all sessions share.
            self._sentences(_WARM_UP, language)
        sentence, *_ = self._sentences(_WARM_UP, "")
        for _piece in islice(render(self._local, sentence, 1.0), _WARM_UP_PIECES):
            pass

    def open(self) -> SpeakerCore:
        return SpeakerCore(self._voice.rate, self._parts, self._job)

    def chores(self) -> Iterator[None]:
        fixed = self._fixed
        for key, line in fixed.items():
            if fixed is not self._fixed:  # The content was reloaded, with chores of its own.
                return
            # Another language's voice may never be needed, so its texts are kept when first said.
            if line.language or key in self._cache:
                continue
            pieces = []
            for piece in render(self._voice, line.sentence, self._settings.speed):
                if piece.is_stand_in:  # The rest are kept when they are first said.
                    return
                pieces.append(piece)
                yield
            if not self._cache.write(key, pieces, keep=fixed):
                return

    def _sentences(self, text: str, language: str) -> list[Sentence]:
        return sentences(text, self._readers.get(language))

    def _choice(self, language: str, name: str) -> Choice:
        """A session's choice of voice is for the default language."""
        if language:
            return self._further.get(language, self._captions)
        return self._choices.get(name, self._choices[""])

    def _parts(self, reply: Reply, name: str) -> list[Line]:
        """A visitor waits for the first, so one that was not rendered ahead is kept short."""
        if reply.language == self._language:
            reply = replace(reply, language="")
        parts = [
            Line(sentence, language)
            for text, language in stretches(reply)
            for sentence in self._sentences(text, language)
        ]
        if parts and self._key(first := parts[0], name, self._settings.speed) not in self._fixed:
            parts[:1] = (Line(each, first.language) for each in opening_and_rest(first.sentence))
        return parts

    def _job(self, line: Line, reply_speed: float, name: str) -> Job:
        speed = min(max(reply_speed * self._settings.speed, SLOWEST), FASTEST)
        choice = self._choice(line.language, name)
        key = self._key(line, name, speed)
        return Job(
            JOB,
            partial(self._pieces, choice.voice, key, line.sentence, speed),
            # On a lane of its own, a cached sentence waits for nobody's synthesis.
            lane="cache" if choice.lane and key in self._cache else choice.lane,
            # A replay must not depend on what happens to be cached.
            virtual_ms=0 if key in self._fixed else _VIRTUAL_SYNTHESIS_MS,
        )

    def _pieces(
        self, voice: Synthesiser, key: str, sentence: Sentence, speed: float
    ) -> Iterator[Piece]:
        if cached := self._cache.read(key):
            yield from cached
            return
        pieces = []
        for piece in render(voice, sentence, speed):
            pieces.append(piece)
            yield piece
        if key in self._fixed and not pieces[0].is_stand_in:
            self._cache.write(key, pieces, keep=self._fixed)

    def _key(self, line: Line, name: str, speed: float) -> str:
        voice = self._choice(line.language, name).voice
        recipe = _RENDERING_VERSION, voice.fingerprint, line, float(speed)
        return hashlib.sha256(msgspec.json.encode(recipe)).hexdigest()

"""The voice agent's logic for one session: routes sound through the ear to the segmenter."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from agents.voice.confidence import Recognised
from agents.voice.frame import Frame
from agents.voice.gate import ButtonGate, VoiceGate
from agents.voice.own_words import OwnWords
from agents.voice.segmenter import Segmenter, Transcribe
from bus.core import Done, Failed, Input, Job, Output, Part, Tick, Timer
from bus.events import Audio, Decision, Marks, Playback, PlayedAudio, Status, Talk

Hear = Callable[[Sequence[Audio | PlayedAudio]], list[Frame]]

_HEAR = "hear"
_STALL = "stall"
_STALL_MS = 600  # A microphone that sends nothing for this long has stopped, not just lagged.
_RELEASE_MS = 150  # The wait for sound still on its way when the button is let go.
_BACKLOG_CHUNKS = 4000  # Ten seconds of the smallest. Past that the oldest go, and leave a gap.


class VoiceCore:
    def __init__(
        self,
        hear: Hear,
        transcribe: Transcribe,
        push_to_talk: bool,
        follow: Callable[[Decision | Status], None] | None = None,
    ) -> None:
        self._hear = hear
        self._follow = follow
        self._button = ButtonGate() if push_to_talk else None
        self._own_words = OwnWords()
        self._segmenter = Segmenter(self._button or VoiceGate(), transcribe, self._own_words)
        self._backlog: deque[Audio | PlayedAudio] = deque(maxlen=_BACKLOG_CHUNKS)
        self._hearing = False  # One job at a time keeps the sound in order.
        self._nlp_is_down = False

    def handle(self, item: Input, now_ms: int) -> list[Output]:
        if self._follow and isinstance(item, Decision | Status):
            self._follow(item)
        return list(self._react(item, now_ms))

    def _react(self, item: Input, now_ms: int) -> Iterator[Output]:
        match item:
            case PlayedAudio():
                self._backlog.append(item)
            case Audio():
                self._backlog.append(item)
                yield from self._hear_backlog()
            case Done(name, frames) if name == _HEAR:
                yield from self._take(frames, now_ms)
            case Failed(name) if name == _HEAR:
                yield from self._take([], now_ms)
            case Part(name, Recognised() as words):
                yield from self._segmenter.recognised(name, words)
            case Failed(name):
                yield from self._segmenter.recognised(name, Recognised())
            case Marks() | Playback():
                self._own_words.note(item, now_ms)
            case Talk() if self._button:
                self._button.press(item)
                yield Timer(_STALL, now_ms + (_STALL_MS if item.down else _RELEASE_MS))
            case Decision(action="end_visit"):
                yield from self._segmenter.seal(item.end_ms)
            case Decision(turn=turn) if turn:
                if turn.typed or item.action == "ignore" or self._nlp_is_down:
                    yield from self._segmenter.seal(turn.end_ms)
            case Status():
                # A new nlp would answer again the words that its predecessor has dealt with.
                was_down, self._nlp_is_down = self._nlp_is_down, "nlp" in item.down
                if was_down or self._nlp_is_down:
                    yield from self._segmenter.seal(now_ms)
            case Tick() if self._hearing:
                yield Timer(_STALL, now_ms + _STALL_MS)
            case Tick():
                yield from self._segmenter.finish()

    def _hear_backlog(self) -> Iterator[Output]:
        if not self._hearing and any(isinstance(chunk, Audio) for chunk in self._backlog):
            self._hearing = True
            yield Job(_HEAR, partial(self._hear, tuple(self._backlog)), lane=_HEAR)
            self._backlog.clear()

    def _take(self, frames: Sequence[Frame], now_ms: int) -> Iterator[Output]:
        self._hearing = False
        for frame in frames:
            yield from self._segmenter.step(frame)
        if frames and self._segmenter.is_open:
            released = self._button is not None and not self._button.is_down
            yield Timer(_STALL, now_ms + (_RELEASE_MS if released else _STALL_MS))
        yield from self._hear_backlog()

"""The reader's logic for one session: when it wants frames, and which it reads."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from avatar.api import (
    Cancel,
    Decision,
    Done,
    Faces,
    Failed,
    Input,
    Job,
    Listen,
    Output,
    Tick,
    Timer,
    Video,
)
from avatar_reader.events import Page, Text

_READ, _GLANCE = "read", "glance"
_APART_MS = 250  # Between the two frames that are read.
_KEPT_FRAMES = 16  # A second's worth: a page may be lowered as the question ends.
_CAMERA_WAIT_MS = 1500
_READ_VIRTUAL_MS = 2000
_GLANCE_EVERY_MS = 500  # Each sighting vouches for the visitor, so they must leave no long gap.
_LONGEST_HIDDEN_MS = 120_000  # A page left before the camera must not hold a visit for ever.


class ReaderCore:
    def __init__(
        self,
        read: Callable[[Sequence[Video]], Text | None],
        shows_page: Callable[[Video], bool],
    ) -> None:
        self._read = read
        self._shows_page = shows_page
        self._frames: deque[Video] = deque(maxlen=_KEPT_FRAMES)
        self._watching = False
        self._visitor_speaks = False
        self._in_visit = False
        self._hidden_ms: int | None = None  # Since when the visitor's face has been.
        self._glanced_ms = -_GLANCE_EVERY_MS
        self._asked: Decision | None = None
        self._reading = False
        self._shown: Text | None = None

    def handle(self, item: Input, now_ms: int) -> list[Output]:
        outputs = list(self._react(item, now_ms))
        if self._asked and not self._reading and (pair := self._two_frames()):
            self._reading = True
            outputs.append(Job(_READ, partial(self._read, pair), virtual_ms=_READ_VIRTUAL_MS))
        wants_frames = self._asked and not self._reading
        watching = bool(wants_frames or self._visitor_speaks or self._is_hidden(now_ms))
        if watching != self._watching:
            self._watching = watching
            self._frames.clear()
            outputs.append(Listen("media/video", watching))
        return outputs

    def _react(self, item: Input, now_ms: int) -> Iterator[Output]:
        match item:
            case Video() if self._watching:
                self._frames.append(item)
                is_due = now_ms - self._glanced_ms >= _GLANCE_EVERY_MS
                if self._is_hidden(now_ms) and is_due and not self._asked:
                    self._glanced_ms = now_ms
                    yield Job(_GLANCE, partial(self._shows_page, item))
            case Faces() if any(face.engaged for face in item.faces):
                self._hidden_ms = None
            case Faces() if self._in_visit and self._hidden_ms is None:
                self._hidden_ms = now_ms
            case Decision():
                yield from self._follow(item, now_ms)
            case Done(name, True) if name == _GLANCE:
                yield Page()
            case Done(name, text) if name == _READ:
                self._shown = text or self._shown
                yield from self._answer(text or self._remembered())
            case Tick():
                yield from self._answer(self._remembered())
            case Failed(name) if name == _READ:
                yield from self._answer(Text(confidence=0))

    def _follow(self, decision: Decision, now_ms: int) -> Iterator[Output]:
        match decision.action:
            case "state":
                self._visitor_speaks = decision.value == "listening"
            case "sense" if decision.value == "reader.text":
                self._asked, self._reading = decision, False
                yield Timer(_READ, now_ms + _CAMERA_WAIT_MS)  # The job replaces it.
            case "stop" if self._asked and self._asked.utterance == decision.utterance:
                self._asked = None
                yield Cancel(_READ)
            case "begin_visit":
                self._in_visit = True
            case "end_visit":
                self._in_visit = False
                self._asked = self._shown = self._hidden_ms = None
                yield from (Cancel(_READ), Cancel(_GLANCE))

    def _is_hidden(self, now_ms: int) -> bool:
        return self._hidden_ms is not None and now_ms - self._hidden_ms < _LONGEST_HIDDEN_MS

    def _two_frames(self) -> tuple[Video, Video] | None:
        """The newest, and the one before it that is far enough apart."""
        for earlier in reversed(self._frames):
            if self._frames[-1].start_ms - earlier.start_ms >= _APART_MS:
                return earlier, self._frames[-1]
        return None

    def _remembered(self) -> Text:
        if self._shown is None:
            return Text(confidence=0)
        return replace(self._shown, remembered=True, start_ms=0, end_ms=0)

    def _answer(self, text: Text) -> Iterator[Output]:
        asked, self._asked = self._asked, None
        if asked:
            yield text.because(asked)

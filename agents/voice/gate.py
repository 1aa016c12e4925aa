"""Decides, frame by frame, whether the visitor is speaking."""

from typing import Protocol

from agents.voice.frame import Frame
from bus.events import Talk

# It takes more to start than to go on, so that babble starts no turn and a soft word ends none.
_ONSET_SPEECH = 0.5
_RETURN_SPEECH = 0.4  # Within a breath. In a hall, the detector tires towards a sentence's end.
_RISING_SPEECH = 0.15  # Enough for the frames before: the detector takes one or two to be sure.
_ONSET_OVER_ROOM_DB = 9.0
_HOLD_SPEECH = 0.35
_HOLD_OVER_ROOM_DB = 6.0
_PAUSE_MS = 64
_DIP_MS = 192  # The detector bridges the silence before a "t" or "p", and is trusted this long.
_BREATH_MS = 500  # A voice that is back this soon is judged against the room as it was before it.


class Gate(Protocol):
    speaking: bool
    start_ms: int  # When the voice last began,
    end_ms: int  # and when it was last heard.

    def step(self, frame: Frame) -> None: ...


class VoiceGate:
    """Open while there is speech that stands out from the room."""

    def __init__(self) -> None:
        self.speaking = False
        self.start_ms = self.end_ms = 0
        self._rising_since_ms: int | None = None

    def step(self, frame: Frame) -> None:
        if self.speaking:
            self._await_pause(frame)
        else:
            self._await_onset(frame)

    def _await_onset(self, frame: Frame) -> None:
        # Until an echo is found, a frame that is like one may yet be how a voice begins.
        is_known_echo = frame.is_echo and frame.echo_delay_ms is not None
        goes_on = self.end_ms > 0 and frame.end_ms - self.end_ms <= _BREATH_MS
        over_room_db = frame.over_recent_room_db if goes_on else frame.over_room_db
        stands_out = over_room_db >= _ONSET_OVER_ROOM_DB and not is_known_echo
        if frame.speech < _RISING_SPEECH or not stands_out:
            self._rising_since_ms = None
        elif self._rising_since_ms is None:
            self._rising_since_ms = frame.start_ms
        elif frame.speech >= (_RETURN_SPEECH if goes_on else _ONSET_SPEECH) and not frame.is_echo:
            self.speaking = True
            self.start_ms, self.end_ms = self._rising_since_ms, frame.end_ms
            self._rising_since_ms = None

    def _await_pause(self, frame: Frame) -> None:
        is_speech = frame.speech >= _HOLD_SPEECH
        if is_speech and frame.over_recent_room_db >= _HOLD_OVER_ROOM_DB and not frame.is_echo:
            self.end_ms = frame.end_ms
        self.speaking = frame.end_ms - self.end_ms < (_DIP_MS if is_speech else _PAUSE_MS)


class ButtonGate:
    """Open for the sound that was made while the push-to-talk button was down."""

    def __init__(self) -> None:
        self.speaking = False
        self.start_ms = self.end_ms = 0
        self._pressed_ms = 0
        self._released_ms: int | None = 0

    @property
    def is_down(self) -> bool:
        return self._released_ms is None

    def press(self, talk: Talk) -> None:
        if talk.down:
            self._pressed_ms, self._released_ms = talk.start_ms, None
        elif self.is_down:
            self._released_ms = talk.start_ms

    def step(self, frame: Frame) -> None:
        released = self._released_ms is not None and frame.start_ms >= self._released_ms
        held = frame.end_ms > self._pressed_ms and not released
        if held:
            self.start_ms = self.start_ms if self.speaking else frame.start_ms
            self.end_ms = frame.end_ms
        self.speaking = held

"""Whether to believe Whisper, which writes words for any sound."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from agents.voice.frame import Frame
from models.whisper.recogniser import Reading

# The log odds that a reading is the visitor's speech. No one sign of doubt separates noise from a
# mumbled word, but noise shows several at once.
_CLEAR_LOG_ODDS = 3.7
_PER_LOG_PROBABILITY = 3.0
_PER_NO_SPEECH = 4.0
_PER_DETECTOR_DOUBT = 8.0
_DETECTOR_SURE = 0.95  # What it reaches at some point in nearly every real word.
_PER_DB_BURIED = 0.4
_STANDS_OUT_DB = 12.0  # Over the room, for the loudest sounds of someone at the microphone.
_LOOP_LOG_ODDS = 1.0  # A loop is always sure of itself, which flatters the mean of its tokens.
_NOISE_BELOW = 0.3

_CLEAR_SPEECH = 0.9  # The detector's probability, which noise seldom holds
_CLEAR_FRAMES = 8  # for this many frames.

_LAUGH_OR_COUGH = re.compile(r"\b(?:(?:h[ae]h?){2,}|hah?|heh|ahem|achoo|ugh)\b\W*", re.IGNORECASE)
_LOOP = re.compile(r"\b(\w.*?)\b[^\w\s]*(?:\s+\1\b[^\w\s]*){2,}.*", re.IGNORECASE)
_ECHOED_WORD = re.compile(r"^([^\W\d]+[.!?])(?: \1)+$")


@dataclass(frozen=True)
class Words:
    text: str = ""  # Empty for a sound that was not speech.
    confidence: float = 0.0

    @property
    def count(self) -> int:
        return len(re.findall(r"\w+", self.text))


def believe(reading: Reading, frames: Sequence[Frame]) -> Words:
    text = _LOOP.sub(r"\1", reading.text) if reading.looped else reading.text
    text = _ECHOED_WORD.sub(r"\1", _LAUGH_OR_COUGH.sub("", text).strip())
    words = Words(text, 1 / (1 + math.exp(-_log_odds(reading, frames))))
    return words if words.count and words.confidence >= _NOISE_BELOW else Words()


def is_clearly_speech(frames: Sequence[Frame]) -> bool:
    return sum(frame.speech >= _CLEAR_SPEECH for frame in frames) >= _CLEAR_FRAMES


def _log_odds(reading: Reading, frames: Sequence[Frame]) -> float:
    detector_doubt = max(_DETECTOR_SURE - max(frame.speech for frame in frames), 0)
    # Against the room as it is known by the end: a crowd that has just arrived is part of it.
    over_room_db = max(frame.level_db for frame in frames) - frames[-1].room_db
    return (
        _CLEAR_LOG_ODDS
        + _PER_LOG_PROBABILITY * reading.log_probability
        - _PER_NO_SPEECH * reading.no_speech
        - _PER_DETECTOR_DOUBT * detector_doubt
        - _PER_DB_BURIED * max(_STANDS_OUT_DB - over_room_db, 0)
        - _LOOP_LOG_ODDS * reading.looped
    )

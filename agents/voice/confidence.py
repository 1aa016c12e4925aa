"""How far to believe the recogniser, which writes words for any sound."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from agents.voice.frame import Frame
from bus.events import Alternative
from models.recognition import Hypothesis

# The log odds that a reading is the visitor's speech. No one sign of doubt separates noise from a
# mumbled word, but noise shows several at once.
_PER_DETECTOR_DOUBT = 8.0
_DETECTOR_SURE = 0.95  # What it reaches at some point in nearly every real word.
_PER_DB_BURIED = 0.4
_STANDS_OUT_DB = 12.0  # Over the room, for the loudest sounds of someone at the microphone.
_NOISE_BELOW = 0.3

_CLEAR_SPEECH = 0.9  # The detector's probability, which noise seldom holds
_CLEAR_FRAMES = 8  # for this many frames.
_FAINT_SPEECH, _SENTENCE_FRAMES, _SENTENCE_DB = 0.7, 45, 18.0
_DOUBT_IN_A_HALL = 0.25  # Of the detector's, for such a sound: it is never sure of a voice there.

_LAUGH_OR_COUGH = re.compile(r"\b(?:(?:h[ae]h?){2,}|hah?|heh|ahem|achoo|ugh)\b\W*", re.IGNORECASE)


@dataclass(frozen=True)
class Recognised:
    text: str = ""  # Empty for a sound that was not speech.
    confidence: float = 0.0  # The expected share of the words that are right.
    alternatives: tuple[Alternative, ...] = ()  # Each with the chance that it was said instead.
    language: str = ""  # As in `Transcript`.
    language_chance: float = 0.0
    as_echo: str = ""  # How it reads in another language, if the avatar was speaking that.

    @property
    def count(self) -> int:
        return len(re.findall(r"\w+", self.text))


def believe(reading: Hypothesis, frames: Sequence[Frame]) -> Recognised:
    is_speech = 1 / (1 + math.exp(-_log_odds(reading, frames)))
    words = Recognised(
        _LAUGH_OR_COUGH.sub("", reading.text).strip(), min(is_speech, reading.accuracy)
    )
    return words if words.count and is_speech >= _NOISE_BELOW else Recognised()


def is_clearly_speech(frames: Sequence[Frame]) -> bool:
    return sum(frame.speech >= _CLEAR_SPEECH for frame in frames) >= _CLEAR_FRAMES


def may_be_a_sentence(frames: Sequence[Frame]) -> bool:
    """Long, loud and at times like a voice, which is all that shows of speech in a large hall."""
    is_voiced = max(frame.speech for frame in frames) >= _FAINT_SPEECH
    is_loud = max(frame.over_recent_room_db for frame in frames) >= _SENTENCE_DB
    return is_voiced and is_loud and len(frames) >= _SENTENCE_FRAMES


def _over_room_db(frames: Sequence[Frame]) -> float:
    # Against the room as it is known by the end: a crowd that has just arrived is part of it.
    return max(frame.level_db for frame in frames) - frames[-1].room_db


def _log_odds(reading: Hypothesis, frames: Sequence[Frame]) -> float:
    detector_doubt = max(_DETECTOR_SURE - max(frame.speech for frame in frames), 0)
    detector_doubt *= _DOUBT_IN_A_HALL if may_be_a_sentence(frames) else 1
    return (
        reading.speech_log_odds
        - _PER_DETECTOR_DOUBT * detector_doubt
        - _PER_DB_BURIED * max(_STANDS_OUT_DB - _over_room_db(frames), 0)
    )

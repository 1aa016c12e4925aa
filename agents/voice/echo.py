"""Takes the avatar's own voice out of the microphone's sound."""

from collections import deque

import numpy as np
from pywebrtc_audio import EchoCanceller

from agents.voice.frame import SAMPLES_PER_MS, SILENCE_DB, Samples, from_pcm, level_db
from bus.events import SAMPLE_RATE, PlayedAudio

_BLOCK_MS = 10  # What the canceller works in.
BLOCK_SAMPLES = _BLOCK_MS * SAMPLES_PER_MS
_ECHO_MS = 600  # The latest that an echo arrives, and the room's reverberation after it.
_WAITING_CHUNKS = 500  # Kept for a microphone that lags, or is off.
_JITTER_MS = 2  # Stamps are rounded, so chunks this close are one sound.
_SPEECH_DB = -40.0  # Quieter playback says nothing about the echo: the room's noise covers it.
_GAIN_KNOWN_MS = 1000  # Of playback, by when even a late echo has shown itself.
# Until then. A louder echo costs a session one short pause, where muting would lose words.
_ASSUMED_LOUDEST_ECHO_DB = -15.0
_GAIN_MEMORY_MS = 4000  # Short, so that a loudspeaker that is turned up is soon learnt again.
_GAIN_QUANTILE = 0.8  # High enough to be the echo's vowels, low enough to leave out interruptions.
_GAIN_MARGIN_DB = 10.0
_BYPASS_MS = 100  # Bridges the soft sounds inside a word.
_PAUSE_TAKES_MS = 200  # From a voice's onset to the end of playback.
_OUTLASTS_MS = 200  # How long after the last echo we listen for a voice that goes on.


class Loudspeaker:
    """What the avatar played, by time."""

    def __init__(self) -> None:
        self._chunks: deque[tuple[int, Samples]] = deque(maxlen=_WAITING_CHUNKS)
        self._end = 0

    def add(self, played: PlayedAudio) -> None:
        start = played.start_ms * SAMPLES_PER_MS
        if abs(start - self._end) <= _JITTER_MS * SAMPLES_PER_MS:
            start = self._end
        samples = from_pcm(played.pcm)
        self._chunks.append((start, samples))
        self._end = start + len(samples)

    def block_at(self, start: int) -> Samples:
        """Forgets what was played before the sample `start`."""
        block = np.zeros(BLOCK_SAMPLES, np.float32)
        while self._chunks and self._chunks[0][0] + len(self._chunks[0][1]) <= start:
            self._chunks.popleft()
        for chunk_start, samples in self._chunks:
            offset = chunk_start - start
            if offset >= BLOCK_SAMPLES:
                break
            part = samples[max(-offset, 0) : BLOCK_SAMPLES - offset]
            block[max(offset, 0) :][: len(part)] = part
        return block


class EchoFilter:
    """WebRTC's canceller also mutes a voice that speaks over the avatar, even where there is no
    echo. So sound that is too loud to be the echo goes around it."""

    def __init__(self, half_duplex: bool) -> None:
        self._half_duplex = half_duplex
        self._canceller = EchoCanceller(SAMPLE_RATE)
        self._played_db = deque([SILENCE_DB], maxlen=_ECHO_MS // _BLOCK_MS)
        self._gains_db: deque[float] = deque(maxlen=_GAIN_MEMORY_MS // _BLOCK_MS)
        self._heard_db = deque([SILENCE_DB], maxlen=(_ECHO_MS + _PAUSE_TAKES_MS) // _BLOCK_MS)
        self._after_echo_ms = _OUTLASTS_MS
        self._bypass_ms = 0
        self.expects_echo = False

    def clean(self, heard: Samples, played: Samples) -> Samples:
        self._played_db.append(level_db(played) if played.any() else SILENCE_DB)
        loudest_db = max(self._played_db)
        self.expects_echo = loudest_db > SILENCE_DB
        if not self.expects_echo:
            self._unlearn_if_voice(heard)
            return heard
        if self._half_duplex:
            return np.zeros_like(heard)
        cancelled = self._canceller.process(heard, played)
        self._heard_db.append(level_db(heard))
        self._after_echo_ms = 0
        gain_db = self._heard_db[-1] - loudest_db
        self._bypass_ms = _BYPASS_MS if self._is_too_loud(gain_db) else self._bypass_ms - _BLOCK_MS
        if loudest_db > _SPEECH_DB:
            self._gains_db.append(gain_db)
        return heard if self._bypass_ms > 0 and loudest_db > _SPEECH_DB else cancelled

    def _unlearn_if_voice(self, heard: Samples) -> None:
        """Sound that outlasts any echo was the visitor. Taken for echo, it would mute them."""
        if self._after_echo_ms >= _OUTLASTS_MS:
            return
        self._after_echo_ms += _BLOCK_MS
        if level_db(heard) > max(self._heard_db) - _GAIN_MARGIN_DB:
            self._after_echo_ms = _OUTLASTS_MS
            for _ in range(min(len(self._heard_db), len(self._gains_db))):
                self._gains_db.pop()

    def _is_too_loud(self, gain_db: float) -> bool:
        """Against how loud the microphone has usually been, for a given level played."""
        if len(self._gains_db) * _BLOCK_MS < _GAIN_KNOWN_MS:
            return gain_db > _ASSUMED_LOUDEST_ECHO_DB
        usual_db = sorted(self._gains_db)[int(_GAIN_QUANTILE * len(self._gains_db))]
        return gain_db > usual_db + _GAIN_MARGIN_DB

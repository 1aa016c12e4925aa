"""A room on the virtual clock: a microphone that hears sounds, a background and the avatar."""

import csv

import av
import numpy as np

from agents.voice.frame import SAMPLES_PER_MS, from_pcm
from avatar.drivers.virtual import VirtualDriver
from bus.events import Audio, Media, PlayedAudio, Transcript

HISS = np.random.default_rng(0).normal(0, 3e-4, 48_000)  # A quiet room, at -70 dB.
SPEECH_DB = -24
VISITOR_DB, LOUDSPEAKER_DB = 3, 6  # Direct sound over reverberation: at a metre, and nearer.


def read_clip(path):
    """A mono file of whole-number samples at 16 kHz."""
    with av.open(str(path)) as file:
        samples = np.concatenate([frame.to_ndarray()[0] for frame in file.decode(audio=0)])
    return (samples / -np.iinfo(samples.dtype).min).astype(np.float32)


def read_labels(folder):
    return read_table(folder / "labels.tsv")


def read_table(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def at_level(sound, level_db=SPEECH_DB):
    sound = np.asarray(sound, np.float32)
    return sound * (10 ** (level_db / 20) / sound.std())


def to_pcm(sound):
    return np.clip(sound * 32768, -32768, 32767).astype("<i2").tobytes()


def placed(response, direct_db):
    """A room's response for a source whose direct sound is that much over the reverberation."""
    tail = response[np.abs(response).argmax() + 40 :]
    near = np.concatenate([[10 ** (direct_db / 20)], np.zeros(39), tail / np.linalg.norm(tail)])
    return near / np.linalg.norm(near)


def made_up_hall(decay_s=1.5):
    seconds = np.arange(int(decay_s * 16_000)) / 16_000
    return np.random.default_rng(1).normal(size=len(seconds)) * 10 ** (-3 * seconds / decay_s)


def through(response, sound):
    length = len(sound) + len(response) - 1
    size = 1 << length.bit_length()
    return np.fft.irfft(np.fft.rfft(sound, size) * np.fft.rfft(response, size))[:length]


def loudspeaker_in(response, drive=2.0):
    """It clips softly, and stands near the microphone."""
    near = placed(response, LOUDSPEAKER_DB)
    return lambda sound: through(near, np.tanh(drive * sound) / drive)


class Room:
    def __init__(
        self, agents, background=HISS, echo_db=None, echo_ms=0, chunk_ms=20, loudspeaker=np.asarray
    ):
        self._loudspeaker = loudspeaker
        self.events = []
        self.driver = VirtualDriver(agents, self._note)
        self._background = background
        self._echo_db, self.echo_ms = echo_db, echo_ms
        self._chunk_ms = chunk_ms
        self._sounds = []  # Each with its first sample.

    @property
    def now_ms(self):
        return self.driver.now_ms

    def start(self, sound, after_ms=0):
        """Begins a sound and lets no time pass."""
        self._sounds.append(((self.now_ms + after_ms) * SAMPLES_PER_MS, sound))

    def hear(self, sound, then_ms=0):
        self.start(sound)
        self.wait(len(sound) // SAMPLES_PER_MS + then_ms)

    def wait(self, duration_ms):
        for _ in range(-(-duration_ms // self._chunk_ms)):
            start_ms, end_ms = self.now_ms, self.now_ms + self._chunk_ms
            self.driver.run_until(end_ms)
            pcm = to_pcm(self._mix(start_ms * SAMPLES_PER_MS, end_ms * SAMPLES_PER_MS))
            self.driver.publish(Audio(pcm=pcm, start_ms=start_ms, end_ms=end_ms))
        self.driver.run_until(self.now_ms)

    def of(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    def finals(self):
        return [transcript for transcript in self.of(Transcript) if transcript.final]

    def words(self):
        return " ".join(transcript.text for transcript in self.finals())

    def _mix(self, first, end):
        mix = self._background[np.arange(first, end) % len(self._background)]
        self._sounds = [(at, sound) for at, sound in self._sounds if at + len(sound) > first]
        for at, sound in self._sounds:
            part = sound[max(first - at, 0) : max(end - at, 0)]
            mix[max(at - first, 0) :][: len(part)] += part
        return mix

    def _note(self, event):
        if isinstance(event, PlayedAudio) and self._echo_db is not None:
            echo = self._loudspeaker(from_pcm(event.pcm)) * 10 ** (self._echo_db / 20)
            self.start(echo, after_ms=event.start_ms + self.echo_ms - self.now_ms)
        elif not isinstance(event, Media):
            self.events.append(event)

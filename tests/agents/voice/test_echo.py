"""A loud, clipping loudspeaker in a reverberant room."""

import numpy as np
import pytest
import soxr

from agents.voice.frame import SAMPLES_PER_MS
from agents.voice.frontend import Frontend
from agents.voice.gate import VoiceGate
from bus.events import Audio, PlayedAudio
from models.silero import SileroStream, load_silero
from tests.agents.voice.room import (
    HISS,
    VISITOR_DB,
    at_level,
    loudspeaker_in,
    made_up_hall,
    placed,
    read_clip,
    through,
    to_pcm,
)
from tests.visitor import speak

HALL = made_up_hall()
SECOND = 1000 * SAMPLES_PER_MS


@pytest.fixture(scope="module")
def answer():
    sound = at_level(speak("We are open from ten to six, and until nine on Fridays."), -18)
    return np.concatenate([np.zeros(SECOND // 2), sound, np.zeros(SECOND)])


@pytest.fixture(scope="module")
def voices(runtime):
    """When each voice is noticed, and when its end is."""
    network = load_silero(runtime)

    def listen(heard, played=()):
        ear, gate, changes = Frontend(SileroStream(network), half_duplex=False), VoiceGate(), []
        chunks = [
            PlayedAudio(pcm=to_pcm(np.asarray(played)), start_ms=0, end_ms=1),
            Audio(pcm=to_pcm(heard + np.resize(HISS, len(heard))), start_ms=0, end_ms=1),
        ]
        for frame in ear.hear(chunks):
            gate.step(frame)
            if gate.speaking != len(changes) % 2:
                changes.append(frame.end_ms)
        return changes

    return listen


def at(start_ms, sound, like):
    return np.pad(sound, (start_ms * SAMPLES_PER_MS, len(like)))[: len(like)]


def echo_of(played, delay_ms, response=HALL):
    return at(delay_ms, loudspeaker_in(response, drive=3)(played) / 2, played)


def visitor(text, response=HALL):
    return through(placed(response, VISITOR_DB), at_level(speak(text)))


@pytest.mark.parametrize("delay_ms", [50, 250, 500])
def test_no_voice_is_heard_in_an_echo_from_the_first_word_to_the_last(voices, answer, delay_ms):
    assert voices(echo_of(answer, delay_ms), answer) == []


def test_a_visitor_no_louder_than_the_echo_is_heard(voices, answer):
    heard = echo_of(answer, 150) + at(2000, visitor("Stop, please."), answer)
    assert 2000 < voices(heard, answer)[0] < 2400


@pytest.mark.parametrize("start_ms", [500, 700, 2000])
def test_without_an_echo_a_voice_is_noticed_as_soon_as_in_silence(voices, answer, start_ms):
    heard = at(start_ms, visitor("Where is the exit?"), answer)
    assert voices(heard, answer)[0] == voices(heard)[0]


def test_the_next_answer_may_be_played_with_another_delay(voices, answer):
    heard = np.concatenate([echo_of(answer, 100), echo_of(answer, 180)])
    assert voices(heard, np.tile(answer, 2)) == []


def test_a_microphone_with_a_clock_of_its_own_is_followed(voices, answer):
    played = np.tile(answer, 3)
    heard = soxr.resample(echo_of(played, 100), SECOND, SECOND + 1)
    assert voices(heard, played) == []


@pytest.mark.parametrize("name", ["auditorium", "church", "hall", "studio"])
def test_in_a_measured_room_only_the_visitor_is_heard_and_not_for_long(voices, answer, data, name):
    response = read_clip(data / "rooms" / f"{name}.flac")
    played = np.pad(answer, (0, 3 * SECOND))
    start_ms, question = len(answer) // SAMPLES_PER_MS, "Where is the gift shop?"
    end_ms = start_ms + len(speak(question)) // SAMPLES_PER_MS
    heard = echo_of(played, 200, response) + at(start_ms, visitor(question, response), played)
    onset_ms, *_, pause_ms = voices(heard, played)
    assert start_ms < onset_ms < start_ms + 200
    assert end_ms - 100 < pause_ms < end_ms + 300

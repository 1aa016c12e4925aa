"""A server's voice and a session's choice. The voices here sing a note for each word."""

import json

import numpy as np
import pytest

from agents.speaker.agent import Choice, Speaker
from agents.speaker.settings import SpeakerSettings
from avatar.drivers.virtual import VirtualDriver
from bus.core import Job
from bus.events import Decision, Introduction, Marks, Reply, Speech, SpeechDone
from models.lazy_voice import LazyVoice
from models.outside.server import Server
from models.outside.voice import ENDPOINT, OutsideVoice
from models.speech import Phone, Synthesis
from tests.audio_server import HANG, TRICKLE, audio_server, wav

TEXT = "One two three."
NOTES_HZ = (300, 2500, 900)


def notes(rate, durations_ms=(200, 600, 400), quiet_ms=300):
    tones = [
        np.sin(2 * np.pi * hz * np.arange(rate * ms // 1000) / rate)
        for hz, ms in zip(NOTES_HZ, durations_ms, strict=True)
    ]
    return np.pad(9000 * np.concatenate(tones), rate * quiet_ms // 1000).astype(np.int16)


GOOD = 200, "audio/wav", wav(notes(24_000), 24_000)
BROKEN = 500, "text/plain", TEXT.encode()


class Local:
    fingerprint = "local"

    def __init__(self, rate=16_000):
        self.rate = rate

    def synthesise(self, words, speed):
        phones = [Phone("a", index, 300 * index, 300 * index + 300) for index in range(3)]
        return Synthesis(phones, iter(np.split(notes(self.rate, [300] * 3, 0), 3)))


class Scene:
    def __init__(self, url, folder, key_env="", timeout_s=30, response_format="wav", **choices):
        self.now_s = 0
        server = Server(
            url,
            ENDPOINT,
            key_env=key_env,
            timeout_s=timeout_s,
            proxy_for=lambda _: None,
            clock=lambda: self.now_s,
        )
        voice = OutsideVoice(server, Local(), model="m", voice="v", response_format=response_format)
        choices[""] = Choice(voice, lane=None)
        self.speaker = Speaker(Local(), "en", SpeakerSettings(), folder, choices)

    def word_starts(self, voice=""):
        """In tenths of a second, in a new session."""
        self.events = []
        driver = VirtualDriver({"speaker": self.speaker}, self.events.append)
        driver.publish(Introduction(voice=voice), "gateway")
        driver.publish(say(), "arbitrator")
        driver.run_until(10_000)
        assert isinstance(self.events[-1], SpeechDone)
        assert not self.events[-1].failed
        (marks,) = (event for event in self.events if isinstance(event, Marks))
        return [round(word.start_ms / 100) for word in marks.words]

    @property
    def tenths(self):
        speech = [event for event in self.events if isinstance(event, Speech)]
        return round(sum(len(event.pcm) / 2 / event.rate for event in speech) * 10)


OUTSIDE, LOCAL = [0, 2, 8], [0, 3, 6]


def say():
    reply = Reply(text=TEXT)
    return Decision(rule="test", action="say", channel="speech", utterance=1, reply=reply)


@pytest.mark.parametrize(
    ("asked", "content_type", "body"),
    [
        ("wav", "audio/wav", GOOD[2]),
        ("wav", "audio/wav", wav(notes(24_000), 24_000, size=0xFFFFFFFF)),
        ("wav", "audio/wav", wav(notes(22_050), 22_050, size=0)),
        ("wav", "audio/mpeg", wav(notes(44_100), 44_100, channels=2)),
        ("wav", "audio/x-wav", wav((notes(48_000) / 2**15).astype("<f4"), 48_000)),
        ("wav", "audio/pcm", notes(24_000).tobytes()),
        ("pcm", "audio/L16; rate=16000", notes(16_000).tobytes()),
        ("pcm", "application/octet-stream", notes(24_000).tobytes() + b"\0"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_words_are_timed_on_the_servers_sound(tmp_path, asked, content_type, body):
    with audio_server((200, content_type, body)) as server:
        scene = Scene(server.url, tmp_path, response_format=asked)
        assert (scene.word_starts(), scene.tenths) == (OUTSIDE, 13)


def test_the_request_is_openais_and_carries_only_a_key_that_was_named(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "private")
    monkeypatch.setenv("SPEECH_KEY", "named")
    with audio_server(GOOD) as server:
        Scene(f"{server.url}/?api-version=1", tmp_path).word_starts()
        Scene(f"{server.url}/audio/speech", tmp_path, key_env="SPEECH_KEY").word_starts()
    assert [(each.path, each.headers["Authorization"]) for each in server.requests] == [
        ("/v1/audio/speech?api-version=1", None),
        ("/v1/audio/speech", "Bearer named"),
    ]
    assert json.loads(server.requests[0].body) == {
        "model": "m", "voice": "v", "input": TEXT, "response_format": "wav", "speed": 1,
    }  # fmt: skip


@pytest.mark.parametrize(
    "answer",
    [
        BROKEN,
        HANG,
        TRICKLE,
        (200, "text/html", b"<p>Sign in</p>" * 999),
        (200, "audio/wav", b"RIFF"),
        (200, "audio/pcm", b""),
        (200, "audio/pcm", bytes(9000)),
    ],
)
def test_the_local_voice_stands_in_and_the_server_rests(tmp_path, caplog, answer):
    with audio_server(answer) as server:
        scene = Scene(server.url, tmp_path, timeout_s=0.2)
        assert (scene.word_starts(), scene.word_starts(), scene.tenths) == (LOCAL, LOCAL, 9)
    assert len(server.requests) <= 1
    assert caplog.text.count("failed") == 1
    assert "three" not in caplog.text


def test_only_a_fixed_text_in_the_servers_own_voice_is_kept(tmp_path):
    with audio_server(GOOD, BROKEN, BROKEN, GOOD) as server:
        scene = Scene(server.url, tmp_path)
        assert scene.word_starts() == OUTSIDE
        scene.speaker.set_fixed_texts([TEXT])
        list(scene.speaker.chores())
        scene.now_s += 31
        assert scene.word_starts() == LOCAL
        assert not list(tmp_path.iterdir())
        scene.now_s += 31
        assert scene.word_starts() == scene.word_starts() == OUTSIDE
    assert len(server.requests) == 4


def test_a_wait_for_the_server_is_on_no_shared_lane(tmp_path):
    outputs = Scene("", tmp_path).speaker.open().handle(say(), 0)
    assert [job.lane for job in outputs if isinstance(job, Job)] == [None]


def test_a_voice_loads_when_a_session_first_chooses_it_and_is_that_sessions_alone(tmp_path):
    loaded = []

    def load():
        loaded.append(Local(rate=8000))
        return loaded[-1]

    with audio_server(GOOD) as server:
        scene = Scene(server.url, tmp_path, other=Choice(LazyVoice(load, 16_000, "other")))
        assert (scene.word_starts(), loaded) == (OUTSIDE, [])
        assert (scene.word_starts("other"), scene.word_starts("other")) == (LOCAL, LOCAL)
        assert (scene.tenths, len(loaded)) == (9, 1)
        assert scene.word_starts() == OUTSIDE


def test_the_kiosks_voices_are_named_with_the_default_first():
    settings = SpeakerSettings(url="http://localhost/v1", voices=("nova", "en_US-john-medium"))
    assert settings.names("en") == ("alloy", "en_US-ljspeech-medium", "nova", "en_US-john-medium")
    with pytest.raises(ValueError, match='set "url"'):
        SpeakerSettings(voices=("nova",))

"""What a client that only copies numbers would show."""

import pytest

from avatar.gateway import protocol
from avatar.gateway.arkit import Animator
from avatar.gateway.playout import SpeechChunk
from bus.events import Viseme

RATE = 22_050
SOUNDS = [("aa", 0, 300), ("PP", 300, 380), ("ou", 380, 700), ("aa", 700, 2000)]


class Scene:
    def __init__(self, fps):
        self.now_ms, self.sent, self.fps = 0, [], fps
        self.animator = Animator(self.sent.append, lambda: self.now_ms, {"smug": {"CheekPuff": 1}})
        self.animator.set_rate(fps)
        self.send = self.animator.send

    def speak(self, until_ms):
        self.send(protocol.SpeechStart(1, "", (), RATE))
        marks = tuple(Viseme(viseme=v, start_ms=start, end_ms=end) for v, start, end in SOUNDS)
        self.send(protocol.SpeechMarks(1, marks, ()))
        end = until_ms * RATE // 1000
        for first in range(0, end, 1000):
            self.send(SpeechChunk(1, first, RATE, bytes(2 * min(1000, end - first))))

    def wait(self, ms):
        """Returns the faces sent meanwhile."""
        before = len(self.sent)
        for _ in range(ms * self.fps // 1000):
            self.now_ms += 1000 / self.fps
            self.animator.tick()
        return [self.face(frame) for frame in self.sent[before:]]

    def face(self, frame):
        return dict(zip(self.sent[0].names, frame.weights, strict=True))


@pytest.mark.parametrize("fps", [30, 60])
def test_every_frame_of_speech_comes_once_before_its_audio_and_the_lips_blend(fps):
    scene, audio_ms, faces = Scene(fps), 0, []
    scene.speak(1000)
    for item in scene.sent:
        if isinstance(item, SpeechChunk):
            audio_ms = (item.first_sample + len(item.pcm) / 2) * 1000 / RATE
        elif isinstance(item, protocol.Arkit):
            assert (item.utterance, item.ms) == (1, round(len(faces) * 1000 / fps))
            assert item.ms >= int(audio_ms)
            faces.append(scene.face(item))
    assert len(faces) == fps and len(faces[0]) == 52
    open_, closing, closed, rounded = (faces[ms * fps // 1000] for ms in (100, 267, 334, 534))
    assert open_["jawOpen"] == 0.5 > closing["jawOpen"] > closed["jawOpen"] == 0
    assert rounded["mouthPucker"] == 0.75


@pytest.mark.parametrize("halt", [protocol.SpeechPause(1), protocol.SpeechStop(1, "", 100)])
def test_the_mouth_closes_from_where_it_was_heard_when_speech_halts(halt):
    scene = Scene(30)
    scene.speak(340)
    assert scene.wait(100) == []
    scene.send(halt)
    first, *_, last = scene.wait(1000)
    assert 0.2 < first["jawOpen"] < 0.5 and last["jawOpen"] == 0


def test_after_a_pause_the_held_frames_have_their_time():
    scene = Scene(30)
    scene.speak(240)
    scene.send(protocol.SpeechPause(1))
    scene.wait(1000)
    scene.send(protocol.SpeechResume(1))
    assert scene.wait(200) == [] != scene.wait(100)


def test_an_idle_face_blinks_looks_and_shows_expressions():
    scene = Scene(30)
    scene.send(protocol.Expression("happy"))
    scene.send(protocol.Gaze(1, -1))
    faces = scene.wait(10_000)
    assert len(faces) == 300 and 2 <= sum(face["eyeBlinkLeft"] > 0.7 for face in faces) < 30
    assert faces[0]["mouthSmileLeft"] < 0.4 < 0.7 < faces[-1]["mouthSmileLeft"]
    looks = {name for name, weight in faces[-1].items() if "Look" in name and weight > 0.4}
    assert looks == {"eyeLookOutLeft", "eyeLookInRight", "eyeLookDownLeft", "eyeLookDownRight"}
    for name, puff in (("smug", 1), ("unheard of", 0)):
        scene.send(protocol.Expression(name))
        assert scene.wait(2000)[-1]["cheekPuff"] == puff


def test_a_client_that_did_not_ask_gets_none():
    scene = Scene(0)
    scene.speak(1000)
    assert not any(isinstance(item, protocol.Arkit | protocol.ArkitNames) for item in scene.sent)

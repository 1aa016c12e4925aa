"""Scenes in front of the kiosk, composed from talking clips and played on the virtual clock."""

import itertools
from collections import deque
from functools import cache

import av
import cv2
import numpy as np
from msgspec.structs import replace

from agents.voice.frame import SAMPLES_PER_MS, from_pcm
from avatar.factories import recipe
from avatar.gateway.presenter import PresenterAgent
from avatar.kiosk.folder import open_kiosk
from avatar.research.clip import Clip
from bus.events import Audio, Decision, Faces, Lips, OperatorCommand, Playback, Status
from tests.agents.vision.footage import frame
from tests.agents.voice.room import Room, at_level, placed, read_clip, through
from tests.visitor import speak

CLIPS = {  # Model-labelled: the first and last frame of speech, and of resting lips.
    "bbaf2n": ((25, 51), (60, 74)),
    "brbk7n": ((13, 50), (59, 74)),
    "id2_vcd_swwp2s": ((13, 54), (63, 74)),
    "swiz3n": ((16, 66), (0, 6)),
}
FRAME_MS = 40
MOUTH = (169, 218)  # In every clip, to within 6 pixels.
WIDTH, HEIGHT = 640, 480
LEFT, MIDDLE, RIGHT = 160, 320, 480  # Of the picture.
BYSTANDER_DB = -3  # Direct sound over reverberation.
SETTLE_MS = 2500  # For the longest silence that ends a turn, and the reply to it.
_NOISE_LEVELS = 3  # Of 255, as from a webcam indoors.
_STEP_MS = 20


def load_agents(runtime):
    kiosk, agents = open_kiosk(), {"gateway": PresenterAgent()}
    for name in ("voice", "vision", "nlp", "arbitrator", "speaker"):
        for model in recipe(name).models(kiosk):
            runtime.store.fetch(model)
        agents[name] = recipe(name).load(kiosk, runtime)
    return agents


@cache
def said(text):
    return at_level(speak(text))


@cache
def talking_clip(data, name):
    """Its pictures and its sound."""
    path = data / "vision" / "talking" / f"{name}.mpg"
    with av.open(str(path)) as file:
        pictures = [picture.to_ndarray(format="bgr24") for picture in file.decode(video=0)]
    pcm = b"".join(event.pcm for event in Clip(path).inputs() if isinstance(event, Audio))
    return pictures, at_level(from_pcm(pcm))


def from_across(data, room, sound):
    """A bystander's voice in a measured room, arriving as loud as a visitor's."""
    return at_level(
        through(placed(read_clip(data / "rooms" / f"{room}.flac"), BYSTANDER_DB), sound)
    )


def _oval(picture, colour):
    return cv2.ellipse(picture.copy(), (MOUTH[0], MOUTH[1] + 6), (46, 34), 0, 0, 360, colour, -1)


def mask(picture):
    return _oval(picture, (225, 200, 160))


def black_mask(picture):
    return _oval(picture, (25, 25, 25))


def hand(picture):
    """Four drawn fingers in the colour of the cheek."""
    x, y = MOUTH
    skin, picture = picture[y - 32 : y - 24, x - 28 : x - 18].mean((0, 1)), picture.copy()
    for finger_y in range(y - 14, y + 26, 12):
        for colour, thickness in ((0.6 * skin, 14), (skin, 10)):
            cv2.line(picture, (x - 32, finger_y), (x + 70, finger_y + 14), colour, thickness)
    return picture


def beard(picture):
    hair = np.random.default_rng(0).uniform(0.4, 1.6, (36, 180, 1)) * (35, 50, 70)
    hair = cv2.resize(hair.astype(np.uint8), picture.shape[1::-1])
    return np.where(_oval(np.zeros_like(picture), (1, 1, 1)), hair, picture)


def dark(picture):
    return picture // 5


def small(picture):
    """As from three times as far."""
    little = cv2.resize(picture, (120, 96), interpolation=cv2.INTER_AREA)
    return cv2.copyMakeBorder(little, 96, 96, 120, 120, cv2.BORDER_REPLICATE)


def turned(picture):
    """The face is wrapped on a cylinder and turned by 45 degrees: no real profile."""
    y, x = np.indices(picture.shape[:2], np.float32)
    across = (x - MOUTH[0]) / 58
    angle = (np.arcsin(across.clip(-1, 1)) - np.pi / 4).clip(-np.pi / 2)
    x = np.where(np.abs(across) < 1, MOUTH[0] + 58 * np.sin(angle), x).astype(np.float32)
    return cv2.remap(picture, x, y, cv2.INTER_LINEAR)


def _to_and_fro(first, last):
    step = 1 if last > first else -1
    return itertools.cycle([*range(first, last, step), *range(last, first, -step)])


class Person:
    """Whenever they are not talking, their clip's resting frames go to and fro."""

    def __init__(self, data, name, at=MIDDLE, look=np.asarray):
        self.at, self.look = at, look
        self._pictures, self.sound = talking_clip(data, name)
        self._speech, self._rest = CLIPS[name]
        if self._rest > self._speech:
            self._speech = self._speech[::-1]
        else:
            self._rest = self._rest[::-1]
        self._resting = _to_and_fro(*self._rest)
        self._coming = deque()
        self._index, self._shown_ms = self._rest[0], None

    def play_clip(self):
        self._coming = deque(range(len(self._pictures)))

    def move_lips(self, duration_ms):
        """Runs into the spoken frames and back with no cut. Returns the ms until they begin."""
        edge = self._speech[0]
        lead = list(range(self._index, edge, 1 if edge > self._index else -1))
        half = itertools.islice(_to_and_fro(*self._speech), round(duration_ms / FRAME_MS / 2))
        there = [*lead, *half]
        self._coming = deque([*there, *reversed(there)])
        return len(lead) * FRAME_MS

    def picture(self, now_ms):
        self._shown_ms = now_ms if self._shown_ms is None else self._shown_ms
        while self._shown_ms + FRAME_MS <= now_ms:
            self._shown_ms += FRAME_MS
            self._index = self._coming.popleft() if self._coming else next(self._resting)
        return self.look(self._pictures[self._index])


class Poster(Person):
    def picture(self, now_ms):
        return self._pictures[self._rest[0]]


def changing_light(now_ms):
    """Clouds, and a lamp that is switched every 4 s."""
    return 0.8 + 0.15 * np.sin(now_ms / 900) + 0.15 * (now_ms // 4000 % 2)


class Scene(Room):
    """A room with a camera. Change `people` to have someone come or go."""

    def __init__(self, agents, data, *people, frames_per_s=15, light=lambda now_ms: 1):
        super().__init__(agents, chunk_ms=_STEP_MS)
        self.people = list(people)
        self._frames_per_s, self._light = frames_per_s, light
        wall = cv2.imread(str(data / "vision" / "empty" / "room_000.0s.jpg"))
        self._wall = cv2.resize(wall, (WIDTH, HEIGHT))
        self._random = np.random.default_rng(0)
        self._repeats = None
        self._since = 0
        self.driver.publish(Status(camera=True))

    def wait(self, duration_ms):
        for _ in range(-(-duration_ms // _STEP_MS)):
            super().wait(_STEP_MS)
            if self._repeats is not None:
                while self._repeats and self._repeats[0].published_ms <= self.now_ms:
                    self.driver.publish(self._repeats.popleft(), "vision")
            elif self.now_ms * self._frames_per_s % 1000 < _STEP_MS * self._frames_per_s:
                self.driver.publish(frame(self.picture(), self.now_ms))

    def wait_for(self, happened, longest_ms):
        end_ms = self.now_ms + longest_ms
        while self.now_ms < end_ms and not happened():
            self.wait(100)

    def picture(self):
        picture = self._wall.copy()
        for person in self.people:
            picture[-288:, person.at - 160 : person.at + 160] = person.picture(self.now_ms)[
                :, 10:330
            ]
        row, column = self._random.integers((HEIGHT, WIDTH))
        noise = _camera_noise()[row : row + HEIGHT, column : column + WIDTH]
        return cv2.addWeighted(picture, self._light(self.now_ms), noise, 1, -128)

    def repeat_sight(self, last_ms, for_ms):
        """From now on, what vision reported in the `last_ms` is repeated in place of pictures."""
        seen = [e for e in self.of(Faces | Lips) if e.published_ms > self.now_ms - last_ms]
        self._repeats = deque(
            replace(
                event,
                start_ms=event.start_ms + shift_ms,
                end_ms=event.end_ms + shift_ms,
                published_ms=event.published_ms + shift_ms,
            )
            for shift_ms in range(last_ms, for_ms + last_ms + 1, last_ms)
            for event in seen
        )

    def skip_greeting(self):
        """Waits for it and cuts it short, which saves seconds in every scene."""
        self.wait_for(self.greetings, 5000)
        self.driver.publish(OperatorCommand(command="stop"))
        self.wait(600)
        return self.count_afresh()

    def count_afresh(self):
        self._since = len(self.events)
        return self

    def speaks(self, person, sound=None, late_ms=0):
        """With no `sound`, the clip is played as it was recorded."""
        if sound is None:
            person.play_clip()
            sound, lead_ms = person.sound[max(0, -late_ms) * SAMPLES_PER_MS :], max(0, -late_ms)
        else:
            lead_ms = person.move_lips(len(sound) // SAMPLES_PER_MS)
        self.start(sound, after_ms=max(0, lead_ms + late_ms))
        self.wait(lead_ms + len(sound) // SAMPLES_PER_MS)
        self.wait_for(self.replies, SETTLE_MS)

    def overhears(self, sound):
        self.hear(sound)
        self.wait_for(self.replies, SETTLE_MS)

    def lately(self, kind):
        return [event for event in self.events[self._since :] if isinstance(event, kind)]

    def decisions(self, action):
        return [decision for decision in self.lately(Decision) if decision.action == action]

    def greetings(self):
        return [say for say in self.decisions("say") if say.rule == "greet_on_arrival"]

    def replies(self):
        return [say for say in self.decisions("say") if say.rule != "greet_on_arrival"]

    def answers(self):
        return [answer for say in self.replies() for answer in say.reply.answers]

    def endings(self):
        return [e.status for e in self.lately(Playback) if e.status in ("finished", "stopped")]

    def turns(self):
        return [decision for decision in self.lately(Decision) if decision.turn]

    def is_at(self, person, x):
        """Whether an `x` of the bus, which mirrors the picture, is on that person."""
        return abs((1 - x) * WIDTH / 2 - person.at) < 80

    def credits(self, person):
        """Whether the last turn was put down to that person."""
        places = {face.id: face.x for event in self.of(Lips) for face in event.faces}
        speaker = self.turns()[-1].turn.speaker if self.turns() else None
        return bool(speaker and speaker.face in places and self.is_at(person, places[speaker.face]))

    def looks_at(self, person):
        looks = [decision for decision in self.of(Decision) if decision.action == "look"]
        return bool(looks) and self.is_at(person, looks[-1].x)


@cache
def _camera_noise():
    noise = np.random.default_rng(0).normal(128, _NOISE_LEVELS, (2 * HEIGHT, 2 * WIDTH, 3))
    return noise.round().astype(np.uint8)

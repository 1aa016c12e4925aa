"""Seeded random visits, for property tests and the benchmark."""

import hashlib
import random
import sys
from typing import get_args

from bus.events import (
    Answer,
    Cue,
    Face,
    Faces,
    GestureName,
    OperatorCommand,
    Selection,
    Status,
    encode,
)
from tests.arbitrator.scene import CAFE, HOURS, OFFER, SKILL, Scene, gallery

REPLIES = (HOURS, CAFE, OFFER, SKILL, gallery("a", "b", "c", question="choice"), None)
LABELS = ("yes", "no", "stop", "backchannel", "deictic")
POSE = dict.fromkeys(
    ("y", "distance_m", "yaw_deg", "pitch_deg", "roll_deg", "attention", "mouth"), 0
)


def random_scene(seed, steps):
    chance, scene = random.Random(seed), Scene()
    pick = chance.choice

    def gesture():
        details = {"direction": pick(("left", "right")), "count": pick((1, 2, 4))}
        scene.gesture(pick(get_args(GestureName)), chance.random(), pick((0, 3000)), **details)

    def answer():
        latest = max((decision.utterance for decision in scene.decisions[-20:]), default=0)
        scene.send(Answer(utterance=latest, reply=CAFE, last=chance.random() < 0.7))

    deeds = (
        lambda: scene.speak(
            pick(REPLIES), decode_ms=pick((100, 2000)), completeness=chance.random()
        ),
        lambda: scene.word(pick(LABELS), confidence=chance.random()),
        lambda: scene.type(pick(REPLIES)),
        scene.sound,
        gesture,
        gesture,
        answer,
        lambda: scene.presence(chance.random() < 0.7),
        lambda: scene.send(Faces(faces=(Face(id=1, x=chance.random(), engaged=True, **POSE),))),
        lambda: scene.send(Selection(choice=pick(("a", "yes", "nothing")))),
        lambda: scene.send(Cue(name="door.opened")),
        lambda: scene.send(Status(camera=chance.random() < 0.8, down=pick(((), (), ("nlp",))))),
        lambda: scene.send(OperatorCommand(command=pick(("say", "stop", "give_back")), text="Hi")),
    )
    for _ in range(steps):
        pick(deeds)()
        scene.wait(pick((0, 50, 400, 1500, 6000)))
    return scene.wait(400_000)


def digest(seed):
    return hashlib.sha256(b"".join(map(encode, random_scene(seed, 500).decisions))).hexdigest()


if __name__ == "__main__":
    print(digest(int(sys.argv[1])))

"""The character's proportions, skeleton and morphs, on MakeHuman's whole mesh."""

import numpy as np

from .makehuman import MakeHuman
from .mesh import Floats, Mesh, length, ramp, spot

SIDES = {"Left": "l", "Right": "r"}
SLIDERS = {
    "macrodetails/african-female-young": 0.2,
    "macrodetails/asian-female-young": 0.3,
    "macrodetails/caucasian-female-young": 0.5,
    "head/head-oval": 0.4,
    "head/head-age-decr": 0.35,
    "chin/chin-width-decr": 0.3,
    "nose/nose-scale-horiz-decr": 0.3,
    "nose/nose-point-up": 0.3,
    "nose/nose-volume-decr": 0.25,
    "mouth/mouth-angles-up": 0.55,
    "mouth/mouth-scale-horiz-incr": 0.25,
    "mouth/mouth-lowerlip-height-decr": 0.15,
    "neck/neck-scale-horiz-decr": 0.4,
    "eyes/{side}-eye-bag-decr": 0.8,
    "eyes/{side}-eye-height2-incr": 0.55,
    "cheek/{side}-cheek-volume-incr": 0.15,
    "cheek/{side}-cheek-bones-incr": 0.2,
}
# A little larger than life: it reads from across a room, and does not pretend to be a person.
EYE_SCALE = 1.3
HEAD_SCALE = 1.12
# The mesh is posed with its arms out, so its shoulders stay square when they are lowered.
SHOULDERS_IN, SHOULDERS_DOWN = 0.16, 0.3

# Only what the renderer's expressions use, since each costs download and vertex time.
PAIRED_SHAPES = (
    "eyeBlink", "eyeWide", "eyeSquint", "eyeLookUp", "eyeLookDown", "browDown", "browOuterUp",
    "cheekSquint", "mouthSmile", "mouthFrown",
)  # fmt: skip
ARKIT_SHAPES = (
    "browInnerUp", "jawOpen", "mouthLeft",
    *(shape + side for shape in PAIRED_SHAPES for side in SIDES),
)  # fmt: skip
# The face units pout without narrowing the lips, so these visemes also draw the corners in.
ROUNDING = {"ou": 0.3, "oh": 0.2, "RR": 0.12, "CH": 0.08}
LIPS = (0, -0.57, 1.45)

_TRUNK = {
    "Hips": ("", "pelvis"),
    "Spine": ("Hips", "spine-3"),
    "Spine2": ("Spine", "spine-1"),
    "Neck": ("Spine2", "neck"),
    "Head": ("Neck", "head"),
}
_PAIRED = {
    "{Side}Eye": ("Head", "{side}-eye"),
    "{Side}Shoulder": ("Spine2", "{side}-clavicle"),
    "{Side}Arm": ("{Side}Shoulder", "{side}-shoulder"),
    "{Side}ForeArm": ("{Side}Arm", "{side}-elbow"),
    "{Side}Hand": ("{Side}ForeArm", "{side}-hand"),
    # The knuckles move nothing: they tell a renderer which way the palm faces.
    "{Side}HandIndex1": ("{Side}Hand", "{side}-finger-2-1"),
    "{Side}HandPinky1": ("{Side}Hand", "{side}-finger-5-1"),
}
SKELETON = _TRUNK | {
    bone.format(Side=Side): (parent.format(Side=Side), marker.format(side=side))
    for Side, side in SIDES.items()
    for bone, (parent, marker) in _PAIRED.items()
}
"""Each bone's parent and MakeHuman's marker for it. The names are Mixamo's."""


class Figure:
    def __init__(self, data: MakeHuman, visemes: dict[str, dict[str, float]]) -> None:
        self.data = data
        sliders = {n.format(side=s): value for n, value in SLIDERS.items() for s in SIDES.values()}
        self._lifelike = data.points + sum(data.target(n) * value for n, value in sliders.items())
        self.points = self._stylised(self._lifelike)
        self.morphs = {name: self._morph({name: 1}) for name in ARKIT_SHAPES}
        for viseme, shapes in visemes.items():
            self.morphs[f"viseme_{viseme}"] = self._morph(shapes, ROUNDING.get(viseme, 0))
        self.joints = {
            bone: self.part_points(f"joint-{marker}").mean(axis=0)
            for bone, (_, marker) in SKELETON.items()
        }
        for bone, side in SIDES.items():
            self.joints[f"{bone}Eye"] = self.part_points(f"helper-{side}-eye").mean(axis=0)
        self.bones = {bone: np.zeros(len(self.points)) for bone in SKELETON}
        for bone, weights in data.bone_weights().items():
            self.bones[_kept_bone(bone)] += weights

    def part(self, group: str, tint: Floats | None = None) -> Mesh:
        quads = self.data.quads[group]
        tint = np.ones_like(self.points) * (1 if tint is None else tint)
        whole = Mesh(self.points, quads, tint, self.bones, self.morphs)
        return whole.keep(np.ones(len(quads), bool))

    def part_points(self, group: str) -> Floats:
        return self.points[np.unique(self.data.quads[group])]

    def _morph(self, shapes: dict[str, float], rounding: float = 0) -> Floats:
        moved = self._lifelike + sum(self.data.face_unit(n) * value for n, value in shapes.items())
        points = self._stylised(moved)
        points[:, 0] *= 1 - rounding * spot(self.points, LIPS, (0.48, 0.24, 0.33))
        return points - self.points

    def _stylised(self, points: Floats) -> Floats:
        """Morphed points go through this too, so that the larger lids still close."""
        result = points.copy()
        for side in SIDES.values():
            eye = self._lifelike[np.unique(self.data.quads[f"helper-{side}-eye"])].mean(axis=0)
            distance = length(points - eye)
            result += (points - eye) * (EYE_SCALE - 1) * ramp(0.52, 0.16, distance)[:, None]
            result[:, 2] -= 0.03 * ramp(0.6, 0.2, distance)
        result[:, 1] -= eye[1]
        outward = ramp(0.5, 1.9, abs(result[:, 0])) * ramp(-1.2, -1.5, result[:, 1])
        result[:, 0] -= np.sign(result[:, 0]) * SHOULDERS_IN * outward
        result[:, 1] -= SHOULDERS_DOWN * outward
        in_head = ramp(-1.35, -0.85, result[:, 1])[:, None]
        return np.asarray(result + (result - [0, -0.8, 0.4]) * (HEAD_SCALE - 1) * in_head)


def _kept_bone(bone: str) -> str:
    """The bone of ours that takes over the weights of one of MakeHuman's."""
    side, hand, _ = bone.partition("Hand")
    if hand:
        return side + hand
    return bone if bone in SKELETON else {"Spine1": "Spine"}.get(bone, "Hips")

"""A roll-neck jumper in one piece, and the hands that come out of it."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from .figure import SIDES, Figure
from .mesh import Floats, Mesh, grid, length, ramp, spot, vectors

HEM_Y = -7.0
EASE = 0.06  # How far the cloth stands off the body.
NECK_RADII = (0.39, 0.45)
NECK_Z = 0.2
# The collar's section, from the shoulders up and over its edge: distance from the neck, height at
# the middle of the neck, brightness.
COLLAR = [
    (0.15, -1.66, 0.85), (0.09, -1.6, 0.45), (0.15, -1.59, 0.8), (0.145, -1.52, 0.95),
    (0.1, -1.33, 0.95), (0.08, -1.27, 1.0), (0.02, -1.27, 0.7), (-0.08, -1.42, 0.3),
]  # fmt: skip
COLLAR_TILT = 0.32  # It is lower at the throat than at the nape.


def top(figure: Figure) -> Mesh:
    tights = replace(figure.part("helper-tights"), morphs={})
    _, y, z = tights.centres.T
    below_neck = y < -1.52 - COLLAR_TILT * z
    cloth = tights.keep((y > HEM_Y) & below_neck & (_past_wrist(figure, tights.centres) < 0))
    # Knitwear hangs over the body's details.
    chest = spot(cloth.points, (0.6, -3.5, 1.3), (1.1, 1.1, 0.9))
    cloth = replace(cloth, points=cloth.relaxed(cloth.points, 30, 0.04 + chest))
    cloth = replace(cloth, points=cloth.points + EASE * cloth.normals)
    return _with_collar(cloth).subdivided()


def hands(figure: Figure) -> Mesh:
    body = replace(figure.part("body"), morphs={})
    return body.keep((_past_wrist(figure, body.centres) > -0.5) & (abs(body.centres[:, 0]) > 3))


def _past_wrist(figure: Figure, points: Floats) -> Floats:
    """The distance beyond the nearer wrist, along the forearm. The trunk counts as far before."""
    distances = []
    for side in SIDES:
        wrist, elbow = figure.joints[f"{side}Hand"], figure.joints[f"{side}ForeArm"]
        along = (points - wrist) @ (wrist - elbow) / length(wrist - elbow)
        distances.append(np.where(length(points - wrist) < 2.2, along, -np.inf))
    return np.asarray(np.max(distances, axis=0))


def _with_collar(cloth: Mesh) -> Mesh:
    """Grows the collar out of the neck opening's own points, which leaves no seam."""
    rim = np.array(max(cloth.rims(), key=lambda rim: cloth.points[rim, 1].mean()))
    count, added = len(cloth.points), (len(COLLAR) - 1) * len(rim)
    rings = np.concatenate([rim, count + np.arange(added)]).reshape(len(COLLAR), -1)
    closed = np.column_stack([rings, rings[:, 0]])
    quads = np.concatenate([cloth.quads, closed.ravel()[grid(*closed.shape)]])
    sources = np.concatenate([np.arange(count), np.tile(rim, len(COLLAR) - 1)])
    jumper = cloth.resampled(sparse.eye(count).tocsr()[sources], quads)

    bearing = np.unwrap(np.arctan2(cloth.points[rim, 0], cloth.points[rim, 2] - NECK_Z))
    even = np.sign(bearing[-1] - bearing[0]) * np.linspace(0, 2 * np.pi, len(rim), endpoint=False)
    angle = even + (bearing - even).mean()
    gap, height, brightness = np.array(COLLAR).T[..., None]
    forward = (NECK_RADII[1] + gap) * np.cos(angle)
    points, tint = jumper.points.copy(), jumper.tint.copy()
    points[rings.ravel()] = vectors(
        (NECK_RADII[0] + gap) * np.sin(angle), height - COLLAR_TILT * forward, NECK_Z + forward
    )
    tint[rings.ravel()] = np.repeat(brightness, len(rim))[:, None]
    near = ramp(1.3, 0.8, length(points - [0, -1.6, NECK_Z]))
    near[rings] = 0
    return replace(jumper, points=jumper.relaxed(points, 12, near), tint=tint)

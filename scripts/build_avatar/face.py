"""The skin of the head and neck, with its brows and lashes."""

from dataclasses import replace

import numpy as np
from scipy.interpolate import LinearNDInterpolator
from scipy.spatial import KDTree

from .figure import SIDES, Figure
from .hair import on_scalp
from .mesh import Floats, Mesh, blend, grid, join, ramp, spot, vectors

# Tints multiply the skin's colour, so they suit any tone.
BLUSH = (1, 0.62, 0.62)
EYE_SHADOW = (0.66, 0.5, 0.5)
LIP = (0.8, 0.3, 0.36)
CREASE = (0.5, 0.26, 0.24)
THROAT = (0.1, 0.02, 0.03)
ROOTS = (0.1, 0.09, 0.09)


def _tucked_in(head: Mesh) -> Mesh:
    """Narrows the neck inside the collar, where a nod would push it through the cloth."""
    _, y, z = head.points.T
    hidden = ramp(-1.27, -1.55, y + 0.3 * z)[:, None]
    return replace(
        head, points=head.points - 0.4 * hidden * (head.points - [0, 0, 0.2]) * [1, 0, 1]
    )


def skin(figure: Figure) -> Mesh:
    # The masks ride through subdivision in the tint, so their edges come out smooth.
    masks = np.column_stack([figure.data.mask(name) for name in ("lips", "inside-mouth", "ears")])
    body = figure.part("body", masks)
    x, y, z = body.centres.T
    ears = body.tint[body.quads, 2].max(axis=1) > 0.5
    under_hair = ears | (y > 1.15) | ((z < 0.3) & (y > -0.5))
    head = body.keep(
        (y > -1.65 - 0.3 * z) & (abs(x) < 1) & ((y > -1) | (abs(x) < 0.55)) & ~under_hair
    )
    head = _tucked_in(head).subdivided()
    lips, inside, _ = head.tint.T
    points = head.points
    hollow = ((head.relaxed(points, 24) - points) * head.normals).sum(axis=1)
    return (
        replace(head, tint=np.ones_like(points))
        .painted(BLUSH, 0.55 * spot(points, (0.47, -0.27, 1.25), (0.24, 0.2, 0.4)))
        .painted(BLUSH, 0.4 * spot(points, (0, -0.25, 1.65), 0.15))
        .painted(EYE_SHADOW, 0.6 * spot(points, (0.36, 0.2, 1.3), (0.2, 0.1, 0.25)))
        .painted(LIP, 0.9 * ramp(0.25, 0.9, lips))
        .painted(CREASE, 0.5 * ramp(0.004, 0.04, hollow))
        .painted(THROAT, ramp(0.2, 0.9, inside))
        .painted(ROOTS, on_scalp(points))
    )


def brows(head: Mesh) -> Mesh:
    along, across = np.linspace(0, 1, 16)[:, None], np.linspace(-1, 1, 3)
    arch = 0.345 + 0.045 * np.sin(2.9 * along**1.3) - 0.035 * along**2
    half_width = 0.03 * np.sqrt(np.clip(12 * along, 0.2, 1)) * (1 - 0.9 * along**2.2)
    forehead = (head.normals[:, 2] > 0.1) & (head.points[:, 1] > 0.26) & (head.points[:, 2] > 0.9)
    depth = LinearNDInterpolator(head.points[forehead, :2], head.points[forehead, 2])
    pair = []
    for side in (1, -1):
        points = vectors(side * (0.13 + 0.48 * along), arch + across * half_width, 0)
        points[:, 2] = depth(points[:, :2]) + 0.014
        brow = Mesh.rigid(points, grid(16, 3)[:, ::side], 0.42)
        pair.append(replace(brow, morphs=_morphs_under(points, head)))
    return join(pair)


def lashes(figure: Figure) -> Mesh:
    """MakeHuman's upper lash strips, short by the nose and swept up at the outer corner."""
    strips = join([figure.part(f"helper-{s}-eyelashes-2").subdivided() for s in SIDES.values()])
    lid = figure.part("body").keep(figure.part("body").centres[:, 1] > -0.2).subdivided()
    reach, nearest = KDTree(lid.points).query(strips.points)
    outer = ramp(0.13, 0.55, abs(strips.points[:, 0]))
    points = blend(strips.points, lid.points[nearest], 0.45 - 0.25 * outer)
    return replace(strips, points=points + vectors(0, 0.15 * reach * outer, 0.012))


def _morphs_under(points: Floats, head: Mesh) -> dict[str, Floats]:
    _, nearest = KDTree(head.points).query(points, k=4)
    return {name: offsets[nearest].mean(axis=1) for name, offsets in head.morphs.items()}

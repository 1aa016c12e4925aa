"""Eyeballs that turn on their own bones."""

import numpy as np

from .figure import SIDES, Figure
from .mesh import Floats, Mesh, grid, join, ramp, unit, vectors

SEGMENTS = 28
# Rings of the ball: the angle from the line of sight in radians, and the brightness there.
IRIS = {0.0: 0.0, 0.2: 0.0, 0.225: 0.75, 0.32: 1.0, 0.42: 0.6, 0.47: 0.1, 0.5: 0.05}
WHITE = {0.5: 0.12, 0.53: 0.9, 0.7: 1.0, 0.95: 0.92, 1.25: 0.7, 1.6: 0.5, 2.0: 0.4}
GLINT_DIRECTION = (0.17, 0.17, 1.0)
GLINT_RADIANS = 0.075


def eyes(figure: Figure) -> dict[str, Mesh]:
    irises, whites, glints = [], [], []
    for name, side in SIDES.items():
        bone = f"{name}Eye"
        centre = figure.joints[bone]
        radius = 0.49 * np.ptp(figure.part_points(f"helper-{side}-eye")[:, 0])
        for rings, meshes in ((IRIS, irises), (WHITE, whites)):
            directions = _rings(list(rings))
            lid_shadow = 1 - 0.6 * ramp(0.0, 0.5, directions[:, 1])
            tint = np.repeat(list(rings.values()), SEGMENTS + 1) * lid_shadow
            quads = grid(len(rings), SEGMENTS + 1)
            meshes.append(Mesh.rigid(centre + radius * directions, quads, tint[:, None], bone))
        # A painted highlight keeps the eyes alive under the cheapest lighting. Like a real one,
        # it stays put while the eye turns.
        glint = unit(_rings([0, GLINT_RADIANS]) + np.subtract(GLINT_DIRECTION, (0, 0, 1)))
        glints.append(Mesh.rigid(centre + 1.01 * radius * glint, grid(2, SEGMENTS + 1), 1))
    return {"irises": join(irises), "whites": join(whites), "glints": join(glints)}


def _rings(angles: list[float]) -> Floats:
    out, around = np.array(angles)[:, None], np.linspace(0, 2 * np.pi, SEGMENTS + 1)
    return vectors(np.sin(out) * np.cos(around), np.sin(out) * np.sin(around), np.cos(out))

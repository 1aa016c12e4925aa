"""Teeth and tongue. Their tints are their colours, darker towards the back of the mouth."""

from dataclasses import replace

import numpy as np

from .figure import Figure
from .mesh import Mesh, grid, join, ramp, vectors

ENAMEL = np.array([0.86, 0.82, 0.74])
GUM = (0.35, 0.08, 0.09)
TONGUE = np.array([0.4, 0.08, 0.09])
DARK = (0.03, 0.005, 0.006)
TOOTH_RADIANS = 0.24
COLUMNS = 49  # Four to a tooth.


def teeth_and_tongue(figure: Figure) -> Mesh:
    tongue = figure.part("helper-tongue", TONGUE)
    upper = _arch(figure.part("helper-upper-teeth"), edge_y=-0.595, height=0.19, set_back=0.03)
    lower = _arch(figure.part("helper-lower-teeth"), edge_y=-0.6, height=-0.15, set_back=0.05)
    mouth = join([upper, replace(lower, tint=0.5 * lower.tint), tongue])
    return mouth.painted(DARK, ramp(1.38, 0.95, mouth.points[:, 2]))


def _arch(helper: Mesh, edge_y: float, height: float, set_back: float) -> Mesh:
    """A row of teeth in the place of MakeHuman's helper, from the biting edge to the gum."""
    (_, _, back), (half_width, _, front) = helper.points.min(axis=0), helper.points.max(axis=0)
    angle = TOOTH_RADIANS * np.linspace(-6, 6, COLUMNS)[:, None]
    rise = np.array([0, 0.15, 0.6, 0.75, 1])
    gap = 1 - abs(np.sin(np.pi * angle / TOOTH_RADIANS)) ** 0.3
    points = vectors(
        0.88 * half_width * np.sin(angle),
        edge_y + height * (rise + 0.025 * gap * (rise == 0)),
        back + (front - back - set_back) * np.cos(angle) - 0.002 * gap,
    )
    tint = np.repeat(1 - 0.15 * gap, len(rise))[:, None] * ENAMEL
    arch = Mesh.rigid(points, grid(COLUMNS, len(rise))[:, :: int(np.sign(height))], tint)
    # Teeth are rigid: they move as the front of the helper does, whatever the lips do.
    incisors = helper.points[:, 2] > front - 0.1
    morphs = {
        name: np.tile(offsets[incisors].mean(axis=0), (len(points), 1))
        for name, offsets in helper.morphs.items()
    }
    return replace(arch.painted(GUM, np.tile(rise > 0.7, COLUMNS).astype(float)), morphs=morphs)

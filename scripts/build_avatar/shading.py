"""Soft shadows, baked into the tint: they give depth at no cost in the browser."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .mesh import Floats, Mesh, blend, unit, vectors

LIGHTS = 96
CELL = 0.04  # Of each light's depth map.
BIAS = 0.06  # Keeps a surface from shading itself.


def bake_shadows(
    mesh: Mesh,
    casters: Sequence[Mesh],
    strength: float,
    colour: tuple[float, float, float] = (0.1, 0.1, 0.1),
) -> Mesh:
    """Darkens each point by how much of a sky in front of the character is hidden from it."""
    cloud = np.concatenate([_samples(caster) for caster in casters])
    normals = mesh.normals
    lit, total = np.zeros(len(normals)), np.full(len(normals), 1e-6)
    for light in _sky():
        facing = np.clip(normals @ light, 0, 1)
        lit += facing * _reaches(light, mesh.points + BIAS * normals, cloud)
        total += facing
    shade = mesh.relaxed((1 - lit / total)[:, None], 3)[:, 0]
    return replace(mesh, tint=blend(mesh.tint, mesh.tint * colour, 1.4 * strength * shade))


def _sky() -> Floats:
    """Evenly spread directions, on a golden-angle spiral."""
    forward = np.linspace(0.99, -0.1, LIGHTS)
    around, out = np.arange(LIGHTS) * np.pi * (3 - np.sqrt(5)), np.sqrt(1 - forward**2)
    return unit(vectors(out * np.cos(around), out * np.sin(around) + 0.35, forward))


def _samples(mesh: Mesh) -> Floats:
    """Points spread over each quad, closely enough to fill a depth map."""
    u, v, _ = vectors(np.linspace(0.125, 0.875, 4)[:, None], np.linspace(0.125, 0.875, 4), 0).T
    shares = np.column_stack([(1 - u) * (1 - v), u * (1 - v), u * v, (1 - u) * v])
    return np.asarray(shares @ mesh.points[mesh.quads]).reshape(-1, 3)


def _reaches(light: Floats, points: Floats, cloud: Floats) -> Floats:
    across = unit(np.cross(light, [0, 1, 0]))
    plane = np.column_stack([across, np.cross(light, across)]) / CELL
    cells = np.floor(np.concatenate([points, cloud]) @ plane).astype(int)
    cells -= cells.min(axis=0)
    cell = cells[:, 0] * (cells[:, 1].max() + 1) + cells[:, 1]
    nearest = np.full(cell.max() + 1, -np.inf)
    np.maximum.at(nearest, cell[len(points) :], cloud @ light)
    return np.asarray(points @ light + BIAS > nearest[cell[: len(points)]], float)

"""A wavy bob with a side parting, made of separate tapering locks over a dark under-layer."""

import io
from dataclasses import replace

import numpy as np
from PIL import Image
from scipy.interpolate import CubicSpline
from scipy.ndimage import gaussian_filter1d
from scipy.spatial import KDTree

from .figure import Figure
from .mesh import Floats, Mesh, grid, join, length, ramp, unit, vectors

CENTRE = np.array([0, 0.25, 0.42])
ROWS = 20
# Guides run from the parting to the tips, and are listed from the face round to the nape. They
# only give directions: every point is then laid on the skull.
_NAPE = [(0.2, 1.2, -0.1), (0.1, 0.95, -0.4), (0, 0.5, -0.6),
         (0, 0, -0.6), (0, -0.6, -0.6), (0, -1.2, -0.6)]  # fmt: skip
SWEEP = [
    [(0.3, 0.9, 1.25), (-0.1, 0.86, 1.4), (-0.55, 0.55, 1.25),
     (-0.8, 0.05, 0.98), (-0.8, -0.55, 0.86), (-0.8, -1.1, 0.9)],
    [(0.3, 1.15, 0.95), (-0.2, 1.15, 1.05), (-0.7, 0.7, 0.9),
     (-0.85, 0.1, 0.68), (-0.85, -0.55, 0.6), (-0.85, -1.25, 0.6)],
    [(0.26, 1.3, 0.4), (-0.3, 1.2, 0.35), (-0.75, 0.7, 0.2),
     (-0.85, 0.1, 0.1), (-0.85, -0.55, 0.1), (-0.85, -1.25, 0.1)],
    _NAPE,
]  # fmt: skip
SHORT_SIDE = [
    [(0.28, 0.9, 1.25), (0.55, 0.8, 1.2), (0.76, 0.45, 1.03),
     (0.82, 0, 0.88), (0.8, -0.55, 0.82), (0.8, -1.1, 0.88)],
    [(0.28, 1.15, 0.95), (0.6, 1.0, 0.88), (0.8, 0.55, 0.72),
     (0.85, 0, 0.6), (0.85, -0.6, 0.55), (0.85, -1.25, 0.55)],
    [(0.24, 1.3, 0.4), (0.55, 1.1, 0.3), (0.8, 0.6, 0.15),
     (0.85, 0, 0.1), (0.85, -0.6, 0.1), (0.85, -1.25, 0.1)],
    _NAPE,
]  # fmt: skip
LOCKS_A_SIDE = 17
WISPS_A_SIDE = 7
ALONG = np.linspace(0, 1, ROWS)


class Skull:
    """The top of the head, continued straight down as hair hangs."""

    def __init__(self, figure: Figure) -> None:
        body = figure.part("body", figure.data.mask("ears")[:, None])
        offsets = body.points - CENTRE
        outer = (body.normals * unit(offsets)).sum(axis=1) > 0.7
        cranium = offsets[outer & (offsets[:, 1] > 0) & (body.tint[:, 0] < 0.05)]
        self._directions, self._radii = KDTree(unit(cranium)), length(cranium)

    def lay(self, guide: Floats, lift: Floats) -> tuple[Floats, Floats]:
        """The guide's points at a height over the skull, and the outward direction at each."""
        axis = vectors(CENTRE[0], np.minimum(guide[:, 1], CENTRE[1]), CENTRE[2])
        outward = unit(guide - axis)
        distance, nearest = self._directions.query(outward, k=30)
        radius = np.average(self._radii[nearest], axis=1, weights=np.exp(-((distance / 0.18) ** 2)))
        return axis + outward * (radius + lift)[:, None], outward


def hair(figure: Figure) -> Mesh:
    skull, random = Skull(figure), np.random.default_rng(4)
    meshes = []
    for guides, volume, winding in ((SWEEP, 0.13, 1), (SHORT_SIDE, 0.09, -1)):
        combed = CubicSpline(np.linspace(0, 1, len(guides)), guides)
        meshes.append(_under_layer(skull, combed, winding))
        # The locks crowd towards the face, where they are seen.
        for place in np.linspace(0, 1, LOCKS_A_SIDE) ** 1.5:
            width = 0.1 + 0.13 * place + random.uniform(0, 0.03)
            lift = volume * (0.6 + 0.6 * ramp(0, 0.25, place)) + random.uniform(-0.03, 0.03)
            meshes.append(_lock(skull, combed(place), width, lift, random))
        for place in np.linspace(0.02, 0.62, WISPS_A_SIDE):
            guide = (
                combed(place) + random.normal(0, 0.045, (6, 3)) * np.linspace(0, 1.5, 6)[:, None]
            )
            meshes.append(_lock(skull, guide, 0.035, volume + random.uniform(0.05, 0.1), random))
    return join(meshes)


def on_scalp(points: Floats) -> Floats:
    """1 where the skin is behind the hairline."""
    x, y, z = (points - CENTRE).T
    hairline = np.interp(
        abs(np.arctan2(x, z)), [0, 0.5, 0.9, 1.25, 1.6], [0.72, 0.68, 0.4, -0.1, -0.7]
    )
    return ramp(0, 0.1, y - hairline)


def strands_png() -> bytes:
    """Fine light and dark streaks, which run along each lock."""
    noise = np.random.default_rng(1).normal(size=(2, 256))
    fine, broad = (
        gaussian_filter1d(row, blur, mode="wrap") for row, blur in zip(noise, (0.8, 4), strict=True)
    )
    streaks = np.clip(0.86 + 0.06 * fine / fine.std() + 0.045 * broad / broad.std(), 0, 1)
    file = io.BytesIO()
    Image.fromarray(np.tile(255 * streaks, (4, 1)).astype(np.uint8)).save(file, "PNG")
    return file.getvalue()


def _path(guide: Floats, reach: float) -> Floats:
    return np.asarray(CubicSpline(np.linspace(0, 1, len(guide)), guide)(reach * ALONG))


def _under_layer(skull: Skull, combed: CubicSpline, winding: int) -> Mesh:
    """Closes the gaps between locks."""
    places = np.linspace(0.03, 1, 12)
    lift = 0.015 - 0.1 * ramp(0.6, 1, ALONG)
    points = np.concatenate([skull.lay(_path(combed(place), 0.95), lift)[0] for place in places])
    layer = Mesh.rigid(points, grid(len(places), ROWS)[:, ::winding], 0.4)
    return replace(layer, uvs=vectors(6 * places[:, None], ALONG, 0)[:, :2])


def _lock(
    skull: Skull, guide: Floats, half_width: float, lift: float, random: np.random.Generator
) -> Mesh:
    path = _path(guide, reach=random.uniform(0.9, 1.06))
    loose = ramp(0.5, -0.5, path[:, 1])
    phase = 4.6 * path[:, 1] + random.normal(0.2, 0.45)
    height = lift * ramp(-0.02, 0.16, ALONG) + 0.065 * loose * np.sin(phase)
    curl = random.uniform(-0.24, 0.02) * ramp(0.78, 1.05, ALONG)
    spine, outward = skull.lay(path, height + curl)
    sideways = unit(np.cross(outward, np.gradient(spine, axis=0)))
    spine += sideways * (0.04 * loose * np.cos(phase))[:, None]

    width = (
        half_width * (0.45 + 0.55 * ramp(0, 0.2, ALONG)) * (1 - 0.96 * ramp(0.72, 1, ALONG) ** 1.6)
    )
    # A closed, flat section: a lock that is seen edge on still has a body.
    section = np.radians([-90, 0, 55, 125, 180, 270])[:, None]
    ring = sideways[:, None] * np.cos(section) + 0.42 * outward[:, None] * np.sin(section)
    points = (spine[:, None] + ring * width[:, None, None]).reshape(-1, 3)

    sheen = np.exp(-(((spine[:, 1] - random.normal(0.92, 0.04)) / 0.16) ** 2))
    shade = (0.42 + 0.2 * ramp(0.4, 1, ALONG) + 0.4 * sheen) * random.uniform(0.8, 1.05)
    lock = Mesh.rigid(points, grid(ROWS, len(section)), np.repeat(shade, len(section))[:, None])
    across = random.random() + 1.1 * half_width * np.cos(section).T
    return replace(lock, uvs=vectors(across, ALONG[:, None], 0)[:, :2])

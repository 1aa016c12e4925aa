"""Meshes of quads, and the geometry that every part needs."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]


@dataclass(frozen=True)
class Mesh:
    """Every array but `quads` has a row for each point."""

    points: Floats
    quads: Ints
    tint: Floats  # Linear RGB that multiplies the material's colour, so a kiosk can change that.
    bones: dict[str, Floats]
    morphs: dict[str, Floats] = field(default_factory=dict)
    uvs: Floats | None = None

    @classmethod
    def rigid(cls, points: Floats, quads: Ints, tint: ArrayLike, bone: str = "Head") -> "Mesh":
        return cls(points, quads, np.ones_like(points) * tint, {bone: np.ones(len(points))})

    @property
    def centres(self) -> Floats:
        return np.asarray(self.points[self.quads].mean(axis=1))

    @property
    def normals(self) -> Floats:
        return normals(self.points, self.quads)

    def keep(self, wanted: NDArray[np.bool_]) -> "Mesh":
        """Only these quads, and the points that they use."""
        used, quads = np.unique(self.quads[wanted], return_inverse=True)
        return self.resampled(sparse.eye(len(self.points)).tocsr()[used], quads.reshape(-1, 4))

    def subdivided(self) -> "Mesh":
        return self.resampled(*_catmull_clark(self.quads, len(self.points)))

    def resampled(self, mix: sparse.csr_matrix, quads: Ints) -> "Mesh":
        """A mesh whose points, with all that they carry, are mixtures of this one's."""
        bones = {name: mix @ weights for name, weights in self.bones.items()}
        morphs = {name: mix @ offsets for name, offsets in self.morphs.items()}
        return Mesh(mix @ self.points, quads, mix @ self.tint, bones, morphs)

    def painted(self, tint: ArrayLike, amount: Floats) -> "Mesh":
        return replace(self, tint=blend(self.tint, tint, amount))

    def relaxed(self, values: Floats, steps: int, amount: ArrayLike = 1.0) -> Floats:
        """Moves each point's value towards the mean of its neighbours'."""
        edges = _incidence(_edges(self.quads)[0], len(self.points))
        linked = edges.T @ edges
        mean = sparse.diags(1 / np.ravel(linked.sum(axis=1))) @ linked
        for _ in range(steps):
            values = blend(values, mean @ values, np.ones(len(values)) * amount)
        return values

    def rims(self) -> list[list[int]]:
        """The points round each opening, in the direction in which their quads are wound."""
        sides = {
            (a, b) for quad in self.quads for a, b in zip(quad, np.roll(quad, -1), strict=True)
        }
        following = {int(a): int(b) for a, b in sorted(sides) if (b, a) not in sides}
        rims = []
        while following:
            rim = [min(following)]
            while (point := following.pop(rim[-1])) != rim[0]:
                rim.append(point)
            rims.append(rim)
        return rims


def join(meshes: Sequence[Mesh]) -> Mesh:
    """The meshes must have the same morphs."""
    starts = np.cumsum([0, *(len(mesh.points) for mesh in meshes)])
    uvs = [mesh.uvs for mesh in meshes if mesh.uvs is not None]
    return Mesh(
        np.concatenate([mesh.points for mesh in meshes]),
        np.concatenate([mesh.quads + start for mesh, start in zip(meshes, starts, strict=False)]),
        np.concatenate([mesh.tint for mesh in meshes]),
        {
            bone: np.concatenate([m.bones.get(bone, np.zeros(len(m.points))) for m in meshes])
            for bone in sorted({bone for mesh in meshes for bone in mesh.bones})
        },
        {name: np.concatenate([m.morphs[name] for m in meshes]) for name in meshes[0].morphs},
        np.concatenate(uvs) if uvs else None,
    )


def grid(rows: int, columns: int) -> Ints:
    """The quads between points that are listed row by row."""
    index = np.arange(rows * columns).reshape(rows, columns)
    corners = [index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]]
    return np.stack(corners, axis=-1).reshape(-1, 4)


def vectors(x: ArrayLike, y: ArrayLike, z: ArrayLike) -> Floats:
    """Broadcasts three coordinates into a list of points."""
    return np.stack(np.broadcast_arrays(x, y, z), axis=-1).reshape(-1, 3).astype(float)


def normals(points: Floats, quads: Ints) -> Floats:
    a, b, c, d = points[quads.T]
    return unit(_incidence(quads, len(points)).T @ np.cross(c - a, d - b) + [0, 0, 1e-12])


def length(vector: Floats) -> Floats:
    return np.asarray(np.linalg.norm(vector, axis=-1))


def unit(vector: Floats) -> Floats:
    return vector / length(vector)[..., None]


def ramp(start: float, end: float, value: Floats) -> Floats:
    """Rises smoothly from 0 at `start` to 1 at `end`, whichever is the greater."""
    share = np.clip((value - start) / (end - start), 0, 1)
    return np.asarray(share * share * (3 - 2 * share))


def spot(points: Floats, centre: ArrayLike, radius: ArrayLike) -> Floats:
    """1 at the centre and at its mirror image on the other side of the body, fading outwards."""
    mirrored = np.column_stack([abs(points[:, 0]), points[:, 1:]])
    return np.asarray(np.exp(-(length((mirrored - centre) / radius) ** 2)))


def blend(old: Floats, new: ArrayLike, amount: Floats) -> Floats:
    return np.asarray(old + (np.asarray(new) - old) * np.clip(amount, 0, 1)[:, None])


def _edges(quads: Ints) -> tuple[Ints, Ints]:
    """The distinct edges, and which four belong to each quad."""
    sides = np.sort(np.stack([quads, np.roll(quads, -1, axis=1)], axis=-1).reshape(-1, 2))
    edges, of_quad = np.unique(sides, axis=0, return_inverse=True)
    return edges, of_quad.reshape(-1, 4)


def _incidence(members: Ints, count: int) -> sparse.csr_matrix:
    rows = np.repeat(np.arange(len(members)), members.shape[1])
    return sparse.csr_matrix(
        (np.ones(members.size), (rows, members.ravel())), (len(members), count)
    )


def _catmull_clark(quads: Ints, count: int) -> tuple[sparse.csr_matrix, Ints]:
    """One step of subdivision as a matrix, so that it applies to morphs and weights alike."""
    diagonal = sparse.diags
    edges, of_quad = _edges(quads)
    quad_points, edge_points = _incidence(quads, count), _incidence(edges, count)
    edge_quads = _incidence(of_quad, len(edges)).T
    inner_edge = np.ravel(edge_quads.sum(axis=1)) - 1
    on_rim = (edge_points.T @ (1 - inner_edge) > 0).astype(float)
    valence = np.ravel(edge_points.sum(axis=0))

    centres = quad_points / 4
    middles = diagonal(0.5 - inner_edge / 4) @ edge_points
    middles += diagonal(inner_edge / 4) @ edge_quads @ centres
    around = diagonal(valence**-2) @ (quad_points.T @ centres + edge_points.T @ edge_points)
    corners = diagonal(1 - on_rim) @ (around + diagonal(1 - 3 / valence)) + diagonal(on_rim)

    middle, centre = of_quad + count, np.arange(len(quads)) + count + len(edges)
    quarters = [
        np.stack([quads[:, i], middle[:, i], centre, middle[:, i - 1]], 1) for i in range(4)
    ]
    return sparse.vstack([corners, middles, centres]).tocsr(), np.concatenate(quarters)

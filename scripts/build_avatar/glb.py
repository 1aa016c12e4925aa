"""Writes the parts as a skinned binary glTF, in metres."""

import json
import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .figure import SKELETON
from .mesh import Floats, Mesh, normals

METRES = 0.1
EYE_HEIGHT_M = 1.55
# Name: sRGB colour, roughness. A kiosk recolours the first four by these names.
MATERIALS = {
    "skin": ("e8b08e", 0.6),
    "hair": ("7a4a2e", 0.55),
    "eyes": ("5f9468", 0.4),
    "top": ("23858c", 0.95),
    "whites": ("f4f0ec", 0.4),
    "lashes": ("20130f", 1.0),
    "mouth": ("ffffff", 0.6),
    "glints": ("ffffff", 1.0),
}
MATERIAL_OF = {"face": "skin", "hands": "skin", "brows": "hair", "irises": "eyes"}
LEAST_MOVE_M = 8e-5  # A morph leaves out the points that it moves less than this.
_COMPONENTS = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "float32": 5126}
_SHAPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
_VERTICES, _INDICES = 34962, 34963

Json = dict[str, Any]


class _Buffer:
    def __init__(self) -> None:
        self.data = bytearray()
        self.views: list[Json] = []
        self.accessors: list[Json] = []

    def view(self, data: bytes, target: int | None = None) -> int:
        view = {"buffer": 0, "byteOffset": len(self.data), "byteLength": len(data)}
        self.views.append(view | ({"target": target} if target else {}))
        self.data += data + bytes(-len(data) % 4)
        return len(self.views) - 1

    def dense(self, rows: NDArray[Any], target: int | None = _VERTICES, **fields: Any) -> int:
        return self._accessor(rows, bufferView=self.view(rows.tobytes(), target), **fields)

    def sparse(self, rows: NDArray[Any], **fields: Any) -> int:
        """Stores only the rows that are not zero."""
        used = np.flatnonzero(rows.any(axis=1)).astype(np.uint16)
        if len(used):
            indices = {
                "bufferView": self.view(used.tobytes()),
                "componentType": _COMPONENTS["uint16"],
            }
            values = {"bufferView": self.view(rows[used].tobytes())}
            fields["sparse"] = {"count": len(used), "indices": indices, "values": values}
        return self._accessor(rows, normalized=True, **fields)

    def _accessor(self, rows: NDArray[Any], **fields: Any) -> int:
        layout = {"componentType": _COMPONENTS[rows.dtype.name], "type": _SHAPES[rows.shape[1]]}
        self.accessors.append({"count": len(rows), **layout, **fields})
        return len(self.accessors) - 1


def encode(parts: dict[str, Mesh], joints: dict[str, Floats], strands_png: bytes) -> bytes:
    buffer = _Buffer()
    unbind = np.tile(np.eye(4, dtype=np.float32), (len(joints), 1, 1))
    unbind[:, 3, :3] = -_placed(np.array([joints[bone] for bone in SKELETON]))
    skin = {
        "joints": list(range(len(SKELETON))),
        "inverseBindMatrices": buffer.dense(unbind.reshape(-1, 16), None),
    }
    nodes = [_bone(name, joints) for name in SKELETON]
    nodes += [{"name": name, "mesh": index, "skin": 0} for index, name in enumerate(parts)]
    document = {
        "asset": {"version": "2.0", "copyright": "CC0 1.0, from MakeHuman and its Face Units"},
        "extensionsUsed": ["KHR_mesh_quantization", "KHR_materials_unlit"],
        "extensionsRequired": ["KHR_mesh_quantization"],
        "scene": 0,
        "scenes": [{"nodes": [0, *range(len(SKELETON), len(nodes))]}],
        "nodes": nodes,
        "skins": [skin],
        "meshes": [_mesh(buffer, name, mesh) for name, mesh in parts.items()],
        "materials": [_material(name) for name in MATERIALS],
        "textures": [{"source": 0}],
        "images": [{"bufferView": buffer.view(strands_png), "mimeType": "image/png"}],
        "accessors": buffer.accessors,
        "bufferViews": buffer.views,
        "buffers": [{"byteLength": len(buffer.data)}],
    }
    text = json.dumps(document, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text
    chunks += struct.pack("<I4s", len(buffer.data), b"BIN\0") + buffer.data
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def _placed(points: Floats) -> NDArray[np.float32]:
    return (points * METRES + [0, EYE_HEIGHT_M, 0]).astype(np.float32)


def _bone(name: str, joints: dict[str, Floats]) -> Json:
    parent = SKELETON[name][0]
    offset = _placed(joints[name]) - (_placed(joints[parent]) if parent else 0)
    children = [index for index, (above, _) in enumerate(SKELETON.values()) if above == name]
    return {"name": name, "translation": offset.tolist()} | (
        {"children": children} if children else {}
    )


def _material(name: str) -> Json:
    colour, roughness = MATERIALS[name]
    linear = [round(((byte / 255 + 0.055) / 1.055) ** 2.4, 4) for byte in bytes.fromhex(colour)]
    surface: Json = {
        "baseColorFactor": [*linear, 1],
        "metallicFactor": 0,
        "roughnessFactor": roughness,
    }
    material: Json = {"name": name, "pbrMetallicRoughness": surface}
    if name == "hair":
        surface["baseColorTexture"] = {"index": 0}
    if name in ("hair", "lashes"):
        material["doubleSided"] = True
    if name in ("glints", "lashes"):
        material["extensions"] = {"KHR_materials_unlit": {}}
    return material


def _mesh(buffer: _Buffer, name: str, mesh: Mesh) -> Json:
    points = _placed(mesh.points)
    material = MATERIAL_OF.get(name, name)
    colours = np.column_stack([mesh.tint, np.ones(len(points))])
    attributes = {
        "POSITION": buffer.dense(points, **_bounds(points)),
        "NORMAL": buffer.dense(mesh.normals.astype(np.float32)),
        "COLOR_0": buffer.dense(_quantised(colours, np.uint16), normalized=True),
        **_skinning(buffer, mesh),
    }
    if material == "hair":
        uvs = np.zeros((len(points), 2)) if mesh.uvs is None else mesh.uvs
        attributes["TEXCOORD_0"] = buffer.dense(uvs.astype(np.float32))
    triangles = mesh.quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 1).astype(np.uint16)
    primitive: Json = {
        "attributes": attributes,
        "indices": buffer.dense(triangles, _INDICES),
        "material": list(MATERIALS).index(material),
    }
    # The face names every shape, even the empty `viseme_sil`; other parts only their own.
    morphs = {
        shape: offsets
        for shape, offsets in mesh.morphs.items()
        if name == "face" or abs(offsets).max() * METRES > LEAST_MOVE_M
    }
    if not morphs:
        return {"name": name, "primitives": [primitive]}
    primitive["targets"] = [_morph(buffer, mesh, offsets) for offsets in morphs.values()]
    return {"name": name, "primitives": [primitive], "extras": {"targetNames": list(morphs)}}


def _skinning(buffer: _Buffer, mesh: Mesh) -> Json:
    weights = np.column_stack(
        [mesh.bones.get(bone, np.zeros(len(mesh.points))) for bone in SKELETON]
    )
    joints = np.argsort(-weights, axis=1, kind="stable")[:, :4]
    strongest = np.take_along_axis(weights, joints, axis=1)
    shares = _quantised(strongest / strongest.sum(axis=1, keepdims=True), np.uint8)
    shares[:, 0] = 255 - shares[:, 1:].sum(axis=1)  # Rounding must not change the total.
    return {
        "JOINTS_0": buffer.dense((joints * (shares > 0)).astype(np.uint8)),
        "WEIGHTS_0": buffer.dense(shares, normalized=True),
    }


def _morph(buffer: _Buffer, mesh: Mesh, offsets: Floats) -> Json:
    moved = abs(offsets).max(axis=1, keepdims=True) * METRES > LEAST_MOVE_M
    positions = _quantised(offsets * METRES * moved, np.int16)
    turned = (normals(mesh.points + offsets, mesh.quads) - mesh.normals) * moved
    return {
        "POSITION": buffer.sparse(positions, **_bounds(positions)),
        "NORMAL": buffer.sparse(_quantised(turned, np.int8)),
    }


def _quantised(values: Floats, kind: type[np.integer[Any]]) -> NDArray[Any]:
    return np.asarray(np.round(np.clip(values, -1, 1) * np.iinfo(kind).max), kind)


def _bounds(rows: NDArray[Any]) -> Json:
    return {"min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()}

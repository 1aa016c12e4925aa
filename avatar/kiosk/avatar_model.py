"""The kiosk's avatar file, and what `avatar check` can tell of it without a browser."""

import json
import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from avatar.errors import InputError
from avatar.kiosk.branding import branding_warnings
from avatar.kiosk.folder import Kiosk, nearest_hint

WEB = Path(__file__).parents[1] / "web"
DEFAULT_AVATAR = WEB / "assets" / "avatar.glb"
VISEME_MAPS = WEB / "assets" / "visemes.json"

_SUFFIXES = (".vrm", ".glb")
_HEADER = struct.Struct("<4sIII4s")  # Magic, version and length; the first chunk's length and type.
_UNREADABLE = ("KHR_draco_mesh_compression", "KHR_texture_basisu")
# Each vowel, with the other names that the renderer (web/src/avatar/shapes.ts) takes for it.
_VOWELS = {"aa": ("aa",), "E": ("E",), "ih": ("ih", "I"), "oh": ("oh", "O"), "ou": ("ou", "U")}
_VRM_0_VOWELS = {"a": "aa", "e": "ee", "i": "ih", "o": "oh", "u": "ou"}
_NAMES_SHOWN = 6


def avatar_file(kiosk: Kiosk) -> Path:
    """The one that the settings name, or the only one in the folder, or the default."""
    if name := kiosk.settings.page.avatar:
        file = kiosk.folder / name
        if not _is_avatar(file):
            raise InputError(
                f'{kiosk.folder / "kiosk.toml"}: the avatar "{name}" is not a .vrm or .glb file '
                "in that folder. Correct [page] avatar or delete it."
            )
        return file
    files = sorted(file for file in kiosk.folder.iterdir() if _is_avatar(file))
    if len(files) > 1:
        raise InputError(
            f"{kiosk.folder} holds several avatars ({', '.join(file.name for file in files)}). "
            f'Choose one in kiosk.toml: [page] avatar = "{files[0].name}".'
        )
    return files[0] if files else DEFAULT_AVATAR


def look_warnings(kiosk: Kiosk) -> list[str]:
    """Raises `InputError` for a file that cannot be shown at all."""
    file = avatar_file(kiosk)
    try:
        warnings = [f"{file.name}: {warning}" for warning in _warnings(kiosk, _read_gltf(file))]
    except (AttributeError, LookupError, TypeError, ValueError, struct.error) as error:
        raise InputError(f"{file} is not a whole VRM or GLB file. Export it again.") from error
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}. Make it readable.") from error
    try:
        return [*warnings, *branding_warnings(kiosk)]
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}. Make it readable.") from error


def _is_avatar(file: Path) -> bool:
    # macOS leaves a "._name" beside each file on a memory stick.
    return file.suffix.lower() in _SUFFIXES and not file.name.startswith(".") and file.is_file()


def _read_gltf(file: Path) -> Any:
    with file.open("rb") as stream:
        magic, version, length, json_length, _ = _HEADER.unpack(stream.read(_HEADER.size))
        if (magic, version) != (b"glTF", 2) or not json_length < length <= file.stat().st_size:
            raise ValueError("not glTF 2, or cut short")
        gltf = json.loads(stream.read(json_length))
    if needed := [name for name in gltf.get("extensionsRequired", ()) if name in _UNREADABLE]:
        raise InputError(f"{file} needs {needed[0]}. Export it without Draco or KTX2 compression.")
    return gltf


def _warnings(kiosk: Kiosk, gltf: Any) -> Iterator[str]:
    page = kiosk.settings.page
    expressions = _expressions(gltf)
    shapes = list(dict.fromkeys([*(expressions or ()), *_morphs(gltf)]))
    known = set(map(_plain, shapes))
    for ours, weights in page.shapes.items():
        for name in weights:
            if _plain(name) not in known:
                hint = nearest_hint(name, shapes) if shapes else "It has no shapes."
                yield f'[page.shapes] "{ours}" names "{name}", which the avatar lacks. {hint}'
    if known.isdisjoint(map(_plain, _lip_names(page.shapes, is_vrm=expressions is not None))):
        yield f"the avatar cannot move its lips: {_why_lips_are_still(shapes, expressions)}"
    materials = [material.get("name", "").lower() for material in gltf.get("materials", ())]
    for name in page.colours:
        if name.lower() not in materials:
            hint = nearest_hint(name, materials)
            yield f'[page.colours] names "{name}", which is not a material of the avatar. {hint}'


def _morphs(gltf: Any) -> Iterator[str]:
    """As three.js does, a morph with no name goes by its number."""
    for mesh in gltf.get("meshes", ()):
        count = len(mesh["primitives"][0].get("targets", ()))
        names = mesh.get("extras", {}).get("targetNames", ())
        yield from names if len(names) == count else map(str, range(count))


def _expressions(gltf: Any) -> list[str] | None:
    """Those that move something, by their VRM 1.0 names. None if the file is not a VRM."""
    extensions = gltf.get("extensions", {})
    if vrm := extensions.get("VRMC_vrm"):
        kinds = vrm.get("expressions", {})
        expressions = kinds.get("preset", {}) | kinds.get("custom", {})
        binds = ("morphTargetBinds", "materialColorBinds", "textureTransformBinds")
        return [name for name, expression in expressions.items() if any(map(expression.get, binds))]
    if vrm := extensions.get("VRM"):
        groups = vrm.get("blendShapeMaster", {}).get("blendShapeGroups", ())
        bound = (group for group in groups if group.get("binds") or group.get("materialValues"))
        return [_VRM_0_VOWELS.get(g.get("presetName")) or g.get("name", "") for g in bound]
    return None


def _lip_names(own: dict[str, dict[str, float]], is_vrm: bool) -> Iterator[str]:
    """Any one shape of these is enough to open the mouth."""
    maps = json.loads(VISEME_MAPS.read_bytes())
    own = {name.lower(): weights for name, weights in own.items()}
    for vowel, spellings in _VOWELS.items():
        yield from own.get(vowel.lower(), ())
        yield from (prefix + name for prefix in ("viseme_", "v_", "") for name in spellings)
        yield from maps["arkit"][vowel]
        yield from maps["vrm"][vowel] if is_vrm else ()


def _why_lips_are_still(shapes: list[str], expressions: list[str] | None) -> str:
    if expressions is not None:
        return (
            "its VRM expressions aa, ih, ou, ee and oh are missing or empty. Export it with them."
        )
    if not shapes:
        return "the file has no morph targets. Export it with ARKit or Oculus blend shapes."
    return (
        f"none of its shapes ({', '.join(shapes[:_NAMES_SHOWN])}) is a mouth with an ARKit or "
        "Oculus name. Map them under [page.shapes] in kiosk.toml."
    )


def _plain(name: str) -> str:
    """Exporters add a prefix, change the case and shorten the side: `blendShape1.EyeBlink_L`."""
    name = re.sub(r"[._]l$", "left", re.sub(r"[._]r$", "right", name.lower()))
    return re.sub(r"^.*\.|[\s_-]", "", name)

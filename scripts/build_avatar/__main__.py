import argparse
import json
from pathlib import Path

from . import clothes, eyes, face, glb, hair, mouth
from .figure import Figure
from .makehuman import MakeHuman
from .shading import bake_shadows

ASSETS = Path(__file__).parents[2] / "avatar" / "web" / "assets"


def build() -> bytes:
    visemes = json.loads((ASSETS / "visemes.json").read_text())["arkit"]
    figure = Figure(MakeHuman.fetch(), visemes)
    skin = face.skin(figure)
    locks = hair.hair(figure)
    top = clothes.top(figure)
    parts = {
        "face": bake_shadows(skin, [skin, locks, top], strength=0.62, colour=(0.42, 0.2, 0.16)),
        "hands": clothes.hands(figure),
        "hair": bake_shadows(locks, [skin, locks], strength=0.75),
        "top": bake_shadows(top, [skin, locks, top], strength=0.85),
        "brows": face.brows(skin),
        "lashes": face.lashes(figure),
        "mouth": mouth.teeth_and_tongue(figure),
        **eyes.eyes(figure),
    }
    return glb.encode(parts, figure.joints, hair.strands_png())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Builds the default avatar.")
    parser.add_argument("output", nargs="?", type=Path, default=ASSETS / "avatar.glb")
    output = parser.parse_args().output
    print(f"{output}: {output.write_bytes(build()):,} bytes")

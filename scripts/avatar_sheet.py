"""Renders a contact sheet of an avatar's visemes, expressions, states and gestures.

python -m scripts.avatar_sheet sheet.png [--avatar FILE] [--kiosk-toml FILE] [--only aa,wave]
"""

import argparse
import base64
import io
import shutil
import subprocess
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw
from playwright.sync_api import Page, sync_playwright

from bus.events import VISEMES

WEB = Path(__file__).parents[1] / "avatar" / "web"
DEFAULT_AVATAR = WEB / "assets" / "avatar.glb"
ORIGIN = "http://localhost"  # Never contacted: Playwright answers every request.
CHROMIUM_FLAGS = ["--disable-gpu", "--enable-unsafe-swiftshader", "--disable-quic"]
BACKGROUND = "#dfe3e8"
STILLS: dict[str, dict[str, Any]] = {
    **{name: {"viseme": name} for name in VISEMES},
    **{name: {"expression": name} for name in ("happy", "sorry", "surprised", "puzzled")},
    **{name: {"state": name} for name in ("idle", "listening", "thinking", "asking")},
    "blink": {"blink": 1},
    "left": {"gaze": [-1, 0]},
    "up right": {"gaze": [1, 1]},
    "down": {"gaze": [0, -1]},
    "nod": {"gesture": ["nod", 150]},
    "shake": {"gesture": ["shake", 150]},
    "raising": {"gesture": ["wave", 340]},
    "wave": {"gesture": ["wave", 650], "expression": "happy"},
    "wave back": {"gesture": ["wave", 910], "expression": "happy"},
}


@contextmanager
def browser_page() -> Iterator[Page]:
    """A page on which `/stills.js` is the renderer."""
    command = [WEB / "node_modules/.bin/esbuild", WEB / "src/avatar/stills.ts", "--bundle"]
    script = subprocess.run([*command, "--format=esm"], stdout=subprocess.PIPE, check=True).stdout
    with sync_playwright() as playwright:
        chromium = playwright.chromium
        with chromium.launch(executable_path=shutil.which("chromium"), args=CHROMIUM_FLAGS) as app:
            page = app.new_page()
            page.route(
                "**/*", lambda route: route.fulfill(body="<canvas>", content_type="text/html")
            )
            page.route(
                "**/stills.js",
                lambda route: route.fulfill(body=script, content_type="text/javascript"),
            )
            yield page


def reset(page: Page, avatar: Path, size: tuple[int, int]) -> None:
    """Starts afresh, with an empty canvas and with the file at `/avatar`."""
    page.route("**/avatar", lambda route: route.fulfill(path=avatar))
    page.goto(ORIGIN)
    page.add_style_tag(content=f"canvas {{ width: {size[0]}px; height: {size[1]}px }}")


def open_studio(page: Page, options: dict[str, Any], matte: bool = True) -> list[str]:
    """Loads the avatar, and returns its warnings."""
    script = """async ([options, matte]) => {
        const { openStudio } = await import("/stills.js");
        const canvas = document.querySelector("canvas");
        window.studio = await openStudio(canvas, { url: "/avatar", ...options }, matte);
        return studio.warnings;
    }"""
    return list(page.evaluate(script, [options, matte]))


def take(page: Page, still: dict[str, Any]) -> Image.Image:
    return decode(page.evaluate("still => studio.take(still)", still))


def decode(data_url: str) -> Image.Image:
    return Image.open(io.BytesIO(base64.b64decode(data_url.partition(",")[2]))).convert("RGBA")


def contact_sheet(pictures: dict[str, Image.Image], columns: int) -> Image.Image:
    width, height = next(iter(pictures.values())).size
    sheet = Image.new("RGB", (columns * width, -(-len(pictures) // columns) * height), BACKGROUND)
    for index, (name, picture) in enumerate(pictures.items()):
        left, top = index % columns * width, index // columns * height
        sheet.paste(picture, (left, top), picture)
        ImageDraw.Draw(sheet).text((left + 6, top + 4), name, "black", font_size=15)
    return sheet


def main() -> None:
    parser = argparse.ArgumentParser(description="Renders a contact sheet of an avatar.")
    parser.add_argument("output", type=Path)
    parser.add_argument("--avatar", type=Path, default=DEFAULT_AVATAR)
    parser.add_argument("--kiosk-toml", type=Path, help="for its [page] colours and shapes")
    parser.add_argument("--only", default=",".join(STILLS), help="from: %(default)s")
    parser.add_argument("--size", type=int, nargs=2, default=(320, 320), metavar=("W", "H"))
    parser.add_argument("--matte", action="store_true", help="as on a slow machine")
    args = parser.parse_args()
    settings = tomllib.loads(args.kiosk_toml.read_text()) if args.kiosk_toml else {}
    with browser_page() as page:
        reset(page, args.avatar, args.size)
        built_in = {"builtIn": args.avatar.resolve() == DEFAULT_AVATAR.resolve()}
        for warning in open_studio(page, settings.get("page", {}) | built_in, args.matte):
            print(warning)
        pictures = {name: take(page, STILLS[name]) for name in args.only.split(",")}
    contact_sheet(pictures, min(len(pictures), max(1, 2000 // args.size[0]))).save(args.output)


if __name__ == "__main__":
    main()

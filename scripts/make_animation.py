"""Films the README's conversation: the museum in Chromium, asked by a synthetic voice.

python -m scripts.make_animation docs/conversation.webp
"""

import base64
import io
import sys
import tempfile
from pathlib import Path
from typing import Any

from PIL import Image
from playwright.sync_api import Page

from tests.live.engine import Engine, inspectable_museum
from tests.visitor import speak
from tests.web.browser import chromium, new_page

QUESTIONS = ("Where is the whale?", "How much for two adults and a child?")
SCREEN = {"width": 1024, "height": 600}
SIZE = (820, 480)
SHORTEST_FRAME_S = 0.1
RATE = 16_000
FLAGS = (
    "--disable-gpu",
    "--enable-unsafe-swiftshader",
    "--autoplay-policy=no-user-gesture-required",
)

# Chromium's own file microphone cannot wait for an answer to end.
MICROPHONE = """
const room = new AudioContext();
const microphone = room.createMediaStreamDestination();
const silence = new ConstantSourceNode(room, { offset: 0 });
silence.connect(microphone);
silence.start();
navigator.mediaDevices.getUserMedia = async () => microphone.stream;
window.say = (samples, sampleRate) => {
  const buffer = new AudioBuffer({ length: samples.length, sampleRate });
  buffer.copyToChannel(Float32Array.from(samples, (sample) => sample / 32768), 0);
  const voice = new AudioBufferSourceNode(room, { buffer });
  voice.connect(microphone);
  voice.start();
};
"""


def film(page: Page) -> dict[float, bytes]:
    """Holds the conversation, and returns the screen's pictures by their time in seconds."""
    sounds = [speak(question, RATE).tolist() for question in QUESTIONS]
    frames: dict[float, bytes] = {}
    devtools = page.context.new_cdp_session(page)

    def keep(frame: dict[str, Any]) -> None:
        devtools.send("Page.screencastFrameAck", {"sessionId": frame["sessionId"]})
        at_s = frame["metadata"]["timestamp"]
        if at_s - max(frames, default=0) >= SHORTEST_FRAME_S:
            frames[at_s] = base64.b64decode(frame["data"])

    devtools.on("Page.screencastFrame", keep)
    devtools.send("Page.startScreencast", {"format": "jpeg", "quality": 95})
    for sound in sounds:
        page.evaluate("([samples, rate]) => say(samples, rate)", [sound, RATE])
        page.wait_for_selector("body[data-activity=speaking]")
        page.wait_for_selector("body:not([data-activity=speaking])")
        page.wait_for_timeout(500)
    return frames


def save(frames: dict[float, bytes], target: Path) -> None:
    times_s = sorted(frames)
    ends_s = [*times_s[1:], times_s[-1] + 2]
    durations_ms = [round(1000 * (end - start)) for start, end in zip(times_s, ends_s, strict=True)]
    first, *rest = (Image.open(io.BytesIO(frames[at_s])).resize(SIZE) for at_s in times_s)
    first.save(target, save_all=True, append_images=rest, duration=durations_ms, quality=65, kmax=0)
    print(f"{len(frames)} frames, {sum(durations_ms) / 1000:.0f} s, {target.stat().st_size} bytes")


def main(target: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        settings = inspectable_museum(folder) / "kiosk.toml"
        settings.write_text(settings.read_text().replace("inspect = true", "camera = false"))
        with (
            Engine(settings.parent) as engine,
            chromium(*FLAGS) as browser,
            new_page(browser, viewport=SCREEN, permissions=["microphone"]) as page,
        ):
            page.add_init_script(MICROPHONE)
            page.goto(f"{engine.url}/?transport=websocket")
            page.wait_for_selector("body[data-avatar=shown][data-transport=websocket]")
            page.wait_for_timeout(4000)  # For the shaders to be compiled.
            frames = film(page)
    save(frames, target)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__))

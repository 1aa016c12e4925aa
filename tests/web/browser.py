"""Real Chromium, with files as its microphone and camera."""

import contextlib
import subprocess
import wave

import numpy as np
from playwright.sync_api import expect, sync_playwright

from avatar.kiosk.avatar_model import WEB
from tests.programs import need
from tests.visitor import speak

PATIENCE_MS = 60_000
DEVICES = ["microphone", "camera"]
FAKE_DEVICES = "--use-fake-device-for-media-stream"
NO_WEBGL = ("--disable-gpu", "--disable-3d-apis")  # In software it takes every core there is.
_QUIET = ("--disable-quic", "--disable-background-networking", "--disable-component-update")

expect.set_options(timeout=PATIENCE_MS)

# Keeps every node through which the page makes sound, with an analyser on each.
EARS = """
window.ears = [];
const listen = (context) => {
  let ear = ears.find((ear) => ear.context === context);
  if (!ear) ears.push((ear = context.createAnalyser()));
  return ear;
};
const connect = AudioNode.prototype.connect;
AudioNode.prototype.connect = function (target) {
  if (target instanceof AudioDestinationNode) connect.call(this, listen(this.context));
  return connect.apply(this, arguments);
};
const play = HTMLAudioElement.prototype.play;
const tapped = new WeakSet();
HTMLAudioElement.prototype.play = async function () {
  await play.call(this);
  if (this.muted || tapped.has(this.srcObject)) return;
  tapped.add(this.srcObject);
  const context = new AudioContext({ sampleRate: 22050 });
  (window.tap = context.createMediaStreamSource(this.srcObject)).connect(listen(context));
};
window.hear = () => {
  const samples = new Float32Array(2048);
  ears.at(-1)?.getFloatTimeDomainData(samples);
  return samples;
};
"""


@contextlib.contextmanager
def chromium(*flags):
    program = need("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=[*_QUIET, *flags])
        with contextlib.closing(browser):
            yield browser


@contextlib.contextmanager
def new_page(browser, **options):
    """It fails if a script of the page throws, or breaks the Content-Security-Policy."""
    errors = []
    with contextlib.closing(browser.new_context(**options)) as context:
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error.stack or error.message))
        page.on("console", lambda m: "Content Security" in m.text and errors.append(m.text))
        yield page
    assert not errors


def until(page, expression):
    """Playwright's own wait needs `eval`, which the pages' policy forbids."""
    return page.evaluate(f"""async () => {{
        const deadline = performance.now() + {PATIENCE_MS};
        while (!({expression})) {{
            if (performance.now() > deadline) throw new Error("gave up waiting");
            await new Promise((resolve) => setTimeout(resolve, 20));
        }}
    }}""")


def visitor_flags(folder, clip, question):
    """The person in `clip` stands at the kiosk, lets it greet them, and asks again and again."""
    rate = 48_000
    sound = np.concatenate([np.zeros(6 * rate), speak(question, rate), np.zeros(4 * rate)])
    return (*microphone_flags(folder, sound), camera_flag(folder, "-i", clip))


def microphone_flags(folder, sound):
    """At 48 kHz. Chromium plays it in a loop."""
    need("chromium")  # It may be started by another process, which could not skip the test.
    with wave.open(str(folder / "visitor.wav"), "wb") as file:
        file.setparams((1, 2, 48_000, 0, "NONE", ""))
        file.writeframes(sound.astype("<i2").tobytes())
    return FAKE_DEVICES, f"--use-file-for-fake-audio-capture={folder / 'visitor.wav'}"


def camera_flag(folder, *ffmpeg_input):
    convert = ["ffmpeg", "-v", "error", *ffmpeg_input, "-vf", "scale=640:480,fps=10"]
    subprocess.run([*convert, "-pix_fmt", "yuv420p", folder / "visitor.y4m"], check=True)
    return f"--use-file-for-fake-video-capture={folder / 'visitor.y4m'}"


def accessibility_faults(page):
    """Of any severity, by WCAG 2.2 AA and axe-core's best practices."""
    if not page.evaluate("'axe' in window"):
        page.evaluate((WEB / "node_modules/axe-core/axe.min.js").read_text())
    options = {"preload": False, "rules": {"target-size": {"enabled": True}}}
    violations = page.evaluate("(options) => axe.run(options)", options)["violations"]
    return [(v["id"], v["impact"], [node["html"] for node in v["nodes"]]) for v in violations]

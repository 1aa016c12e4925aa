"""Watches what the kiosk page gives its renderer, beside the sound that it makes."""

import numpy as np

from tests.visitor import speak
from tests.web.browser import EARS, NO_WEBGL, chromium, microphone_flags, new_page, until

FIRST, SECOND = "When do you close?", "Where are the toilets?"
PHASES = ("before a pause", "after a pause", "after an interruption")
_RATE = 48_000
_RENDERER = """
window.moments = [];
export async function createAvatar() {
  const nothing = () => {};
  const setSpeech = (source) => setInterval(() => {
    const speech = source();
    moments.push(speech && {
      text: speech.text,
      positionMs: speech.positionMs,
      visemes: speech.visemes.length,
      latencyMs: 1000 * (ears.at(-1)?.context.outputLatency ?? 0),
      sound: [...hear()],
    });
  }, 60);
  const rest = { setState: nothing, setExpression: nothing, gesture: nothing, lookAt: nothing };
  return { warnings: [], setSpeech, ...rest };
}
"""


def watch_lips(url, transport, folder):
    """A visitor asks, says "okay" over the answer, then interrupts. Gives the moments by phase."""
    script = ((3, FIRST), (2.5, "Okay."), (3, SECOND))
    parts = [part for s, text in script for part in (np.zeros(int(s * _RATE)), speak(text, _RATE))]
    flags = microphone_flags(folder, np.concatenate([*parts, np.zeros(60 * _RATE)]))
    with (
        chromium(*flags, *NO_WEBGL) as browser,
        new_page(browser, permissions=["microphone"]) as page,
    ):
        page.route(
            "**/static/renderer.js",
            lambda route: route.fulfill(body=_RENDERER, content_type="text/javascript"),
        )
        page.add_init_script(EARS)
        page.goto(f"{url}/?transport={transport}")
        until(
            page, "window.moments?.some((m) => m?.text.includes('toilets') && m.positionMs > 2500)"
        )
        return _by_phase(page.evaluate("moments"))


def _by_phase(moments):
    phases, still = {name: [] for name in PHASES}, 0
    before, after, interrupted = phases.values()
    for moment in moments:
        if moment and "toilets" in moment["text"]:
            interrupted.append(moment)
        elif moment:
            (after if after or (before and still > 3) else before).append(moment)
        still = 0 if moment else still + 1
    return phases

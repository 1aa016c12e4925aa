"""Taps that carry their own times, so that a slow machine cannot pull a double tap apart."""

import time


def finger(page, x, y):
    """Gives `tap(after_s)`, which returns the text that was under the finger."""
    devtools = page.context.new_cdp_session(page)
    at_s = time.time()

    def tap(after_s):
        nonlocal at_s
        at_s += after_s
        under = page.evaluate("([x, y]) => document.elementFromPoint(x, y).textContent", [x, y])
        for kind in ("mousePressed", "mouseReleased"):
            press = {"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1}
            devtools.send("Input.dispatchMouseEvent", press | {"timestamp": at_s})
        return under

    return tap

"""A face as ARKit's 52 weights, frame by frame. It moves as the page's does (web/src/avatar)."""

import functools
import json
import math
import random
from collections import defaultdict
from collections.abc import Iterable, Mapping

from avatar.kiosk.avatar_model import VISEME_MAPS
from bus.events import Viseme

Weights = dict[str, float]

# How strongly a sound holds the mouth, and for how many ms before and after it is felt.
_VOWEL = (1.0, 90, 90)
_PULLS = {
    "sil": (0.6, 40, 20),
    **dict.fromkeys(("oh", "ou"), (1.3, 150, 110)),  # Lips round well before the vowel is heard.
    **dict.fromkeys(("DD", "kk", "nn"), (0.45, 60, 60)),  # Made with the tongue, not the lips.
    **dict.fromkeys(("TH", "CH", "SS"), (1.4, 70, 60)),
}
_CLOSURES = ("PP", "FF")  # Not believed unless the lips meet, so they override their neighbours.
_CLOSING_MS = 55
_REACH_MS = 150
_REST_STRENGTH = 0.4
_EYES_LAG_MS, _FACE_LAG_MS, _MOUTH_LAG_MS = 45, 170, 60
_BLINK_CLOSING_MS, _BLINK_OPENING_MS, _BLINK_GAP_MS = 70, 130, (1800, 5500)
_DART, _DART_GAP_MS = 0.06, (600, 2400)  # Eyes that hold perfectly still seem to stare.
_GAZE_X, _GAZE_Y = 0.8, 0.55  # The eyes' weight at the edge of the gaze's range.
_THINKING_GLANCE = (-0.6, 0.4)
_LEAST_WEIGHT = 0.001


@functools.cache
def _tables() -> tuple[tuple[str, ...], dict[str, Weights], dict[str, Weights]]:
    arkit = json.loads(VISEME_MAPS.with_name("arkit.json").read_bytes())
    return tuple(arkit["names"]), arkit["faces"], json.loads(VISEME_MAPS.read_bytes())["arkit"]


def mouth_at(visemes: Iterable[Viseme], at_ms: float) -> Weights:
    """The weight of each viseme, which add up to 1 at most. `visemes` are in order of time."""
    pulls: Weights = defaultdict(float)
    closed, closure = 0.0, "PP"
    for mark in visemes:
        if mark.start_ms > at_ms + _REACH_MS:
            break
        if mark.end_ms < at_ms - _REACH_MS:
            continue
        if mark.viseme in _CLOSURES:
            felt = _felt(mark, _CLOSING_MS, _CLOSING_MS, at_ms)
            closed, closure = max((closed, closure), (felt, mark.viseme))
        else:
            strength, lead_ms, trail_ms = _PULLS.get(mark.viseme, _VOWEL)
            pulls[mark.viseme] += strength * _felt(mark, lead_ms, trail_ms, at_ms) ** 2
    share = (1 - closed) / max(sum(pulls.values()), _REST_STRENGTH)
    return {viseme: pull * share for viseme, pull in pulls.items()} | {closure: closed}


class Face:
    def __init__(self, own_faces: Mapping[str, Weights], chance: random.Random) -> None:
        """`own_faces` adds a kiosk's expressions, of which only ARKit's shapes are used."""
        self.names, faces, self._lips = _tables()
        self.mouth: Weights = {}
        self._faces = {**own_faces, **faces}
        self._places = {name.lower(): place for place, name in enumerate(self.names)}
        self._chance = chance
        self._time_ms = 0.0
        self._look: Weights = {"neutral": 1}
        self._eyes: Weights = {}
        self._blink_ms: float = _BLINK_GAP_MS[0]
        self._dart, self._dart_until_ms = (0.0, 0.0), float(_DART_GAP_MS[1])

    def advance(
        self,
        step_ms: float,
        mouth: Weights | None,
        state: str,
        expression: str,
        gaze: tuple[float, float],
    ) -> tuple[float, ...]:
        """The next frame. With no `mouth`, the lips come to rest."""
        self._time_ms += step_ms
        self.mouth = mouth or _eased(self.mouth, {}, step_ms, _MOUTH_LAG_MS)
        self._look = _eased(self._look, {expression: 1, state: 1}, step_ms, _FACE_LAG_MS)
        # A smile cannot round its lips, and a dropped jaw cannot close them.
        room = 1 - (self.mouth.get("ou", 0) + self.mouth.get("oh", 0)) / 2
        room *= 1 - 0.2 * self._look.get("speaking", 0)
        parts = [(self._lips.get(name, {}), share) for name, share in self.mouth.items()]
        for name, share in self._look.items():
            is_open = 1 - self.mouth.get("PP", 0) if name == "surprised" else 1
            parts.append((self._faces.get(name, {}), share * room * is_open))
        parts.append((self._aim(_THINKING_GLANCE if state == "thinking" else gaze, step_ms), 1))
        parts.append((self._faces["blink"], self._blink()))
        totals = [0.0] * len(self.names)
        for shapes, share in parts:
            for name, weight in shapes.items():
                if (place := self._places.get(name.lower())) is not None:
                    totals[place] += weight * share
        return tuple(round(min(total, 1.0), 3) if total > 0 else 0.0 for total in totals)

    def _aim(self, gaze: tuple[float, float], step_ms: float) -> Weights:
        if self._time_ms > self._dart_until_ms:
            self._dart = (self._chance.uniform(-_DART, _DART), self._chance.uniform(-_DART, _DART))
            self._dart_until_ms = self._time_ms + self._chance.uniform(*_DART_GAP_MS)
        goal = {"x": gaze[0] * _GAZE_X + self._dart[0], "y": gaze[1] * _GAZE_Y + self._dart[1]}
        self._eyes = _eased(self._eyes, goal, step_ms, _EYES_LAG_MS)
        x, y = self._eyes.get("x", 0), self._eyes.get("y", 0)
        # The visitor's right is the avatar's own left.
        left, right = ("Out", "In") if x > 0 else ("In", "Out")
        height = "Up" if y > 0 else "Down"
        sideways = dict.fromkeys((f"eyeLook{left}Left", f"eyeLook{right}Right"), abs(x))
        return sideways | dict.fromkeys((f"eyeLook{height}Left", f"eyeLook{height}Right"), abs(y))

    def _blink(self) -> float:
        since_ms = self._time_ms - self._blink_ms
        if since_ms > _BLINK_OPENING_MS:
            self._blink_ms = self._time_ms + self._chance.uniform(*_BLINK_GAP_MS)
        return _ramp(-_BLINK_CLOSING_MS, 0, since_ms) * _ramp(_BLINK_OPENING_MS, 0, since_ms)


def _felt(mark: Viseme, lead_ms: float, trail_ms: float, at_ms: float) -> float:
    rising = _ramp(mark.start_ms - lead_ms, mark.start_ms, at_ms)
    return rising * _ramp(mark.end_ms + trail_ms, mark.end_ms, at_ms)


def _ramp(start: float, end: float, value: float) -> float:
    """Rises smoothly from 0 at `start` to 1 at `end`, whichever is the greater."""
    share = min(1, max(0, (value - start) / (end - start)))
    return share * share * (3 - 2 * share)


def _eased(weights: Weights, goal: Weights, step_ms: float, lag_ms: float) -> Weights:
    kept = math.exp(-step_ms / lag_ms)
    eased = {k: weights.get(k, 0) * kept + goal.get(k, 0) * (1 - kept) for k in weights | goal}
    return {name: weight for name, weight in eased.items() if abs(weight) >= _LEAST_WEIGHT}

"""Gestures of the hands over time: a pose that is held still, or a wave."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from agents.vision.evidence import ENOUGH, beyond, support
from agents.vision.holds import Holds, Sighting, Sign
from agents.vision.poses import OPEN_PALM, Hand
from agents.vision.swings import latest_swings
from bus.events import Event

WAVE = Sign("wave")
_FLAT_SIGNS = (OPEN_PALM, Sign("count", count=4))  # What a waving hand shows when it pauses.
_MEMORY_MS = 2500
_GRACE_MS = 700  # Time for a search to find a hand that tracking lost.
_HOLD_MS = 280  # Fingers pass through other poses on their way to the one that is meant.
_FLAT_HOLD_MS = 480  # Longer than a raised hand rests before it waves.
_FLAT_FRAMES = 3  # Any two frames may catch a wave at the same place.
_STILL_HELD = 0.25  # The support that keeps a gesture going, so that a doubtful one is still one.
_MAX_GAP_MS = 1500  # Nothing is known to be held across a longer gap between frames.
# Lengths are in palms, from wrist to knuckles.
_STILL_PALMS = 0.3
_JUMP_PALMS = 4
_LEAST_SWING_PALMS = 0.3
_CLEAR_SWING_PALMS = 0.8
_WAVE_SWINGS = 3
_MAX_SWING_MS = 700
_MAX_REST_MS = 450


@dataclass(frozen=True)
class _Moment:
    at_ms: int
    hand: Hand


_Trail = deque[_Moment]


class HandGestures:
    def __init__(self) -> None:
        self._trails: list[_Trail] = []
        self._holds = Holds(_GRACE_MS)
        self._after_wave_ms: int | None = None  # When the hand that waved was last seen open.

    def observe(self, at_ms: int, hands: Sequence[Hand], *, heeded: bool = True) -> list[Event]:
        """Hands that are not yet `heeded` are followed, so their gesture keeps its true onset."""
        trails = self._follow(at_ms, hands)
        waves = [wave for trail in trails if (wave := _wave(trail))]
        self._note_wave(at_ms, hands, waving=bool(waves))
        held = self._holds.signs
        going_on = {
            sign: at_ms
            for sign in held
            if any(_still_shows(hand, sign) for hand in hands) and not self._is_part_of_wave(sign)
        }
        poses = [
            pose
            for trail in trails
            if not any(_still_shows(trail[-1].hand, sign) for sign in held)
            and (pose := _held_pose(trail))
            and not self._is_part_of_wave(pose.sign)
        ]
        new = max(waves or poses, key=lambda sighting: sighting.confidence, default=None)
        return self._holds.update(at_ms, going_on, new if heeded else None)

    def end(self) -> list[Event]:
        self._trails.clear()
        return self._holds.release_all()

    def _follow(self, at_ms: int, hands: Sequence[Hand]) -> list[_Trail]:
        """Adds each hand to the nearest trail, and returns those trails."""
        spare = [trail for trail in self._trails if at_ms - trail[-1].at_ms <= _MAX_GAP_MS]
        followed = []
        for hand in sorted(hands, key=lambda h: min((_jump(t, h) for t in spare), default=0)):
            near = [trail for trail in spare if _jump(trail, hand) <= _JUMP_PALMS]
            trail = min(near, key=lambda trail: _jump(trail, hand), default=_Trail())
            spare = [other for other in spare if other is not trail]
            trail.append(_Moment(at_ms, hand))
            while at_ms - trail[0].at_ms > _MEMORY_MS:
                trail.popleft()
            followed.append(trail)
        self._trails = followed + [t for t in spare if at_ms - t[-1].at_ms <= _GRACE_MS]
        return followed

    def _is_part_of_wave(self, sign: Sign) -> bool:
        return sign in _FLAT_SIGNS and self._after_wave_ms is not None

    def _note_wave(self, at_ms: int, hands: Sequence[Hand], *, waving: bool) -> None:
        """A hand that has waved says "stop" only once it has been lowered or closed."""
        still_up = any(hand.waving_shape >= _STILL_HELD for hand in hands)
        if waving or (still_up and self._after_wave_ms is not None):
            self._after_wave_ms = at_ms
        elif self._after_wave_ms is not None and at_ms - self._after_wave_ms > _GRACE_MS:
            self._after_wave_ms = None


def _jump(trail: _Trail, hand: Hand) -> float:
    return math.dist(trail[-1].hand.fingers, hand.fingers) / hand.palm_px


def _still_shows(hand: Hand, sign: Sign) -> bool:
    return hand.poses.get(sign, 0) >= _STILL_HELD


def _held_pose(trail: _Trail) -> Sighting | None:
    now = trail[-1]
    sign = max(now.hand.poses, key=now.hand.poses.__getitem__)
    steady: list[_Moment] = []
    for moment in reversed(trail):
        moved = math.dist(moment.hand.fingers, now.hand.fingers) / now.hand.palm_px
        if moved > _STILL_PALMS or not _still_shows(moment.hand, sign):
            break
        steady.append(moment)
    hold_ms, frames = (_FLAT_HOLD_MS, _FLAT_FRAMES) if sign in _FLAT_SIGNS else (_HOLD_MS, 2)
    if len(steady) < frames or now.at_ms - steady[-1].at_ms < hold_ms:
        return None
    confidence = fmean(moment.hand.poses[sign] for moment in steady)
    return Sighting(sign, steady[-1].at_ms, now.at_ms, confidence) if confidence >= ENOUGH else None


def _wave(trail: _Trail) -> Sighting | None:
    palm_px = fmean(moment.hand.palm_px for moment in trail)
    swings = latest_swings(
        [(moment.at_ms, moment.hand.fingers[0] / palm_px) for moment in trail],
        min_size=_LEAST_SWING_PALMS,
        max_swing_ms=_MAX_SWING_MS,
        max_rest_ms=_MAX_REST_MS,
    )[-_WAVE_SWINGS:]
    if len(swings) < _WAVE_SWINGS:
        return None
    hands = [moment.hand for moment in trail if moment.at_ms >= swings[0].start_ms]
    size = fmean(swing.size for swing in swings[:-1])  # The last is not over yet.
    heights = [hand.fingers[1] / palm_px for hand in hands]
    confidence = min(
        fmean(hand.waving_shape for hand in hands),
        support((max(heights) - min(heights)) / size, no=1.4, yes=0.6),
        beyond(size, least=_LEAST_SWING_PALMS, clear=_CLEAR_SWING_PALMS),
    )
    wave = Sighting(WAVE, swings[0].start_ms, swings[-1].end_ms, confidence)
    return wave if confidence >= ENOUGH else None

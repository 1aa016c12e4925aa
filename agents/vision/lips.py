"""Whether lips move, rest or cannot be judged, and the spans in which that is told."""

from collections import deque
from dataclasses import dataclass
from statistics import median

from agents.vision.evidence import ENOUGH, support
from agents.vision.mouth import Mouth
from bus.events import Event, Lips, Talker
from bus.events.vision import LipState

_COMPARED_MS = 250  # A mouth is compared with how it looked up to this long ago.
_SYLLABLE_MS = 320  # Lips that were speaking this lately are between syllables.
_SPEAKING_FRAMES = 3  # Fewer are a twitch, which is not held.
_MAX_STEP_MS = 240  # Whole syllables fit between the frames of a slower camera.
_MEMORY_MS = 1000
_MAX_TURN_DEG = 45
# Changes are shares of the face's brightness.
_SPEECH = 0.014
_NOISY = 0.02  # Quiet speech would be lost in this.
_OVER_NOSE = 1.5
_REPORT_MS = 400


@dataclass(frozen=True)
class _Moment:
    at_ms: int
    mouth: Mouth
    clarity: float
    movement: float
    noise: float


class LipReader:
    """Of one face."""

    def __init__(self) -> None:
        self._trail: deque[_Moment] = deque()

    def see(self, at_ms: int, mouth: Mouth, turn_deg: float) -> None:
        earlier = next((m for m in self._trail if at_ms - m.at_ms <= _COMPARED_MS), None)
        lips, nose = mouth.change_from(earlier.mouth) if earlier else (0, 0)
        movement = support(lips / max(_SPEECH, _OVER_NOSE * nose), no=0.5, yes=1.5)
        clarity = mouth.clarity if turn_deg <= _MAX_TURN_DEG else 0
        self._trail.append(_Moment(at_ms, mouth, clarity, movement, min(lips, nose)))
        while at_ms - self._trail[0].at_ms > _MEMORY_MS:
            self._trail.popleft()

    @property
    def movement(self) -> float:
        """From 0 to 1."""
        now = self._trail[-1]
        if sum(m.movement >= ENOUGH for m in self._trail) < _SPEAKING_FRAMES:
            return now.movement
        return max(m.movement for m in self._trail if now.at_ms - m.at_ms <= _SYLLABLE_MS)

    def state(self, now_ms: int) -> LipState:
        last = list(self._trail)[-3:]
        if len(last) < 3 or now_ms - last[-1].at_ms > _MAX_STEP_MS:
            return "unknown"
        if last[-1].at_ms - last[0].at_ms > 2 * _MAX_STEP_MS:
            return "unknown"
        clarities = [moment.clarity for moment in self._trail]
        if self.movement >= ENOUGH:
            # An open mouth has no line, so it is enough that the lips were seen lately.
            return "moving" if max(clarities) >= ENOUGH else "unknown"
        clear = min(median(clarities), max(clarities[-2:])) >= ENOUGH
        return "resting" if clear and median(m.noise for m in last) < _NOISY else "unknown"


class LipSpans:
    def __init__(self) -> None:
        self._talkers: tuple[Talker, ...] = ()
        self._sent_ms = self._looked_ms = 0

    def observe(self, at_ms: int, talkers: tuple[Talker, ...]) -> list[Event]:
        """A frame tells what happened since the frame before it."""
        events: list[Event] = []
        changed = _gist(talkers) != _gist(self._talkers)
        if changed or not self._talkers:
            events += self._send(self._looked_ms)
        if not self._talkers:
            self._sent_ms = max(self._looked_ms, at_ms - _REPORT_MS)
        self._talkers, self._looked_ms = talkers, at_ms
        if changed or at_ms - self._sent_ms >= _REPORT_MS:
            events += self._send(at_ms)
        return events

    def _send(self, end_ms: int) -> list[Event]:
        start_ms, self._sent_ms = self._sent_ms, end_ms
        if not self._talkers or start_ms == end_ms:
            return []
        return [Lips(faces=self._talkers, start_ms=start_ms, end_ms=end_ms)]


def _gist(talkers: tuple[Talker, ...]) -> list[object]:
    return [(each.id, each.lips, each.engaged, each.attention >= ENOUGH) for each in talkers]

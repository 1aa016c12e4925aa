"""Whether lips move, rest or cannot be judged, and the spans in which that is told."""

from collections import deque
from statistics import median

from agents.vision.evidence import ENOUGH, support
from agents.vision.mouth import Mouth
from bus.events import Event, Lips, Talker
from bus.events.vision import LipState

_SYLLABLE_MS = 420  # Lips that moved this lately are between syllables.
_MAX_STEP_MS = 260  # Whole syllables fit between the frames of a slower camera.
_THREE_FRAMES_MS = 480
_CLEAR_MS = 1000  # One frame that hides the lips, or seems to show them, decides nothing.
_MAX_TURN_DEG = 45
_SPEECH_GAP = 0.014  # The least change that is speech, in widths of the head.
_SPEECH_WIDTH = 0.03
_REPORT_MS = 400


class LipReader:
    """Of one face."""

    def __init__(self) -> None:
        self._trail: deque[tuple[int, Mouth, float]] = deque()

    def see(self, at_ms: int, mouth: Mouth, turn_deg: float) -> None:
        self._trail.append((at_ms, mouth, mouth.clarity if turn_deg <= _MAX_TURN_DEG else 0))
        while at_ms - self._trail[0][0] > _CLEAR_MS:
            self._trail.popleft()

    @property
    def movement(self) -> float:
        """From 0 to 1."""
        mouths = [m for at_ms, m, _ in self._trail if self._trail[-1][0] - at_ms <= _SYLLABLE_MS]
        gaps, widths = [m.gap for m in mouths], [m.width for m in mouths]
        return max(
            _change(gaps, _SPEECH_GAP),
            _change(widths, _SPEECH_WIDTH),
        )

    def state(self, now_ms: int) -> LipState:
        times, _, clarities = zip(*self._trail, strict=True)
        if len(times) < 3 or now_ms - times[-1] > _MAX_STEP_MS:
            return "unknown"
        if times[-1] - times[-3] > _THREE_FRAMES_MS:
            return "unknown"
        if self.movement >= ENOUGH:
            # An open mouth has no line, and the mesh trembles on a mask.
            return "moving" if sorted(clarities)[-2] >= ENOUGH else "unknown"
        return "resting" if min(median(clarities), max(clarities[-2:])) >= ENOUGH else "unknown"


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


def _change(values: list[float], of_speech: float) -> float:
    return support((max(values) - min(values)) / of_speech, no=0.5, yes=1.5)


def _gist(talkers: tuple[Talker, ...]) -> list[object]:
    return [(each.id, each.lips, each.engaged, each.attention >= ENOUGH) for each in talkers]

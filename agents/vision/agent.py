"""The vision agent's core: which frames are looked at, and when."""

from functools import partial

from agents.vision.settings import VisionSettings
from agents.vision.sight import Scene, Sight
from agents.vision.watcher import Watcher
from bus.core import Agent, Core, Done, Failed, Input, Job, Output
from bus.events import Decision, Status, Video

_BUSY_PERIOD_MS = 100  # Four samples of the quickest wave or nod.
_EMPTY_PERIOD_MS = 200
_VIRTUAL_MS = 20
_MAX_AHEAD_MS = 2000  # A frame from further in the future would put all the next out of order.


class VisionAgent(Agent):
    listens = ("media/video", "session.status", "decision")

    def __init__(self, sight: Sight, settings: VisionSettings) -> None:
        self._sight = sight
        self._settings = settings

    def open(self) -> Core:
        return VisionCore(self._sight, self._settings)


class VisionCore:
    def __init__(self, sight: Sight, settings: VisionSettings) -> None:
        self._sight = sight
        self._watcher = Watcher(settings)
        self._scene = Scene()
        self._newest_ms = -1
        self._looked_ms = -_EMPTY_PERIOD_MS
        self._waiting: Video | None = None
        self._looking = False
        self._speech = False

    def handle(self, item: Input, now_ms: int) -> list[Output]:
        match item:
            case Video() if self._newest_ms < item.start_ms <= now_ms + _MAX_AHEAD_MS:
                self._newest_ms, self._waiting = item.start_ms, item
                return self._look()
            case Done(value=Scene() as scene):
                self._scene, self._looking = scene, False
                return [*self._watcher.watch(scene, speech=self._speech), *self._look()]
            case Done() | Failed():
                self._looking, self._looked_ms = False, self._scene.at_ms
                return self._look()
            case Decision(action="state"):
                self._speech = item.value == "listening"
            case Status():
                ended = [] if item.camera else self._watcher.end_gestures()
                return [*ended, *self._watcher.presence(now_ms)]  # An arbitrator may be new.
        return []

    def _look(self) -> list[Output]:
        """Takes the newest frame, if it is the first of its period on the session's clock."""
        if self._looking or self._waiting is None:
            return []
        frame, self._waiting = self._waiting, None
        period_ms = _EMPTY_PERIOD_MS if self._scene.is_empty else _BUSY_PERIOD_MS
        if frame.start_ms // period_ms == self._looked_ms // period_ms:
            return []
        self._looking, self._looked_ms = True, frame.start_ms
        look = partial(self._sight.look, frame, self._scene, self._watcher.crowd)
        return [Job("look", look, virtual_ms=_VIRTUAL_MS)]

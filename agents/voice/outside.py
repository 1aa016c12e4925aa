"""Hands a session's readings to a server, on threads that no other session waits for."""

from dataclasses import dataclass, replace
from functools import partial

from agents.voice.segmenter import Transcribe
from bus.core import Core, Input, Job, Output


@dataclass(frozen=True)
class OutsideCore:
    """Captions stay with the local model: each would send the speech so far all over again."""

    core: Core
    transcribe: Transcribe

    def handle(self, item: Input, now_ms: int) -> list[Output]:
        return [self._routed(output) for output in self.core.handle(item, now_ms)]

    def _routed(self, output: Output) -> Output:
        match output:
            case Job(lane="model", work=partial(args=(frames, added, False))):  # Not a caption.
                work = partial(self.transcribe, frames, added, False)
                return replace(output, work=work, lane=None)
        return output

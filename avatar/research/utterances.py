"""Whether the avatar still has something to say."""

from bus.events import Decision, Event, Playback


class Utterances:
    def __init__(self) -> None:
        self._current: int | None = None

    @property
    def under_way(self) -> bool:
        return self._current is not None

    def follow(self, event: Event) -> None:
        match event:
            case Decision(action="say" | "think"):
                self._current = event.utterance
            case Decision(action="stop") | Playback(status="finished" | "stopped" | "failed"):
                if event.utterance == self._current:
                    self._current = None

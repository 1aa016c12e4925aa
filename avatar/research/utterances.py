"""What the avatar says, and whether it still has something to say."""

from dataclasses import dataclass, field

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


@dataclass
class Saying:
    """One utterance. It is filled in as its events come."""

    decisions: list[str] = field(default_factory=list)  # The ids of all that steered it.
    said_by: str = ""  # The id of its `say`.
    words: str = ""
    ending: str = ""  # The last report's status, once it is over.
    played: str = ""  # The words that were heard by then.


class Sayings:
    """Ties each report of playback to its words and decisions, which it does not name itself."""

    def __init__(self) -> None:
        self._by_number: dict[int, Saying] = {}

    def follow(self, event: Event) -> Saying | None:
        """The utterance that a report of playback is about."""
        if isinstance(event, Decision) and event.utterance:
            saying = self._by_number.setdefault(event.utterance, Saying())
            saying.decisions.append(event.id)
            if event.action == "say":
                saying.said_by = event.id
            if event.action in ("say", "say_more") and event.reply:
                saying.words = f"{saying.words} {event.reply.text}".strip()
        if not isinstance(event, Playback):
            return None
        saying = self._by_number.setdefault(event.utterance, Saying())
        if event.status in ("finished", "stopped", "failed"):
            saying.ending, saying.played = event.status, event.text
        return saying

"""A replay as labelled stretches of time, in tiers: what ELAN and the HTML page both draw."""

from dataclasses import dataclass

from avatar.research.wording import describe, printable, who_spoke
from bus.events import (
    Decision,
    Event,
    Gesture,
    Lips,
    Media,
    Noise,
    Playback,
    Presence,
    Release,
    Transcript,
    VoiceActivity,
)

_LIPS_GAP_MS = 500  # Reports further apart than this had a time between them that nobody saw.


@dataclass
class Annotation:
    """Times count from the start of the file."""

    tier: str  # The agent, then what it is about.
    start_ms: int
    end_ms: int
    text: str
    event: str  # The id of the event that it stands for.


class Annotator:
    def __init__(self, start_ms: int) -> None:
        self.end_ms = 0
        self._start_ms = start_ms
        self._annotations: list[Annotation] = []
        self._lasting: dict[str, Annotation] = {}  # Those whose end is still to come.
        self._moving: dict[int, Annotation] = {}  # By face: lips that moved in the last report.

    def follow(self, event: Event) -> None:
        self.end_ms = max(self.end_ms, event.published_ms - self._start_ms)
        match event:
            case Media() | Transcript(final=False) | Noise():
                pass
            case Transcript():
                self._add("voice: words", event, event.text)
            case VoiceActivity(speaking=True):
                self._begin("voice: activity", event, "voice")
            case VoiceActivity():
                self._end("voice: activity", event.end_ms)
            case Presence():
                self._begin("vision: presence", event, describe(event))
            case Lips():
                self._follow_lips(event)
            case Gesture():
                gesture = self._add("vision: gestures", event, describe(event))
                if event.held:
                    self._lasting[event.gesture] = gesture
            case Release():
                self._end(event.gesture, event.end_ms)
            case Playback():
                self._follow_speech(event)
            case Decision(action="state"):
                self._begin("arbitrator: state", event, event.value)
            case Decision():
                self._add(f"arbitrator: {event.channel}", event, describe(event))
                if speaker := who_spoke(event):
                    self._add("arbitrator: who spoke", event, speaker)
            case _ if words := describe(event):
                # A proposal has the times of its speech, but belongs where it was made.
                at_ms = max(0, event.published_ms - self._start_ms)
                tier = printable(f"{event.source}: events")
                self._annotations.append(Annotation(tier, at_ms, at_ms, words, event.id))

    def tiers(self) -> dict[str, list[Annotation]]:
        """In the order that an event travels, each in the order of time."""
        for name in list(self._lasting):
            self._end(name, self._start_ms + self.end_ms)
        tiers: dict[str, list[Annotation]] = {}
        for each in sorted(self._annotations, key=lambda a: (_rank(a.tier), a.tier, a.start_ms)):
            tiers.setdefault(each.tier, []).append(each)
        return tiers

    def _follow_lips(self, event: Lips) -> None:
        before, self._moving = self._moving, {}
        for face in event.faces:
            if face.lips != "moving":
                continue
            span = before.get(face.id)
            if span and event.start_ms - self._start_ms - span.end_ms <= _LIPS_GAP_MS:
                span.end_ms = max(span.end_ms, event.end_ms - self._start_ms)
            else:
                span = self._add(f"vision: face {face.id} lips", event, "moving")
            self._moving[face.id] = span

    def _follow_speech(self, event: Playback) -> None:
        tier = "speaker: speech"
        if event.status == "started":
            self._begin(tier, event, "")
        elif event.status not in ("paused", "resumed") and tier in self._lasting:
            ending = "" if event.status == "finished" else f" ({event.status})"
            self._lasting[tier].text = printable(event.text + ending)
            self._end(tier, event.end_ms)

    def _add(self, tier: str, event: Event, text: str) -> Annotation:
        start_ms, end_ms = (max(0, ms - self._start_ms) for ms in (event.start_ms, event.end_ms))
        self._annotations.append(Annotation(tier, start_ms, end_ms, printable(text), event.id))
        return self._annotations[-1]

    def _begin(self, tier: str, event: Event, text: str) -> None:
        self._end(tier, event.start_ms)
        self._lasting[tier] = self._add(tier, event, text)

    def _end(self, name: str, at_ms: int) -> None:
        if lasting := self._lasting.pop(name, None):
            lasting.end_ms = max(lasting.start_ms, at_ms - self._start_ms)


def _rank(tier: str) -> int:
    """Third-party agents are senses, so they come first."""
    order = ("vision", "voice", "gateway", "nlp", "arbitrator", "speaker")
    agent = tier.partition(":")[0]
    return order.index(agent) if agent in order else -1

"""A replay as labelled stretches of time, in tiers: what the exports and the HTML page draw."""

from dataclasses import dataclass, replace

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
_INSTANT_MS = 40  # About one frame.


@dataclass
class Annotation:
    """Times count from the start of the file."""

    tier: str  # The agent, then what it is about.
    start_ms: int
    end_ms: int
    text: str
    event: str  # The id of the event that it stands for.
    speaker: str = ""  # Of a voice, if it is known.


class Annotator:
    def __init__(self, start_ms: int) -> None:
        self.end_ms = 0
        self._start_ms = start_ms
        self._annotations: list[Annotation] = []
        self._lasting: dict[str, Annotation] = {}  # Those whose end is still to come.
        self._moving: dict[int, Annotation] = {}  # By face: lips that moved in the last report.
        self._speech: Annotation | None = None  # The latest part of the utterance under way,
        self._said = 0  # and how many of its words came before the last pause.

    def follow(self, event: Event) -> None:
        self.end_ms = max(self.end_ms, event.published_ms - self._start_ms)
        match event:
            case Media() | Transcript(final=False) | Noise():
                pass
            case Transcript():
                self._follow_words(event)
            case VoiceActivity():
                self._follow_voice(event)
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

    def _follow_voice(self, event: VoiceActivity) -> None:
        for tier in _voice_tiers("activity", event.speaker):
            name = f"{tier}/{event.speaker}"  # Two may speak at once.
            self._end(name, event.start_ms if event.speaking else event.end_ms)
            if event.speaking:
                self._lasting[name] = self._add(tier, event, "voice", event.speaker)

    def _follow_words(self, event: Transcript) -> None:
        for tier in _voice_tiers("words", event.speaker):
            self._add(tier, event, event.text, event.speaker)
        tier = _voice_tiers("word times", event.speaker)[-1]
        for word in event.words:
            timed = Event(id=event.id, start_ms=word.start_ms, end_ms=word.end_ms)
            self._add(tier, timed, word.word, event.speaker)

    def _follow_speech(self, event: Playback) -> None:
        """An utterance has a span for each part between its pauses, with the words of that part."""
        tier = "speaker: speech"
        if event.status == "started":
            self._begin(tier, event, "")
            self._speech, self._said = self._lasting[tier], 0
        elif self._speech is None:  # It has made no sound.
            return
        elif event.status == "resumed":
            if tier not in self._lasting:
                self._begin(tier, event, "")
                self._speech = self._lasting[tier]
        else:
            if tier in self._lasting:
                words = printable(event.text).split()
                self._speech.text = " ".join(words[self._said :])
                self._said = len(words)
                self._end(tier, event.end_ms)
            if event.status in ("stopped", "failed"):
                self._speech.text = f"{self._speech.text} ({event.status})".lstrip()
            if event.status != "paused":
                self._speech = None

    def _add(self, tier: str, event: Event, text: str, speaker: str = "") -> Annotation:
        start_ms, end_ms = (max(0, ms - self._start_ms) for ms in (event.start_ms, event.end_ms))
        added = Annotation(tier, start_ms, end_ms, printable(text), event.id, printable(speaker))
        self._annotations.append(added)
        return added

    def _begin(self, tier: str, event: Event, text: str) -> None:
        self._end(tier, event.start_ms)
        self._lasting[tier] = self._add(tier, event, text)

    def _end(self, name: str, at_ms: int) -> None:
        if lasting := self._lasting.pop(name, None):
            lasting.end_ms = max(lasting.start_ms, at_ms - self._start_ms)


def without_overlap(tiers: dict[str, list[Annotation]]) -> dict[str, list[Annotation]]:
    """As ELAN and Praat want them: each has a length, and what overlaps goes to a further tier."""
    parted: dict[str, list[Annotation]] = {}
    for name, annotations in tiers.items():
        rows: list[list[Annotation]] = []
        for each in annotations:
            if each.end_ms <= each.start_ms:
                each = replace(each, end_ms=each.start_ms + _INSTANT_MS)
            row = next((row for row in rows if row[-1].end_ms <= each.start_ms), None)
            if row is None:
                rows.append([each])
            else:
                row.append(each)
        parted |= {name if n == 1 else f"{name} {n}": row for n, row in enumerate(rows, 1)}
    return parted


def _voice_tiers(what: str, speaker: str) -> list[str]:
    """That of all voices, and the speaker's own."""
    return [f"voice: {what}", *([printable(f"voice: {speaker} {what}")] if speaker else [])]


def _rank(tier: str) -> int:
    """Third-party agents are senses, so they come first."""
    order = ("vision", "voice", "gateway", "nlp", "arbitrator", "speaker")
    agent = tier.partition(":")[0]
    return order.index(agent) if agent in order else -1

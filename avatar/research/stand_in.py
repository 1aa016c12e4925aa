"""Reports on the speech of an avatar that follows other rules than the recorded one.

The recorded reports are about the recorded avatar's utterances. They hold for the other's for as
long as both steer an utterance alike. All else is simulated, with the recording's own timing.
"""

import statistics
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from msgspec.structs import replace

from avatar.research.utterances import Sayings
from bus.events import Answer, Decision, Event, Marks, Playback, Progress, Reply, SpeechDone

UNKNOWN_ANSWER = "(an answer that the recording does not hold)"
_MS_PER_CHAR = 60  # As for a caption. It counts only if the recording has no finished speech.
_REMEMBERED_DECISIONS = 1024  # An event names recent decisions as its causes.
_BEGINNINGS = ("say", "think", "sense")

_Status = Literal["started", "paused", "resumed", "finished", "stopped"]
_Occasion = tuple[tuple[str, ...], str]
_Deed = tuple[str, Reply | None, bool, str]


class Precedents:
    """How long the recorded avatar's speech took, and what was worked out for it."""

    def __init__(self, events: Iterable[Event]) -> None:
        self._answers: dict[_Occasion, list[tuple[int, Answer]]] = {}
        self._delays_ms: dict[_Occasion, int] = {}
        self._lengths_ms: dict[str, int] = {}
        sayings = Sayings()
        latest: dict[tuple[str, int], Decision] = {}
        for event in events:
            saying = sayings.follow(event)
            match event:
                case Decision(action="say" | "think"):
                    latest[event.action, event.utterance] = event
                    if event.action == "think":
                        self._answers[_occasion(event)] = []
                case Answer() if think := latest.get(("think", event.utterance)):
                    took_ms = event.published_ms - think.published_ms
                    self._answers[_occasion(think)].append((took_ms, event))
                case Playback(status="started") if say := latest.get(("say", event.utterance)):
                    self._delays_ms[_occasion(say)] = event.published_ms - say.published_ms
                case Playback(status="finished") if saying and saying.words:
                    self._lengths_ms[saying.words] = event.played_ms
        chars = sum(map(len, self._lengths_ms))
        self._ms_per_char = sum(self._lengths_ms.values()) / chars if chars else _MS_PER_CHAR
        self._usual_delay_ms = _median(self._delays_ms.values())
        self._usual_thought_ms = _median(parts[0][0] for parts in self._answers.values() if parts)

    def delay_ms(self, say: Decision) -> int:
        return self._delays_ms.get(_occasion(say), self._usual_delay_ms)

    def length_ms(self, words: str) -> int:
        return self._lengths_ms.get(words, round(len(words) * self._ms_per_char))

    def answers(self, think: Decision) -> list[tuple[int, Answer]]:
        """Each part, and how long after `think` it comes. A gap is no failure, so it is filled."""
        parts = self._answers.get(_occasion(think), [])
        if parts and parts[-1][1].last:
            return parts
        filler = Answer(utterance=0, reply=Reply(text=UNKNOWN_ANSWER))
        return [*parts, (parts[-1][0] if parts else self._usual_thought_ms, filler)]


@dataclass
class _Speech:
    number: int
    is_simulated: bool = True
    answers: deque[tuple[int, Answer]] = field(default_factory=deque)
    words: str = ""
    more: bool = False
    starts_ms: int | None = None  # None until it is said.
    wanted: Literal["playing", "paused", "stopped"] = "playing"
    reported: str = ""
    reported_ms: int = 0
    played_ms: int = 0  # By the last report.

    @property
    def is_audible(self) -> bool:
        return self.reported in ("started", "resumed")


class StandIn:
    """Stands in for the speaker, the gateway and nlp's thinking, for one life of an arbitrator."""

    def __init__(self, precedents: Precedents) -> None:
        self._precedents = precedents
        self._now_ms = 0
        self._under_way: dict[int, _Speech] = {}
        self._numbers: dict[int, int | None] = {}  # By the recorded number. None has no twin.
        self._ids: dict[str, str | None] = {}  # Likewise, of decisions.

    def steer(self, recorded: Sequence[Decision], decided: Sequence[Decision], now_ms: int) -> None:
        """Takes what each of the two avatars decided at one moment."""
        self._now_ms = now_ms
        known = set(self._under_way)
        for decision in decided:
            self._carry_out(decision)
        if any(decision.utterance for decision in (*recorded, *decided)):
            self._pair(_by_utterance(recorded), _by_utterance(decided), known)
        ids = {_deed(decision): decision.id for decision in decided}
        self._ids |= {one.id: ids.get(_deed(one)) for one in recorded}
        while len(self._ids) > _REMEMBERED_DECISIONS:
            del self._ids[next(iter(self._ids))]

    def translate(self, event: Event) -> Event | None:
        """A recorded event as the other avatar would have had it, or None if it would not."""
        if any(cause in self._ids for cause in event.causes):
            causes = (self._ids.get(cause, cause) for cause in event.causes)
            event = replace(event, causes=tuple(filter(None, causes)))
        if not isinstance(event, Answer | Progress | Marks | SpeechDone | Playback):
            return event
        number = self._numbers.get(event.utterance, event.utterance)
        if number is None:
            return None
        event = replace(event, utterance=number)
        self._note(event, event.published_ms)
        return event

    @property
    def due_ms(self) -> int | None:
        """When the next simulated report comes."""
        return min((at_ms for at_ms, _ in self._coming()), default=None)

    def take_report(self) -> Event:
        self._now_ms, report = min(self._coming(), key=lambda each: each[0])
        self._note(report, self._now_ms)
        return report

    def _pair(
        self, theirs: dict[int, list[_Deed]], ours: dict[int, list[_Deed]], known: set[int]
    ) -> None:
        fresh = [number for number in ours if number in self._under_way and number not in known]
        for number, deeds in theirs.items():
            if number not in self._numbers and any(deed[0] in _BEGINNINGS for deed in deeds):
                twin = self._numbers[number] = next((n for n in fresh if ours[n] == deeds), None)
                if twin is not None:
                    fresh.remove(twin)
                    self._under_way[twin].is_simulated = False
        for number, twin in self._numbers.items():
            if twin in self._under_way and theirs.get(number) != ours.get(twin):
                self._numbers[number] = None
                self._under_way[twin].is_simulated = True
        for speech in list(self._under_way.values()):
            if speech.wanted == "stopped" and speech.starts_ms is None:  # Nothing was played.
                del self._under_way[speech.number]

    def _carry_out(self, decision: Decision) -> None:
        number = decision.utterance
        if decision.action in _BEGINNINGS:
            self._under_way.setdefault(number, _Speech(number))
        if (speech := self._under_way.get(number)) is None:
            return
        match decision.action:
            case "think":
                blank = {"utterance": number, "causes": (decision.id,), "start_ms": 0, "end_ms": 0}
                speech.answers = deque(
                    (self._now_ms + took_ms, replace(answer, **blank))
                    for took_ms, answer in self._precedents.answers(decision)
                )
            case "say" | "say_more" if decision.reply:
                speech.words = f"{speech.words} {decision.reply.text}".strip()
                speech.more = decision.more
                if speech.starts_ms is None:
                    speech.starts_ms = self._now_ms + self._precedents.delay_ms(decision)
            case "pause":
                speech.wanted = "paused"
            case "resume":
                speech.wanted = "playing"
            case "stop":
                speech.wanted = "stopped"
                speech.answers.clear()

    def _note(self, report: Event, at_ms: int) -> None:
        speech = self._under_way.get(getattr(report, "utterance", 0))
        if speech and isinstance(report, Answer) and speech.answers:
            speech.answers.popleft()
        elif speech and isinstance(report, Playback):
            speech.reported, speech.reported_ms = report.status, at_ms
            speech.played_ms = report.played_ms
            if report.status in ("finished", "stopped", "failed"):
                del self._under_way[speech.number]

    def _coming(self) -> list[tuple[int, Event]]:
        coming: list[tuple[int, Event]] = []
        for speech in self._under_way.values():
            if not speech.is_simulated:
                continue
            if speech.answers:
                at_ms, answer = speech.answers[0]
                coming.append((max(at_ms, self._now_ms), answer))
            if change := self._next_change(speech):
                at_ms = max(change[0], self._now_ms, speech.reported_ms)
                coming.append((at_ms, self._playback(speech, change[1], at_ms)))
        return coming

    def _next_change(self, speech: _Speech) -> tuple[int, _Status] | None:
        if speech.starts_ms is None:
            return None
        if speech.wanted == "stopped":
            return self._now_ms, "stopped"
        if speech.wanted == "paused":
            return (self._now_ms, "paused") if speech.is_audible else None
        if not speech.is_audible:
            return speech.starts_ms, "resumed" if speech.reported else "started"
        left_ms = self._precedents.length_ms(speech.words) - speech.played_ms
        return None if speech.more else (speech.reported_ms + left_ms, "finished")

    def _playback(self, speech: _Speech, status: _Status, at_ms: int) -> Playback:
        length_ms = self._precedents.length_ms(speech.words)
        played_ms = speech.played_ms + (at_ms - speech.reported_ms) * speech.is_audible
        played_ms, words = min(played_ms, length_ms), speech.words.split()
        text = " ".join(words[: len(words) * played_ms // max(1, length_ms)])
        return Playback(utterance=speech.number, status=status, played_ms=played_ms, text=text)


def _median(values: Iterable[int]) -> int:
    return statistics.median_low(list(values) or [0])


def _occasion(decision: Decision) -> _Occasion:
    reply = decision.reply or Reply()
    return decision.causes[:1], reply.deferred or reply.text


def _deed(decision: Decision) -> _Deed:
    """What it does, whichever rule decided and whatever the utterance's number."""
    return decision.action, decision.reply, decision.more, decision.value


def _by_utterance(decisions: Iterable[Decision]) -> dict[int, list[_Deed]]:
    deeds: dict[int, list[_Deed]] = {}
    for decision in decisions:
        if decision.utterance:
            deeds.setdefault(decision.utterance, []).append(_deed(decision))
    return deeds

"""A scripted conversation with the arbitrator, which stands in for the gateway and the agents."""

import heapq
import itertools
from functools import cache

from msgspec.structs import replace

from arbitrator.arbitrator import Arbitrator
from arbitrator.settings import TurnSettings
from avatar.kiosk.matrix import read_matrix
from bus.events import (
    Card,
    Gesture,
    Noise,
    Option,
    Playback,
    Presence,
    Proposal,
    Reply,
    Status,
    Transcript,
    TypedText,
    VoiceActivity,
)
from languages.packs import pack

PHRASES = {name: f"<{name}>" for name in pack("en").phrases}
HOURS = Reply(text="We close at six.", answers=("hours",))
CAFE = Reply(text="The cafe closes at five.", answers=("cafe",))
SKILL = Reply(deferred="tickets", answers=("tickets",))
OFFER = Reply(
    text="Would you like a map?",
    question="yes_no",
    options=(
        Option(id="yes", label="Yes", reply=Reply(text="Here it is.")),
        Option(id="no", label="No", reply=Reply(text="Very well.")),
    ),
)
UTTERANCE_MS = 3000
default_matrix = cache(read_matrix)


def gallery(*names, question=None):
    return Reply(
        text="Here are some works.",
        question=question,
        cards=tuple(Card(id=name) for name in names),
        options=tuple(
            Option(id=name, label=name, number=number, reply=Reply(text=f"About the {name}."))
            for number, name in enumerate(names, 1)
        ),
    )


class Scene:
    """Methods schedule events from the present on. Time passes only in `wait`."""

    def __init__(self, matrix=None, status=None, plays=True, **settings):
        self.arbitrator = Arbitrator(matrix or default_matrix(), TurnSettings(**settings), PHRASES)
        self.now_ms = 1000
        self.decisions = []
        self.inputs = []
        self._plays = plays
        self._agenda = []
        self._numbers = itertools.count(1)
        self._ends_at_ms = {}
        self._left_ms = {}
        self.send(status or Status())
        self.wait(0)

    def send(self, event, after_ms=0):
        number, at_ms = next(self._numbers), self.now_ms + after_ms
        if not event.end_ms:
            event = replace(event, start_ms=at_ms, end_ms=at_ms)
        event = replace(event, id=event.id or f"{event.type.split('.')[0]}/1/{number}")
        heapq.heappush(self._agenda, (at_ms, number, event))
        return event

    def wait(self, for_ms):
        until_ms = self.now_ms + for_ms
        while True:
            wake_ms = self.arbitrator.wake_at_ms
            next_ms = self._agenda[0][0] if self._agenda else until_ms + 1
            if wake_ms is not None and wake_ms < next_ms and wake_ms <= until_ms:
                assert wake_ms > self.now_ms or self.inputs[-1][0], "the timer spins"
                self._step(None, wake_ms)
            elif next_ms <= until_ms:
                self._step(heapq.heappop(self._agenda)[2], next_ms)
            else:
                self.now_ms = until_ms
                return self

    def _step(self, event, at_ms):
        self.now_ms = max(self.now_ms, at_ms)
        finishes = isinstance(event, Playback) and event.status == "finished"
        if finishes and self._plays and self._ends_at_ms.get(event.utterance) != event.end_ms:
            return
        self.inputs.append((event, self.now_ms))
        for decision in self.arbitrator.step(event, self.now_ms):
            self.decisions.append(decision)
            if self._plays:
                self._play(decision)

    def _play(self, decision):
        number = decision.utterance
        status = {"say": "started", "pause": "paused", "resume": "resumed", "stop": "stopped"}
        if decision.action in status:
            self.send(Playback(utterance=number, status=status[decision.action]), 10)
        if decision.action in ("pause", "stop") and number in self._ends_at_ms:
            self._left_ms[number] = max(20, self._ends_at_ms.pop(number) - self.now_ms)
        if decision.action in ("say", "say_more") and not decision.more:
            self._finish(number, UTTERANCE_MS)
        if decision.action == "resume" and number in self._left_ms:
            self._finish(number, self._left_ms.pop(number))

    def _finish(self, number, after_ms):
        self._ends_at_ms[number] = self.now_ms + after_ms
        self.send(Playback(utterance=number, status="finished"), after_ms)

    # What the visitor does

    def sound(self, for_ms=300, decode_ms=250):
        """A cough. Returns when it ends."""
        times = self._voice(for_ms)
        self.send(Noise(stretch=1, **times), for_ms + 100 + decode_ms)
        return self.wait(for_ms)

    def speak(self, reply=HOURS, for_ms=1000, decode_ms=250, text="some words", **proposal):
        """Returns when the voice ends, which is before its words are known."""
        times = self._voice(for_ms)
        heard = {"text": text, "confidence": proposal.pop("confidence", 0.9), **times}
        self.send(Transcript(stretch=1, final=False, **heard), for_ms + 100 + decode_ms)
        if reply is not None:
            self.send(Proposal(reply=reply, **heard, **proposal), for_ms + 110 + decode_ms)
        return self.wait(for_ms)

    def word(self, label, **options):
        return self.speak(Reply(text="<plain>"), for_ms=200, label=label, **options)

    def _voice(self, for_ms):
        start_ms, end_ms = self.now_ms, self.now_ms + for_ms
        onset = VoiceActivity(stretch=1, speaking=True, start_ms=start_ms, end_ms=start_ms + 64)
        self.send(onset, 64)
        self.send(replace(onset, speaking=False, end_ms=end_ms), for_ms + 100)
        return {"start_ms": start_ms, "end_ms": end_ms}

    def type(self, reply=HOURS, **proposal):
        text = self.send(TypedText(text="some words"))
        if reply is not None:
            self.send(
                Proposal(text=text.text, reply=reply, typed=True, **proposal).because(text), 5
            )
        return self.wait(20)

    def gesture(self, name, confidence=0.9, late_ms=0, **fields):
        times = {"start_ms": self.now_ms - 300, "end_ms": self.now_ms}
        self.send(Gesture(gesture=name, confidence=confidence, **times, **fields), late_ms)
        return self

    def presence(self, engaged):
        self.send(Presence(people=int(engaged), engaged=engaged))
        return self.wait(0)

    def arrive(self):
        """A visitor stands before a working camera, and the greeting is over."""
        self.send(Status(camera=True))
        return self.presence(True).wait(UTTERANCE_MS + 100).forget()

    def hear_out(self, reply):
        return self.type(reply).wait(UTTERANCE_MS + 100).forget()

    def forget(self):
        self.decisions.clear()
        return self

    # What the visitor notices

    def of(self, *actions):
        return [decision for decision in self.decisions if decision.action in actions]

    def said(self):
        return [decision.reply.text for decision in self.of("say", "say_more")]

    def values(self, action):
        return [decision.value for decision in self.of(action)]

    def speech_actions(self):
        return [d.action for d in self.decisions if d.channel == "speech" and d.action != "ignore"]

    def turns(self):
        return [decision for decision in self.decisions if decision.turn]

"""A kiosk on a virtual clock, whose processes can be killed and frozen at any moment.

The gateway's session, the arbitrator and nlp are the real ones. Voice and the speaker are
scripted, and the broker and the supervisor are modelled on the real ones' timing.
"""

import asyncio
import heapq
import itertools
from collections import deque
from types import SimpleNamespace

import numpy as np

from avatar.drivers.stamping import Stamper, hears, is_superseded
from avatar.drivers.virtual import _results
from avatar.gateway import session as session_module
from avatar.gateway.observer import Observer
from avatar.gateway.session import Session
from avatar.gateway.workers import Roster
from avatar.kiosk.settings import Settings
from bus.core import Agent, Job, Tick, Timer
from bus.events import (
    Assignment,
    Audio,
    Decision,
    Event,
    Heartbeat,
    Joined,
    Media,
    Speech,
    SpeechDone,
    Status,
    Transcript,
    VoiceActivity,
)

CHUNK_MS = 96
NOTICED_MS, RESTART_MS = 3500, 1500  # After a freeze, and then after the kill.
MS_PER_WORD = 300
LOUD, QUIET = (
    np.random.default_rng(0).normal(0, level, 16 * CHUNK_MS).astype("<i2").tobytes()
    for level in (3000, 8)
)


class Voice(Agent):
    """Hears the words that were spoken while it had sound, and a scrap of them only weakly."""

    listens = ("media/audio",)

    def __init__(self, words):
        self.words = words

    def open(self):
        heard, stretches = [], itertools.count(1)

        def handle(item, now_ms):
            if isinstance(item, Audio) and item.pcm == LOUD:
                heard.append(item)
                times = {"start_ms": item.start_ms, "end_ms": item.end_ms}
                return [VoiceActivity(stretch=0, speaking=True, **times)] * (len(heard) == 1)
            if not heard:
                return []
            times = {"start_ms": heard[0].start_ms, "end_ms": heard[-1].end_ms}
            heard.clear()
            words = [w for at, w in self.words if times["start_ms"] <= at < times["end_ms"]]
            pause = VoiceActivity(stretch=0, speaking=False, **times)
            said = {"text": " ".join(words), "confidence": 1.0 if len(words) > 2 else 0.3}
            return [pause, Transcript(stretch=next(stretches), **said, **times)]

        return SimpleNamespace(handle=handle)


class Speaker(Agent):
    listens = ("decision",)

    def open(self):
        def handle(item, now_ms):
            if not (isinstance(item, Decision) and item.action == "say"):
                return []
            sound = Speech(utterance=item.utterance, first_sample=0, rate=16000, pcm=bytes(48_000))
            return [sound, SpeechDone(utterance=item.utterance)]

        return SimpleNamespace(handle=handle)


class Worker:
    def __init__(self, site, name, agent):
        self.site, self.name, self.agent = site, name, agent
        self.id = f"{name}-{next(site.tickets)}"
        self.alive, self.core, self.stamper, self.pending = True, None, None, {}

    def receive(self, event):
        if not self.alive:
            return
        if isinstance(event, Assignment):
            self.seats, seat = event.seats, event.seats.get(self.name)
            if seat and seat.worker == self.id and seat.epoch != getattr(self.stamper, "epoch", 0):
                self.core, self.has_status, self.pending = self.agent.open(), False, {}
                self.stamper = Stamper(event.session, self.name, seat.epoch)
                self.site.post(Joined(epoch=seat.epoch, source=self.name))
        elif self.core and not is_superseded(event, self.seats):
            self.has_status |= isinstance(event, Status)
            if self.has_status and hears(self.name, self.agent.listens, event):
                self.feed(event)

    def feed(self, item):
        for output in self.core.handle(item, self.site.now_ms):
            if isinstance(output, Event):
                self.site.post(self.stamper.stamp(output, self.site.now_ms))
            elif isinstance(output, Timer):
                self.later(output.name, output.at_ms - self.site.now_ms, [Tick(output.name)])
            elif isinstance(output, Job):
                self.later(output.name, output.virtual_ms, _results(output))
            else:
                self.pending.pop(output.name, None)

    def later(self, name, after_ms, items):
        def run():
            if self.alive and self.pending.get(name) is run:
                for item in items:
                    self.feed(item)

        self.pending[name] = run
        self.site.after(after_ms, run)


class Site(Observer):
    def __init__(self, agents, monkeypatch):
        self.now_ms, self.tickets, self._agenda = 1, itertools.count(), []
        self.messages, self.events, self.words = [], [], deque(maxlen=100)
        self._agents = agents | {"voice": Voice(self.words), "speaker": Speaker()}
        self._broker_up, self._connected, self._outbox = True, True, []
        self._speaks_until_ms = 0
        self._roster, self._workers = Roster(), {}
        link = SimpleNamespace(send=lambda item: self.messages.append((self.now_ms, item)))
        self.session = Session(link, self, self._agents, self, {"en": "<unavailable>"}, Settings())
        loop = SimpleNamespace(call_later=lambda s, *call: self.after(round(s * 1000), *call))
        clockwork = SimpleNamespace(get_running_loop=lambda: loop, Event=asyncio.Event)
        monkeypatch.setattr(session_module, "asyncio", clockwork)
        self.session.now_ms = lambda: self.now_ms
        self.session._is_ready = True
        for name in self._agents:
            self.after(0, self._start, name)
        self.after(CHUNK_MS, self._microphone)
        self.wait(1000)

    def after(self, delay_ms, action, *arguments):
        entry = [self.now_ms + max(0, delay_ms), next(self.tickets), action, arguments]
        heapq.heappush(self._agenda, entry)
        return SimpleNamespace(cancel=lambda: entry.__setitem__(2, lambda *_: None))

    def wait(self, for_ms):
        until_ms = self.now_ms + for_ms
        while self._agenda and self._agenda[0][0] <= until_ms:
            self.now_ms, _, action, arguments = heapq.heappop(self._agenda)
            action(*arguments)
        self.now_ms = until_ms

    # What the visitor does

    def send(self, event):
        self.after(0, self.session.publish, event)
        self.wait(0)

    def speak(self, text):
        """Returns at once, with how long it takes."""
        words = text.split()
        start_ms = self.now_ms + CHUNK_MS
        self.words.extend((start_ms + n * MS_PER_WORD, word) for n, word in enumerate(words))
        self._speaks_until_ms = start_ms + len(words) * MS_PER_WORD
        return self._speaks_until_ms - self.now_ms

    def _microphone(self):
        pcm = LOUD if self.now_ms <= self._speaks_until_ms else QUIET
        self.session.publish(Audio(pcm=pcm, start_ms=self.now_ms - CHUNK_MS, end_ms=self.now_ms))
        self.after(CHUNK_MS, self._microphone)

    # The broker, as the session and the workers see it

    def saw(self, event):
        if not isinstance(event, Media):
            self.events.append(event)

    def publish(self, event, retain=False):
        if self._connected:
            self.post(event, from_gateway=True)
        elif not isinstance(event, Media):
            self._outbox.append(event)
        return self._connected

    def post(self, event, from_gateway=False):
        def deliver():
            if self._broker_up:
                for worker in self._workers.values():
                    worker.receive(event)
                if not from_gateway:
                    self.session.receive(event)

        self.after(2, deliver)

    # Faults

    def strike(self, name, *, freeze=False, restart_ms=RESTART_MS):
        noticed_ms = NOTICED_MS if freeze else 5
        if name == "broker":
            self._broker_up = False
            self.after(noticed_ms, self._lose_broker)
            self.after(noticed_ms + restart_ms, self._regain_broker)
        else:
            self._workers[name].alive = False
            self.after(noticed_ms, self._beat, self._workers[name])
            self.after(noticed_ms + restart_ms, self._start, name)

    def _start(self, name):
        self._workers[name] = Worker(self, name, self._agents[name])
        self._beat(self._workers[name])

    def _beat(self, worker):
        self._roster.hear(Heartbeat(worker=worker.id, agent=worker.name, alive=worker.alive))
        self.session.reseat(self._roster)

    def _lose_broker(self):
        self._connected = False
        self.session.lose_workers()

    def _regain_broker(self):
        self._broker_up = self._connected = True
        for event in self._outbox:
            self.publish(event)
        self._outbox.clear()
        self.session.reseat(self._roster, afresh=True)

    # What came of it

    def of(self, kind, since_ms=0):
        return [
            item for at_ms, item in self.messages if isinstance(item, kind) and at_ms >= since_ms
        ]

    def endings(self):
        return [event.ending for event in self.events if event.type == "gateway.outcome"]

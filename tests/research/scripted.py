"""Sessions with the real arbitrator and stage, scripted percepts and no model."""

import json

from mcap.reader import make_reader
from mcap.writer import Writer

from avatar.drivers.stamping import Stamper
from avatar.drivers.virtual import VirtualDriver
from avatar.factories import arbitrator
from avatar.gateway.presenter import PresenterAgent
from avatar.kiosk.folder import open_kiosk
from avatar.research.recorder import Recorder
from bus.events import (
    Gesture,
    Presence,
    Proposal,
    Reply,
    SessionEnd,
    Status,
    Transcript,
    VoiceActivity,
)
from models.store import Store

CLOSING = Reply(text="We close at six in the evening.", answers=("hours",), level="intent")


class Scene:
    """With no speaker, each reply is a caption that lasts as long as its speech would."""

    def __init__(self, on_event, session="one", kiosk=None):
        self._on_event = on_event
        self._stretch = 0
        self._last = None
        agents = {
            "gateway": PresenterAgent(),
            "arbitrator": arbitrator.load(kiosk or open_kiosk(), None),
        }
        self.driver = VirtualDriver(agents, self._note, session)
        self.wait(1).publish(Status(camera=True, down=("speaker",)))

    def _note(self, event):
        self._last = self._last or event
        self._on_event(event)

    def publish(self, event, source="gateway"):
        self._last = None
        self.driver.publish(event, source)
        return self._last

    def wait(self, ms):
        self.driver.run_until(self.driver.now_ms + ms)
        return self

    def arrives(self):
        self.publish(Presence(people=1, engaged=True), "vision")
        return self.wait(8000)

    def leaves(self):
        self.publish(Presence(people=0), "vision")
        return self.wait(15_000)

    def gestures(self, name):
        self.publish(Gesture(gesture=name, confidence=0.9), "vision")
        return self

    def asks(self, text="When do you close?", reply=CLOSING):
        self._stretch += 1
        times = {"start_ms": self.driver.now_ms, "end_ms": self.driver.now_ms + 1000}
        self.publish(VoiceActivity(stretch=self._stretch, speaking=True), "voice")
        self.wait(1060).publish(
            VoiceActivity(stretch=self._stretch, speaking=False, **times), "voice"
        )
        heard = self.wait(90).publish(
            Transcript(stretch=self._stretch, text=text, **times), "voice"
        )
        self.wait(10).publish(Proposal(text=text, reply=reply, **times).because(heard), "nlp")
        return self

    def ends(self):
        self.publish(SessionEnd())

    def visit(self):
        self.arrives().asks().wait(1000).gestures("open_palm").wait(3000)
        return self.asks().wait(6000).leaves()


def scripted(play):
    events = []
    play(Scene(events.append))
    return events


def record(folder, events, kiosk=None):
    """The files that the recorder makes of these events, in the order of their visits."""
    recorder = Recorder(folder, kiosk or open_kiosk(), Store(folder / "no models"))
    for event in events:
        recorder.saw(event)
    recorder.close()
    return sorted(folder.glob("*.mcap"), key=lambda path: int(path.stem.rpartition("_")[2]))


def stamped(event, at_ms, session="one"):
    return Stamper(session, "gateway").stamp(event, at_ms)


def rewrite(source, target, change=lambda fields: fields):
    """Copies a recording with the `mcap` library alone. `change` may return None, to delete."""
    with source.open("rb") as old, target.open("wb") as new:
        writer, channels = Writer(new), {}
        writer.start()
        for schema, channel, message in make_reader(old).iter_messages():
            if channel.id not in channels:
                schema_id = writer.register_schema(schema.name, schema.encoding, schema.data)
                channels[channel.id] = writer.register_channel(channel.topic, "json", schema_id)
            if fields := change(json.loads(message.data)):
                data = json.dumps(fields, indent=1).encode()
                writer.add_message(channels[channel.id], message.log_time, data, 0)
        writer.finish()
    return target

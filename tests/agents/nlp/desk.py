"""nlp, the arbitrator and the stage on the virtual clock. Captions stand in for the speaker."""

from datetime import datetime

from avatar.drivers.virtual import VirtualDriver
from avatar.factories import recipe
from avatar.gateway.presenter import PresenterAgent
from avatar.kiosk.folder import open_kiosk
from bus.events import Decision, Status, TypedText
from models.runtime import Runtime

A_TUESDAY_NOON = datetime(2027, 3, 2, 12)


def load_agents(folder=None, cache=None):
    kiosk = open_kiosk(folder)
    runtime = Runtime(device="cpu", **({"cache": cache} if cache else {}))
    for model in recipe("nlp").models(kiosk):
        runtime.store.fetch(model)
    agents = {name: recipe(name).load(kiosk, runtime) for name in ("nlp", "arbitrator")}
    agents["nlp"].clock = lambda: A_TUESDAY_NOON
    return agents


class Desk:
    def __init__(self, agents, session="replay"):
        self.agents = agents
        self.events = []
        self.nlp = agents.get("nlp")
        self.driver = VirtualDriver(
            {"gateway": PresenterAgent(), **agents}, self.events.append, session
        )
        self.driver.publish(Status(down=("speaker",)))

    def wait(self, for_ms):
        self.driver.run_until(self.driver.now_ms + for_ms)

    def ask(self, text, then_ms=20_000):
        """The first part of the reply."""
        earlier = len(self.said())
        self.driver.publish(TypedText(text=text))
        self.wait(then_ms)
        return self.said()[earlier]

    def of(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    def said(self):
        return [d.reply for d in self.of(Decision) if d.action in ("say", "say_more")]

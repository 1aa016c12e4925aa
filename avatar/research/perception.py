"""Replay of perception: media goes through the real agents, on the virtual clock."""

from collections import deque
from collections.abc import Iterator, Mapping

import msgspec
from msgspec.structs import replace

from avatar.drivers.arbitration import ArbitratorAgent
from avatar.drivers.stamping import ARBITRATOR, GATEWAY
from avatar.drivers.virtual import VirtualDriver
from avatar.factories import agent_names, recipe
from avatar.factories.fetching import fetch_models
from avatar.gateway.presenter import PresenterAgent
from avatar.kiosk.folder import Kiosk
from avatar.research.clip import CHUNK_MS, Clip
from avatar.research.decisions import Policy
from avatar.research.format import PLAYED_TOPIC, Header
from avatar.research.provenance import describe_kiosk, model_hashes
from avatar.research.recording import Recording
from avatar.research.utterances import Utterances
from bus.core import Agent, Core
from bus.events import SAMPLE_RATE, Audio, Event, Media, SessionEnd, Status
from models.runtime import Runtime

_QUIET_MS = 3000  # Longer than the arbitrator waits for the rest of an unfinished question.
_LONGEST_TAIL_MS = 180_000  # For a kiosk that never falls quiet.


Source = Clip | Recording


class Troupe:
    """A kiosk's agents. Each is loaded when a file first needs it, and serves the later ones."""

    def __init__(self, kiosk: Kiosk, policy: Policy, *, act: bool = False) -> None:
        self._act = act
        self._kiosk = kiosk
        self._matrix = policy.matrix
        self._runtime = Runtime()
        self._loaded: dict[str, Agent] = {
            ARBITRATOR: ArbitratorAgent(policy.matrix, policy.settings, policy.phrases)
        }

    def perceive(self, source: Source, session: str) -> Iterator[Event]:
        return perceive(source, self.agents_for(source), session)

    def describe(self, source: Source) -> Header:
        self.agents_for(source)  # Its models must be there to be hashed.
        return replace(
            describe_kiosk(self._kiosk),
            matrix=msgspec.to_builtins(self._matrix),
            models=model_hashes(self._kiosk, self._runtime.store),
        )

    def agents_for(self, source: Source) -> dict[str, Agent]:
        needed = {"voice": source.has_sound, "vision": source.has_picture}
        names = [name for name in agent_names(self._kiosk) if needed.get(name, True)]
        missing = {name: recipe(name) for name in names if name not in self._loaded}
        models = [model for each in missing.values() for model in each.models(self._kiosk)]
        fetch_models(models, self._runtime.store)
        for name, each in missing.items():
            self._loaded[name] = each.load(self._kiosk, self._runtime)
            if self._act:
                self._loaded[name].go_live()
        return {name: self._loaded[name] for name in names}


class _WithoutEcho(Agent):
    """The replayed avatar's voice never reached the microphone, so there is none to cancel."""

    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self.listens = tuple(type_ for type_ in agent.listens if type_ != PLAYED_TOPIC)

    def open(self) -> Core:
        return self._agent.open()


def perceive(
    source: Source, agents: Mapping[str, Agent], session: str = "replay"
) -> Iterator[Event]:
    """Every event of the session, media included. It goes on until the last reply is over."""
    published: deque[Event] = deque()
    if not source.has_echo:
        agents = {name: _WithoutEcho(agent) for name, agent in agents.items()}
    stage = PresenterAgent(echo_reference=not source.has_echo)
    driver = VirtualDriver({GATEWAY: stage, **agents}, published.append, session)
    utterances = Utterances()
    busy_ms = source.start_ms

    def flush() -> Iterator[Event]:
        nonlocal busy_ms
        while published:
            event = published.popleft()
            utterances.follow(event)
            if not isinstance(event, Media) and event.source not in (ARBITRATOR, "vision"):
                busy_ms = event.published_ms
            yield event

    driver.run_until(source.start_ms)
    driver.publish(Status(camera=source.has_picture))
    for event in source.inputs():
        driver.run_until(event.published_ms)
        if event.source not in agents:
            driver.publish(event, event.source or GATEWAY)
        yield from flush()
    end_ms = busy_ms = driver.now_ms
    for at_ms in range(end_ms, end_ms + _LONGEST_TAIL_MS, CHUNK_MS):
        if not utterances.under_way and at_ms - busy_ms >= _QUIET_MS:
            break
        driver.run_until(at_ms + CHUNK_MS)
        if source.has_sound:
            silence = bytes(2 * SAMPLE_RATE * CHUNK_MS // 1000)
            driver.publish(Audio(pcm=silence, start_ms=at_ms, end_ms=driver.now_ms))
        yield from flush()
    driver.publish(SessionEnd())
    yield from flush()

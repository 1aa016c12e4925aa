"""Perception alone: what can be heard and seen in a file, with no avatar to answer it.

No sense depends on another here, so each runs on a thread of its own. Their events are put in the
order of the file's clock, which makes the result the same however the threads took turns.
"""

import heapq
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING, Protocol

from msgspec.structs import replace

from avatar.drivers.stamping import GATEWAY, Stamper
from avatar.drivers.virtual import VirtualDriver
from avatar.errors import InputError
from avatar.factories import kiosk_models, recipe
from avatar.factories.fetching import fetch_models
from avatar.kiosk.folder import Kiosk
from avatar.research.by_face import by_face
from avatar.research.channels import separate
from avatar.research.clip import Clip
from avatar.research.format import Header
from avatar.research.provenance import describe_kiosk, model_hashes
from avatar.research.recording import Recording
from bus.core import Agent
from bus.events import (
    Event,
    Marks,
    Media,
    Noise,
    Playback,
    SessionEnd,
    Status,
    Transcript,
    Video,
    VoiceActivity,
)
from models.runtime import Runtime

if TYPE_CHECKING:
    from avatar.research.listening import Hearing

_BATCH_MS = 1000
_AHEAD_BATCHES = 15  # Lets one sense go on while another reads a long stretch of speech.
_LAST_LOOK_MS = 100  # For the last frame's job to end.


class Sense(Protocol):
    """Both give events in the order of `published_ms`, and none later than their last input."""

    def take(self, inputs: Sequence[Event]) -> list[Event]: ...

    def finish(self, at_ms: int) -> list[Event]: ...


class Observer:
    """Each model is loaded when a file first needs it, and serves the later ones."""

    def __init__(self, kiosk: Kiosk, *, expects_its_words: bool) -> None:
        self._kiosk = kiosk
        self._expects_its_words = expects_its_words
        self._runtime = Runtime()

    def describe(self, source: Clip | Recording) -> Header:
        models = model_hashes(self._kiosk, self._runtime.store, self._fetch(source))
        return replace(describe_kiosk(self._kiosk), models=models)

    def observe(self, source: Clip | Recording, session: str) -> Iterator[Event]:
        """Every event, media included."""
        self._fetch(source)
        senses: list[Callable[[], Sense]] = []
        if source.has_sound:
            senses.append(lambda: _Together(self._listeners(source)))
        if source.has_picture:
            senses.append(lambda: _Looker(self._vision, source.start_ms))
        events = _side_by_side(source, senses)
        return _stamped(by_face(events) if source.has_picture else events, session)

    def _fetch(self, source: Clip | Recording) -> list[str]:
        names = ["voice"] * source.has_sound + ["vision"] * source.has_picture
        if not names:
            raise InputError(
                f"{source.path} holds no sound or picture to observe. Replay it without --observe."
            )
        fetch_models(kiosk_models(self._kiosk, names), self._runtime.store)
        return names

    def _listeners(self, source: Clip | Recording) -> list[Sense]:
        from avatar.research.listening import Listener

        channels = separate(source) if isinstance(source, Clip) else []
        if not channels:
            return [Listener(self._hearing)]
        return [Listener(self._hearing, f"channel {n}", each) for n, each in enumerate(channels, 1)]

    @cached_property
    def _hearing(self) -> "Hearing":
        from avatar.research.listening import Hearing

        return Hearing(self._kiosk, self._runtime, expects_its_words=self._expects_its_words)

    @cached_property
    def _vision(self) -> Agent:
        return recipe("vision").load(self._kiosk, self._runtime)


class _Together:
    def __init__(self, senses: Sequence[Sense]) -> None:
        self._senses = senses

    def take(self, inputs: Sequence[Event]) -> list[Event]:
        return list(heapq.merge(*(each.take(inputs) for each in self._senses), key=_published_ms))

    def finish(self, at_ms: int) -> list[Event]:
        return [event for each in self._senses for event in each.finish(at_ms)]


class _Looker:
    def __init__(self, vision: Agent, start_ms: int) -> None:
        self._published: list[Event] = []
        self._driver = VirtualDriver({"vision": vision}, self._published.append)
        self._driver.run_until(start_ms)

    def take(self, inputs: Sequence[Event]) -> list[Event]:
        for event in inputs:
            self._driver.run_until(event.published_ms)
            if isinstance(event, Video):
                self._driver.publish(event)
        return self._seen()

    def finish(self, at_ms: int) -> list[Event]:
        self._driver.run_until(at_ms)
        return self._seen()

    def _seen(self) -> list[Event]:
        seen = [event for event in self._published if event.source == "vision"]
        self._published.clear()
        return seen


def _side_by_side(
    source: Clip | Recording, senses: Sequence[Callable[[], Sense]]
) -> Iterator[Event]:
    end_ms = source.start_ms
    yield Status(camera=source.has_picture, published_ms=end_ms)
    with ExitStack() as stack:
        lanes = []
        for make in senses:
            thread = ThreadPoolExecutor(1)
            stack.callback(thread.shutdown, cancel_futures=True)
            lanes.append((thread, thread.submit(make)))
        waiting: deque[tuple[list[Event], list[Future[list[Event]]]]] = deque()
        for _, group in groupby(_inputs(source), lambda event: event.published_ms // _BATCH_MS):
            batch = list(group)
            end_ms = batch[-1].published_ms
            waiting.append((batch, [thread.submit(_take, sense, batch) for thread, sense in lanes]))
            if len(waiting) > _AHEAD_BATCHES:
                yield from _merged(*waiting.popleft())
        end_ms += _LAST_LOOK_MS
        waiting.append(([], [thread.submit(_finish, sense, end_ms) for thread, sense in lanes]))
        while waiting:
            yield from _merged(*waiting.popleft())
    yield SessionEnd(published_ms=end_ms)


def _take(sense: Future[Sense], batch: Sequence[Event]) -> list[Event]:
    return sense.result().take(batch)


def _finish(sense: Future[Sense], at_ms: int) -> list[Event]:
    return sense.result().finish(at_ms)


def _merged(batch: list[Event], results: list[Future[list[Event]]]) -> Iterator[Event]:
    media = [event for event in batch if isinstance(event, Media)]
    return heapq.merge(media, *(each.result() for each in results), key=_published_ms)


def _inputs(source: Clip | Recording) -> Iterator[Event]:
    """What a recorded avatar said is there only to tell its echo from a visitor's words."""
    if isinstance(source, Clip):
        return source.inputs()
    spoken = (event for event in source.events() if isinstance(event, Marks | Playback))
    return heapq.merge(spoken, source.media(), key=_published_ms)


def _published_ms(event: Event) -> int:
    return event.published_ms


def _stamped(events: Iterable[Event], session: str) -> Iterator[Event]:
    stampers = {name: Stamper(session, name) for name in (GATEWAY, "voice", "vision")}
    for event in events:
        is_heard = isinstance(event, VoiceActivity | Transcript | Noise)
        source = "voice" if is_heard else "vision" if event.source == "vision" else GATEWAY
        yield stampers[source].stamp(event, event.published_ms)

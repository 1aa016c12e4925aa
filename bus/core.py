"""The shape of an agent's logic, which the live and the virtual driver both run.

A core does no I/O, reads no clock and runs no model. It takes one input and the time, and returns
what it wants done. Whatever takes time is a job, whose results come back as inputs.
"""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Final, Literal, Protocol

from bus.events import Event

Order = Literal["whole", "shared", "spare"]
GIVE_WAY: Final = "give way"  # An item after which a "whole" job goes behind those that wait.


@dataclass(frozen=True)
class Timer:
    """Asks for a `Tick`. It replaces any timer or job of the same name."""

    name: str
    at_ms: int


@dataclass(frozen=True)
class Job:
    """Work to do off the event loop. It replaces any timer or job of the same name.

    `work` returns a value, which comes back as `Done`. Or it is a generator function: each item
    comes back as a `Part`, then comes `Done`, and it can be cancelled between items. An async
    generator function (or a partial of one) runs on the event loop and is cancelled at once, so
    it suits network calls only.
    """

    name: str
    work: Callable[[], object] | Callable[[], Iterator[Any]] | Callable[[], AsyncIterator[Any]]
    lane: str | None = "model"
    """Jobs of one lane, from all sessions, take turns on one thread, and a worker whose lane hangs
    is restarted. With None the job gets a thread of its own, and hanging costs only that job."""
    virtual_ms: int = 0  # How long it, or each of its items, takes on the virtual clock.
    deadline_ms: int | None = None  # Of real time, after which it is given up as `Failed`.
    order: Order = "shared"
    """On a lane, "whole" jobs come first, each finished before the next, so that with many due
    at once most wait least. "shared" ones take turns by the item. "spare" ones get the rest."""


@dataclass(frozen=True)
class Cancel:
    """Nothing more will come of the timer or job of this name, if there is one."""

    name: str


@dataclass(frozen=True)
class Listen:
    """Starts or stops the delivery of a type that is not in `listens`, for this session.

    It is for media that a core needs only now and then, which otherwise costs it nothing.
    """

    type: str
    on: bool = True


@dataclass(frozen=True)
class Tick:
    name: str


@dataclass(frozen=True)
class Part:
    name: str
    value: Any


@dataclass(frozen=True)
class Done:
    name: str
    value: Any = None


@dataclass(frozen=True)
class Failed:
    name: str
    error: BaseException


Input = Event | Tick | Part | Done | Failed
Output = Event | Timer | Job | Cancel | Listen


class Core(Protocol):
    """One agent's logic and memory for one session."""

    def handle(self, item: Input, now_ms: int) -> Sequence[Output]: ...


class Agent(ABC):
    """Holds the models, loaded once, and opens a core for each session."""

    listens: tuple[str, ...] = ()
    """The event types that its cores get. "+" stands for every type but media."""

    model_threads = 1
    """How many jobs of the lane "model" a live worker may run side by side."""

    @abstractmethod
    def open(self) -> Core: ...

    def go_live(self) -> None:  # noqa: B027
        """From now on its visitors are real, so what it does may reach the world outside."""

    def chores(self) -> Iterator[None]:
        """Work ahead, in short steps, which a live worker does on a thread of low priority."""
        return iter(())

"""Opens a file for the kind of replay that suits it."""

import dataclasses
import heapq
from collections.abc import Callable, Iterator
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from avatar.errors import InputError
from avatar.kiosk.folder import open_kiosk
from avatar.kiosk.matrix import kiosk_matrix, read_matrix
from avatar.kiosk.phrases import all_phrases
from avatar.research.decisions import DecisionReplay, Difference, Policy, recorded_policy
from avatar.research.format import Header
from avatar.research.recording import Recording, is_recording
from bus.events import Event, Media

if TYPE_CHECKING:
    from avatar.research.clip import Clip
    from avatar.research.observation import Observer
    from avatar.research.perception import Troupe

AnyPath = str | PathLike[str]


@dataclasses.dataclass(frozen=True)
class Replay:
    """Each call of `events`, `differences` or `failure` runs it from the start."""

    source: "Recording | Clip"
    describe: Callable[[], Header]
    run: Callable[[bool], Iterator[Event | Difference]]  # Its argument asks for media too.
    decisions: DecisionReplay | None = None  # None in a replay of perception.

    @property
    def path(self) -> Path:
        return self.source.path

    @property
    def start_ms(self) -> int:
        """Where the file begins, on the clock of its events."""
        return self.source.start_ms

    @property
    def faults(self) -> list[str]:
        """What was wrong with the file, once it has been read."""
        return sorted(self.source.faults)

    def events(self, media: bool = False) -> Iterator[Event]:
        return (item for item in self.run(media) if isinstance(item, Event))

    def differences(self) -> Iterator[Difference]:
        return (item for item in self.run(False) if isinstance(item, Difference))

    def failure(self) -> str | None:
        """Why it does not verify, or None if it does."""
        if self.decisions is None:
            return "it holds no recorded decisions to compare"
        for _ in self.decisions:
            pass
        return self.decisions.failure


class Replayer:
    """Opens any number of files with one kiosk and matrix, and loads each model once.

    A recording brings its own rules, unless `kiosk` or `matrix` is given. With `perceive`, its
    sound and pictures go through the agents again, as those of a media file do. Skills that act
    are run only with `act`. With `observe` there is no avatar: any file's sound and pictures are
    perceived, and the recogniser expects a kiosk's words only if `kiosk` is given.
    """

    def __init__(
        self,
        kiosk: AnyPath | None = None,
        matrix: AnyPath | None = None,
        perceive: bool = False,
        *,
        act: bool = False,
        observe: bool = False,
    ) -> None:
        if observe and (matrix or act):
            raise InputError("With --observe nothing is decided. Leave out --matrix and --act.")
        self.kiosk = open_kiosk(Path(kiosk) if kiosk else None)
        self._kiosk_is_given = kiosk is not None
        self._matrix = read_matrix(Path(matrix), self.kiosk.settings.nlp.mode) if matrix else None
        self._perceive = perceive or observe
        self._observe = observe
        self._act = act

    def open(self, file: AnyPath, session: str = "replay") -> Replay:
        path = Path(file)
        if is_recording(path) and not self._perceive:
            return self._of_decisions(Recording(path))
        return self._of_perception(path, session)

    @cached_property
    def _kiosk_policy(self) -> Policy:
        matrix = self._matrix or kiosk_matrix(self.kiosk)
        return Policy(matrix, self.kiosk.settings.turns, all_phrases(self.kiosk))

    @cached_property
    def _troupe(self) -> "Troupe":
        from avatar.research.perception import Troupe

        return Troupe(self.kiosk, self._kiosk_policy, act=self._act)

    @cached_property
    def _observer(self) -> "Observer":
        from avatar.research.observation import Observer

        return Observer(self.kiosk, expects_its_words=self._kiosk_is_given)

    def _of_decisions(self, recording: Recording) -> Replay:
        policy = self._kiosk_policy if self._kiosk_is_given else recorded_policy(recording)
        policy = dataclasses.replace(policy, matrix=self._matrix or policy.matrix)
        decisions = DecisionReplay(recording, policy)

        def run(media: bool) -> Iterator[Event | Difference]:
            return heapq.merge(decisions, recording.media() if media else (), key=time_ms)

        return Replay(recording, lambda: _with_matrix(recording.header, policy), run, decisions)

    def _of_perception(self, path: Path, session: str) -> Replay:
        # These bring FFmpeg and OpenCV, which a replay of decisions does without.
        from avatar.research.clip import Clip

        source = Recording(path) if is_recording(path) else Clip(path)

        def run(media: bool) -> Iterator[Event]:
            if self._observe:
                events = self._observer.observe(source, session)
            else:
                events = self._troupe.perceive(source, session)
            return (event for event in events if media or not isinstance(event, Media))

        def describe() -> Header:
            header = (self._observer if self._observe else self._troupe).describe(source)
            if isinstance(source, Recording):
                header = msgspec.structs.replace(
                    header, participant=source.header.participant, condition=source.header.condition
                )
            return msgspec.structs.replace(header, session=session, start_ms=source.start_ms)

        return Replay(source, describe, run)


def time_ms(item: Event | Difference) -> int:
    return item.at_ms if isinstance(item, Difference) else item.published_ms


def _with_matrix(header: Header, policy: Policy) -> Header:
    return msgspec.structs.replace(header, matrix=msgspec.to_builtins(policy.matrix))

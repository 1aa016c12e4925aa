"""The one reply that is being worked out or spoken."""

from typing import Literal

import msgspec

from arbitrator.settings import TurnSettings
from bus.events import Cue, Evidence, Playback, Reply, Rival

Stage = Literal["sensing", "thinking", "streaming", "playing"]


class Utterance(msgspec.Struct, kw_only=True):
    number: int
    stage: Stage  # While "streaming", its first part has been said and more is to come.
    news_ms: int  # When it last moved on.
    rule: str = ""  # The rule that began it, which its later steps are also credited to.
    causes: tuple[str, ...] = ()
    hops: int = 0
    rivals: tuple[Rival, ...] = ()
    deferred: Reply | None = None
    evidence: tuple[Evidence, ...] = ()
    stream: int = 0  # Of the client's text that it says.
    acts: bool = False  # It changes the world, so it outlasts nlp and is then thought again.
    farewell: bool = False
    paused: bool = False  # As decided.
    audible: bool | None = None  # As reported, or None before its playback starts.

    @property
    def said(self) -> bool:
        return self.stage in ("streaming", "playing")

    @property
    def missing(self) -> list[str]:
        """The types of cue that it still waits for."""
        if self.stage != "sensing" or self.deferred is None:
            return []
        found = [evidence.type for evidence in self.evidence]
        return [kind for kind in dict.fromkeys(self.deferred.needs) if kind not in found]

    def move_to(self, stage: Stage, now_ms: int) -> None:
        self.stage, self.news_ms = stage, now_ms

    def take_evidence(self, cue: Cue) -> None:
        self.evidence += (Evidence(type=cue.type, confidence=cue.confidence, fields=cue.fields),)
        self.causes += (cue.id,) if cue.id else ()
        self.hops = max(self.hops, cue.hops)

    def follow(self, playback: Playback) -> bool:
        """Whether it is over."""
        self.audible = playback.status in ("started", "resumed")
        return playback.status in ("finished", "stopped", "failed")

    def due_ms(self, settings: TurnSettings, nlp_down: bool) -> int:
        if self.stage == "playing":
            return self.news_ms + settings.playback_deadline_ms
        if self.stage == "sensing":
            return self.news_ms + (settings.sense_deadline_ms if self.missing else 0)
        return self.news_ms + (0 if nlp_down and not self.acts else settings.answer_deadline_ms)

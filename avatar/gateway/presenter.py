"""Carries out decisions: tells the client what to show and play, and reports what was played."""

from collections.abc import Callable, Mapping, Sequence
from typing import Literal

from avatar.drivers.stamping import ARBITRATOR
from avatar.gateway import protocol
from avatar.gateway.playout import Playout, SpeechChunk
from bus.core import Agent, Input, Output, Timer
from bus.events import (
    Decision,
    Evidence,
    Marks,
    Missed,
    Playback,
    Progress,
    Reply,
    Speech,
    SpeechDone,
    Status,
    ToolCall,
    Turn,
)

Send = Callable[[protocol.Message | SpeechChunk], None]
_PlaybackStatus = Literal["started", "paused", "resumed", "finished", "stopped", "failed"]

_SPEAKER_DEADLINE_MS = 8_000  # With no audio for this long, the caption has to do.
_STREAM_DEADLINE_MS = 30_000  # Likewise while a language model may still be writing.


class Presenter:
    """A core like any other, but for `send`, which takes what goes to the client."""

    def __init__(
        self,
        send: Send,
        echo_reference: bool = True,
        language: str = "en",
        apologies: Mapping[str, str] | None = None,
    ) -> None:
        """`language` is the default. `apologies`, by language, are shown for a request that is
        lost while there is no arbitrator to say so."""
        self.last_utterance = 0
        self._default = self._language = language
        self._apologies = apologies or {}
        self._captioned = False  # Words of a turn that is still open are on the screen.
        self._send = send
        self._echo_reference = echo_reference
        self._playout: Playout | None = None
        self._down: tuple[str, ...] = ()
        self._outputs: list[Output] = []

    @property
    def can_finish(self) -> bool:
        """An utterance has begun, and needs no further decision to reach its end."""
        return self._playout is not None and self._playout.started and not self._playout.more

    def handle(self, item: Input | protocol.Played, now_ms: int) -> list[Output]:
        if self._playout:
            self._playout.advance(now_ms)
        match item:
            case Decision():
                self._carry_out(item, now_ms)
            case Status():
                self._adapt(item)
            case Missed():
                self._take_back_caption()
                if ARBITRATOR in self._down and (text := self._apologies.get(self._language)):
                    apology = Reply(text=text, language=self._language)
                    self._begin(self.last_utterance + 1, apology, False, now_ms)
                    assert self._playout
                    _close(self._playout, failed=False)
            case Progress():
                self._send(protocol.Progress(item.utterance, item.stage, item.detail))
            case ToolCall():
                self._send(protocol.ToolCall(item.call, item.name, item.arguments))
            case Marks() | Speech() | SpeechDone() | protocol.Played():
                if self._playout and self._playout.utterance == item.utterance:
                    _supply(self._playout, item, now_ms)
        if self._playout:
            self._play(self._playout, now_ms)
        outputs, self._outputs = self._outputs, []
        return outputs

    def _carry_out(self, decision: Decision, now_ms: int) -> None:
        self.last_utterance = max(self.last_utterance, decision.utterance)
        if (language := decision.language or self._default) != self._language:
            self._language = language
            self._send(protocol.Language(language))
        if decision.turn and decision.action != "ignore":
            self._captioned = False
            self._send(protocol.Transcript(decision.turn.text, final=True))
        elif decision.turn:
            self._take_back_caption()
        self._captioned |= decision.action == "caption"
        if message := _as_message(decision, language):
            self._send(message)
        elif decision.action == "say" and decision.reply:
            self._begin(decision.utterance, decision.reply, decision.more, now_ms)
        elif self._playout and self._playout.utterance == decision.utterance:
            self._steer(self._playout, decision, now_ms)

    def _begin(self, utterance: int, reply: Reply, more: bool, now_ms: int) -> None:
        self._stop()
        self.last_utterance = max(self.last_utterance, utterance)
        self._playout = Playout(utterance, reply, more, now_ms)

    def _take_back_caption(self) -> None:
        if self._captioned:
            self._captioned = False
            self._send(protocol.Transcript("", final=True))

    def _steer(self, playout: Playout, decision: Decision, now_ms: int) -> None:
        match decision.action:
            case "say_more":
                playout.more, playout.news_ms = decision.more, now_ms
                if decision.reply:
                    playout.add_text(decision.reply)
                    if playout.started and decision.reply.text:
                        self._send(protocol.SpeechText(playout.utterance, decision.reply.text))
            case "pause" if not playout.paused:
                playout.paused = True
                if playout.started:
                    self._send(protocol.SpeechPause(playout.utterance))
                    self._report(playout, "paused")
            case "resume":
                self._resume(playout)
            case "stop":
                self._stop()

    def _resume(self, playout: Playout) -> None:
        if playout.paused:
            playout.resume()
            if playout.started:
                self._send(protocol.SpeechResume(playout.utterance))
                self._report(playout, "resumed")

    def _adapt(self, status: Status) -> None:
        self._down = status.down
        if ARBITRATOR in status.down:  # Its successor starts with nothing on the screen.
            if self._playout and self.can_finish:
                self._resume(self._playout)
            else:
                self._stop()
            self._send(protocol.AvatarState("idle"))
            self._send(protocol.Show((), ()))

    def _play(self, playout: Playout, now_ms: int) -> None:
        deadline_ms = _STREAM_DEADLINE_MS if playout.more else _SPEAKER_DEADLINE_MS
        overdue = playout.is_starved and now_ms - playout.news_ms > deadline_ms
        if not playout.complete and ("speaker" in self._down or overdue):
            _close(playout, failed=True)
        if playout.paused:
            return
        if playout.has_audio or playout.complete:
            self._feed_client(playout, now_ms)
        if playout.is_over:
            self._report(playout, "failed" if playout.failed else "finished")
            self._playout = None
        else:
            self._outputs.append(Timer("pace", now_ms + playout.until_step_ms))

    def _feed_client(self, playout: Playout, now_ms: int) -> None:
        number = playout.utterance
        if not playout.started:
            playout.started = True
            start = (number, playout.text, playout.answers, playout.rate)
            language = playout.language or self._default
            self._send(protocol.SpeechStart(*start, asks=playout.asks, language=language))
            self._report(playout, "started")
        for marks in playout.unsent_marks:
            self._send(protocol.SpeechMarks(number, marks.visemes, marks.words))
        playout.unsent_marks.clear()
        for act in playout.due_acts():
            self._send(
                (protocol.Gesture if act.kind == "gesture" else protocol.Expression)(act.name)
            )
        if chunk := playout.due_audio():
            self._send(chunk)
        if self._echo_reference and (reference := playout.due_reference(now_ms)):
            self._outputs.append(reference)
        if playout.is_sent and not playout.end_sent:
            playout.end_sent = True
            self._send(protocol.SpeechEnd(number))

    def _stop(self) -> None:
        if self._playout:
            playout = self._playout
            if playout.started:
                self._send(
                    protocol.SpeechStop(playout.utterance, playout.played_text, playout.played_ms)
                )
            self._report(playout, "stopped")
            self._playout = None

    def _report(self, playout: Playout, status: _PlaybackStatus) -> None:
        self._outputs.append(
            Playback(
                utterance=playout.utterance,
                status=status,
                played_ms=playout.played_ms,
                text=playout.played_text if playout.started else "",
            )
        )


def _supply(
    playout: Playout, item: Marks | Speech | SpeechDone | protocol.Played, now_ms: int
) -> None:
    match item:
        case protocol.Played():
            playout.report(item.ms)
        case Marks() if not playout.complete:
            playout.add_marks(item)
        case Speech():
            playout.news_ms = now_ms
            playout.add_audio(item)
        case SpeechDone() if not playout.complete:
            _close(playout, item.failed)


def _close(playout: Playout, failed: bool) -> None:
    """No more audio will come. If none came at all, the caption does the talking."""
    playout.complete = True
    playout.caption_only = not playout.has_audio
    playout.failed = failed and playout.has_audio


def _as_message(decision: Decision, language: str) -> protocol.Message | None:
    match decision.action:
        case "state":
            return protocol.AvatarState(decision.value)  # type: ignore[arg-type]
        case "caption":
            return protocol.Transcript(decision.value, final=False)
        case "look":
            return protocol.Gaze(decision.x, decision.y)
        case "express":
            return protocol.Expression(decision.value)
        case "gesture":
            return protocol.Gesture(decision.value)
        case "show":
            choices = (protocol.Choice(c.id, c.label, c.number) for c in decision.choices)
            return protocol.Show(decision.cards, tuple(choices))
        case "relay" if decision.turn:
            return _as_turn(decision.turn, decision.evidence, language)
        case "begin_visit":
            return protocol.VisitBegin()
        case "end_visit":
            return protocol.VisitEnd()
    return None


def _as_turn(turn: Turn, evidence: Sequence[Evidence], language: str) -> protocol.Turn:
    words, presence, *gestures = evidence
    return protocol.Turn(
        turn.text,
        turn.typed,
        words.fields["label"],
        words.confidence,
        words.fields["continues"],
        tuple(each.fields["gesture"] for each in gestures),
        presence.fields["people"],
        presence.fields["engaged"],
        language,
    )


class PresenterAgent(Agent):
    """The stage for the virtual driver, where it runs under the gateway's name."""

    listens = ("+", "media/speech")

    def __init__(self, send: Send = lambda _: None, echo_reference: bool = True) -> None:
        self._send = send
        self._echo_reference = echo_reference

    def open(self) -> Presenter:
        return Presenter(self._send, self._echo_reference)

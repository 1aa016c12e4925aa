"""One session's arbitrator. Its decisions are a function of its inputs and their order."""

from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Any

import msgspec

from arbitrator.actions import Actions, Why
from arbitrator.evaluator import Contest, Evaluator, Match
from arbitrator.intake import MOST_HOPS, Intake
from arbitrator.matrix import CHANNELS, Matrix
from arbitrator.memory import Memory
from arbitrator.obstacles import obstacle
from arbitrator.settings import TurnSettings
from arbitrator.signals import Signal
from bus.events import (
    Channel,
    ClientCommand,
    Cue,
    Decision,
    Event,
    Gesture,
    OperatorCommand,
    Rival,
    Selection,
    Turn,
)

_SNAPSHOTS = msgspec.json.Decoder(dict[str, Any])
_UNLIKELY = 0.5
_RECENT_CUES = 32  # Nobody makes as many gestures within one turn.


class Arbitrator:
    def __init__(self, matrix: Matrix, settings: TurnSettings, phrases: Mapping[str, str]) -> None:
        self._evaluator = Evaluator(matrix)
        self._settings = settings
        self._phrases = phrases
        self._use(Memory())

    @property
    def in_visit(self) -> bool:
        return self._memory.visit.open

    @property
    def visit(self) -> int:
        """The number of this visit, or of the last one."""
        return self._memory.visit.number

    @property
    def wake_at_ms(self) -> int | None:
        """When `step` must be called with no event, unless an event comes first."""
        memory, settings, state = self._memory, self._settings, self._memory.state
        times = [
            memory.spoken.due_ms(settings, memory.nlp_down),
            memory.typed.due_ms(settings, memory.nlp_down),
            memory.utterance.due_ms(settings, memory.nlp_down) if memory.utterance else None,
            memory.screen.until_ms,
            memory.visit.departure_due_ms(state),
            memory.visit.inactivity_due_ms(state, settings),
            *(until_ms for cue in memory.recent for until_ms in cue.waits.values()),
        ]
        return min((time for time in times if time is not None), default=None)

    def snapshot(self) -> dict[str, Any]:
        return self.defer_snapshot()()

    def defer_snapshot(self) -> Callable[[], dict[str, Any]]:
        """Gives the snapshot of this moment when it is called, and costs little until then."""
        return partial(_SNAPSHOTS.decode, msgspec.json.encode(self._memory))

    def restore(self, snapshot: dict[str, Any]) -> None:
        self._use(msgspec.json.decode(msgspec.json.encode(snapshot), type=Memory))

    def step(self, event: Event | None, now_ms: int) -> list[Decision]:
        """Takes an event, or None for a timer tick."""
        memory = self._memory
        if event is not None:
            memory.now_ms = max(memory.now_ms, now_ms)
            if self._intake.refuses(event):
                return self._actions.take_decisions()
        now_ms = memory.now_ms = max(memory.now_ms, now_ms)
        memory.visit.pass_time(now_ms, memory.state, self._settings)
        if memory.utterance and memory.utterance.stage == "sensing":
            memory.visit.identity.add_sign(now_ms, now_ms, None)  # They are holding something up.
        cause = Signal.at(now_ms, "") if event is None else self._take(event)
        self._close_turns()
        self._reconsider()
        self._advance_utterance(cause)
        self._close_visit()
        self._actions.withdraw_hint()
        if self._actions.tell_state(cause):
            self._offer(Signal.at(now_ms, "avatar.state", cause, state=memory.told_state))
        return self._actions.take_decisions()

    def _use(self, memory: Memory) -> None:
        self._memory = memory
        self._actions = Actions(memory, self._settings, self._phrases)
        self._obstacle = partial(obstacle, memory=memory, phrases=self._phrases)
        self._intake = Intake(memory, self._settings, self._actions, self._heeds)

    def _heeds(self, turn: Signal) -> bool:
        memory = self._memory
        winner = self._evaluator.winner(
            memory.attribute(turn), "speech", memory.recent, memory.context(), self._obstacle
        )
        return winner is not None and winner.rule.action != "ignore"

    def _take(self, event: Event) -> Signal:
        for signal in self._intake.signals(event):
            self._offer(signal)
        owed = isinstance(event, Gesture | Selection | OperatorCommand | ClientCommand | Cue)
        if owed or self._evaluator.names(event.type):
            self._offer(self._intake.own_signal(event))
        return Signal.of(event, self._memory.now_ms, "cause")

    def _is_due(self, time_ms: int | None) -> bool:
        return time_ms is not None and time_ms <= self._memory.now_ms

    def _close_turns(self) -> None:
        memory, settings = self._memory, self._settings
        while self._is_due(memory.typed.due_ms(settings, memory.nlp_down)):
            self._offer(memory.typed.give_up())
        if not self._is_due(memory.spoken.due_ms(settings, memory.nlp_down)):
            return
        if turn := memory.spoken.close(memory.now_ms, settings):
            # Spoken words that still wait for a gesture are an earlier revision of these.
            memory.recent = [cue for cue in memory.recent if not cue.turn or cue.turn.typed]
            self._offer(memory.attribute(turn))

    def _reconsider(self) -> None:
        for cue in [cue for cue in self._memory.recent if cue.waits]:
            if cue.waits and any(cue is kept for kept in self._memory.recent):
                self._judge(cue, tuple(cue.waits))

    def _advance_utterance(self, cause: Signal) -> None:
        memory, now_ms = self._memory, self._memory.now_ms
        utterance = memory.utterance
        if utterance and utterance.paused and not memory.listening:
            self._offer(Signal.at(now_ms, "voice.cleared", cause))
        while (utterance := memory.utterance) and self._is_due(
            utterance.due_ms(self._settings, memory.nlp_down)
        ):
            why = Why.of(utterance)
            if utterance.stage == "sensing":
                self._actions.think(utterance, why)
                continue
            stage = utterance.stage
            failure = Signal.at(now_ms, "answer.failed", stage=stage)
            failure.causes, failure.hops = why.causes, why.hops
            self._offer(failure)
            if memory.utterance is utterance and utterance.stage == stage:
                self._actions.stop(why)  # Every path ends, whatever the matrix says.

    def _close_visit(self) -> None:
        memory, visit = self._memory, self._memory.visit
        if self._is_due(visit.departure_due_ms(memory.state)):
            self._offer(Signal.at(memory.now_ms, "visitor.left", visit.take_departure()))
        visit.put_off = visit.departure is not None
        if self._is_due(visit.inactivity_due_ms(memory.state, self._settings)):
            visit.active_ms = memory.now_ms
            self._offer(Signal.at(memory.now_ms, "visit.inactive"))

    def _offer(self, cue: Signal) -> None:
        """Puts a new cue to the matrix, and keeps it if it may matter later."""
        recent = self._memory.recent
        if cue.owed and cue.hops > MOST_HOPS:
            cue.type = "arbitrator.loop"
        visit_was_open = self.in_visit
        self._judge(cue, CHANNELS)
        ended_visit = visit_was_open and not self.in_visit
        if cue.waits or (self._evaluator.combines(cue.type) and not ended_visit):
            recent.append(cue)
        if len(recent) > _RECENT_CUES:
            oldest = next((old for old in recent if not old.waits), recent[0])
            recent[:] = [kept for kept in recent if kept is not oldest]
            if oldest.owed:
                self._actions.drop(oldest, "overflow", "too many cues are waiting")

    def _judge(self, cue: Signal, channels: Collection[Channel]) -> None:
        memory = self._memory
        contests = self._evaluator.judge(
            cue, channels, memory.recent, memory.context(), self._obstacle
        )
        cue.waits = {}
        for channel, contest in sorted(contests.items(), key=_order_of_acting):
            if contest.winner is None:
                continue
            if contest.winner.rule.action == "wait":
                cue.waits[channel] = cue.end_ms + (contest.winner.rule.for_ms or 0)
            else:
                self._act(contest.winner, tuple(contest.rivals))
        if "speech" not in cue.waits if cue.turn else cue.owed and not cue.waits:
            rivals = tuple(rival for contest in contests.values() for rival in contest.rivals)
            self._actions.drop(cue, "no_rule", _reason_for_none(rivals), rivals)

    def _note_speaker(self, match: Match, turn: Turn | None) -> None:
        speakers, speaker = self._memory.speakers, turn.speaker if turn else None
        if match.rule.action != "ignore":
            speakers.ignored, speakers.focus = 0, speaker.face if speaker else 0
            if speaker and speaker.face:
                speakers.level_db = self._memory.spoken.level_db
        elif speaker and speaker.addressed < _UNLIKELY:
            speakers.ignored += 1

    def _act(self, match: Match, rivals: tuple[Rival, ...]) -> None:
        channel = match.rule.channel
        words = next((cue for cue in match.cues if cue.turn and channel == "speech"), None)
        hops = max(cue.hops for cue in match.cues)
        turn = words.turn if words else None
        if words and match.rule.action not in ("ignore", "resume"):
            self._memory.language = words.get("language") or self._memory.language
        self._actions.perform(match, Why(match.name, match.causes, hops, rivals, turn))
        if words:
            self._note_speaker(match, turn)
            if not words.get("same_answer") and words.get("label") != "backchannel":
                acted = match.rule.action in ("answer", "confirm", "choose", "choose_card")
                reply = words.question_back if match.rule.action == "confirm" else words.reply
                self._memory.spoken.answered = reply if acted else None
            words.turn = words.reply = None
        for cue in match.cues:
            cue.spent += (channel,)
            cue.waits.pop(channel, None)
            cue.owed = cue.turn is not None
        now_ms = self._memory.now_ms
        if match.rule.action == "end_visit" and match.cues[0].type != "visit.ended":
            self._offer(Signal.at(now_ms, "visit.ended", match.cues[0]))
        elif match.rule.action == "ignore" and words:
            fields = {"rule": match.name, "label": words.get("label")}
            self._offer(Signal.at(now_ms, "turn.ignored", words, **fields))


def _order_of_acting(item: tuple[Channel, Contest]) -> int:
    """A visit's beginning comes first and its end last. Speech is the most urgent of the rest."""
    channel, contest = item
    if channel == "session" and contest.winner and contest.winner.rule.action != "end_visit":
        return -1
    return CHANNELS.index(channel)


def _reason_for_none(rivals: tuple[Rival, ...]) -> str:
    """A fault of the cue itself explains more than the situation does."""
    for rival in rivals:
        if rival.reason.startswith(("stale", "weak")):
            return rival.reason
    return "no rule applies at present" if rivals else "no rule matches it"

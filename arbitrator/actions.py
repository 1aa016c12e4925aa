"""Carries out the rules that win: each action changes the memory and issues decisions."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from msgspec.structs import replace

from arbitrator import operands
from arbitrator.evaluator import Match
from arbitrator.memory import Memory
from arbitrator.screen import Screen
from arbitrator.settings import TurnSettings
from arbitrator.signals import Signal
from arbitrator.utterance import Utterance
from bus.events import Action, Answer, Card, Channel, Decision, Reply, Rival, Turn

_CHANNEL_OF: dict[Action, Channel] = {
    "look": "gaze",
    "express": "expression",
    "gesture": "body",
    "show": "screen",
    "caption": "screen",
    "state": "session",
    "set_language": "session",
    "begin_visit": "session",
    "end_visit": "session",
}


class Why(NamedTuple):
    """What a decision is credited to."""

    rule: str
    causes: tuple[str, ...] = ()
    hops: int = 0
    rivals: tuple[Rival, ...] = ()
    turn: Turn | None = None

    @property
    def aside(self) -> "Why":
        """For the decisions that go with the main one, which alone has the turn."""
        return Why(self.rule, self.causes, self.hops, self.rivals)

    @classmethod
    def of(cls, utterance: Utterance) -> "Why":
        """The later steps of an utterance belong to the win that began it."""
        return cls(utterance.rule, utterance.causes, utterance.hops, utterance.rivals)


class Actions:
    def __init__(self, memory: Memory, settings: TurnSettings, phrases: Mapping[str, str]) -> None:
        self._memory = memory
        self._settings = settings
        self._phrases = phrases
        self._decisions: list[Decision] = []

    def take_decisions(self) -> list[Decision]:
        decisions, self._decisions = self._decisions, []
        return decisions

    def perform(self, match: Match, why: Why) -> None:
        memory, rule = self._memory, match.rule
        match rule.action:
            case "answer" | "confirm":
                find = operands.proposed if rule.action == "answer" else operands.question_back
                reply = find(match) or Reply()
                memory.visit.attended |= any(cue.get("urgent") for cue in match.cues)
                self._reply(reply, Screen().with_part(reply, memory.now_ms), why)
            case "hand_over":
                unanswered = (why.turn.text,) if why.turn else ()
                reply = replace(self._worded(match), level="handoff", unanswered=unanswered)
                self._reply(reply, Screen(), why)
            case "choose" | "choose_card":
                reply = operands.chosen_reply(match, memory.screen) or Reply()
                self._reply(reply, memory.screen.after_choice(reply, memory.now_ms), why)
            case "say" | "ask":
                screen = memory.screen.asking() if rule.action == "ask" else memory.screen
                self._reply(self._worded(match), screen, why)
            case "remind":
                self._remind(why)
            case "dictate":
                self._dictate(match.cues[0], why)
            case "relay":
                self._open_visit(why.aside)
                self.stop(why.aside)
                memory.visit.active_ms = memory.now_ms
                self._decide("relay", why, evidence=memory.circumstances(match.cues))
            case "add":
                self._say_part(self._worded(match), True, why)
            case "pause" | "resume" if memory.utterance:
                memory.utterance.paused = rule.action == "pause"
                self._decide(rule.action, why, utterance=memory.utterance.number)
            case "stop":
                self.stop(why)
            case "take_over":
                memory.operator_until_ms = memory.now_ms + self._settings.take_over_ms
                self.stop(why.aside)
                self.ignore(why, "the operator has taken over")
            case "give_back":
                memory.operator_until_ms = 0
                self.ignore(why, "the operator has given back")
            case "refer":
                self._open_visit(why.aside)
                memory.visit.active_ms = memory.now_ms
                self._decide("refer", why)
            case "look":
                self._look(operands.coordinate(match, "x"), operands.coordinate(match, "y"), why)
            case "express":
                self._express(self._text(match), why)
            case "gesture":
                self._decide("gesture", why, value=self._text(match))
            case "show":
                card = Card(id=match.name, text=self._text(match))
                self._show(Screen((card,), since_ms=memory.now_ms), why)
            case "hint":
                card = Card(id="hint", text=self._text(match))
                until_ms = memory.now_ms + self._settings.hint_ms
                self._show(Screen((card,), since_ms=memory.now_ms, until_ms=until_ms), why)
            case "caption":
                self._decide("caption", why, value=operands.field(match, "text"))
            case "clear":
                memory.screen = Screen()
                self._decide("show", why)
            case "set_language":
                self._set_language(match.cues[0], why)
            case "begin_visit":
                self._open_visit(why)
            case "keep_visit":
                memory.visit.is_doubted_after(memory.now_ms, memory.now_ms, rule.for_ms or 0)
                memory.visit.keep(memory.now_ms, rule.for_ms or 0)
                self.ignore(why, f"no departure counts for {rule.for_ms} ms", "session")
            case "end_visit":
                self._end_visit(why)
            case "ignore" if match.cues[0].owed or why.turn:
                self.ignore(why, rule.about or match.name, rule.channel)

    def ignore(self, why: Why, reason: str, channel: Channel = "speech") -> None:
        self._decide("ignore", why, channel, value=reason)

    def drop(self, cue: Signal, rule: str, reason: str, rivals: tuple[Rival, ...] = ()) -> None:
        self.ignore(Why(rule, cue.causes, cue.hops, rivals, cue.turn), reason)
        cue.turn = cue.reply = None
        cue.owed = False

    def tell_state(self, cause: Signal) -> bool:
        """Whether it has changed."""
        state = self._memory.visible_state
        if state == self._memory.told_state:
            return False
        self._memory.told_state = state
        self._decide("state", Why("state", cause.causes, cause.hops), value=state)
        return True

    def reopen(self, unfinished: Reply, why: Why) -> None:
        """Takes over what an arbitrator that died had on offer."""
        self._memory.pending = unfinished.pending or ""
        self._show(Screen().with_part(unfinished, self._memory.now_ms), why)

    def withdraw_hint(self) -> None:
        """Once its time is up, or anything else has happened."""
        memory, screen = self._memory, self._memory.screen
        is_overtaken = memory.utterance or memory.visit.active_ms > screen.since_ms
        if screen.until_ms is not None and (is_overtaken or screen.until_ms <= memory.now_ms):
            self._show(Screen(), Why("hint"))

    def think(self, utterance: Utterance, why: Why) -> None:
        utterance.move_to("streaming" if utterance.said else "thinking", self._memory.now_ms)
        reply, evidence = utterance.deferred, utterance.evidence
        if not utterance.acts:
            utterance.deferred, utterance.evidence = None, ()
        self._decide("think", why, utterance=utterance.number, reply=reply, evidence=evidence)

    def relay(self, utterance: Utterance, answer: Answer) -> None:
        """Passes on a part of a deferred reply."""
        why = Why(utterance.rule, (answer.id,), answer.hops, utterance.rivals)
        if answer.reply.text or (answer.last and utterance.said):
            self._say_part(answer.reply, answer.last, why)
        self._show(self._memory.screen.with_part(answer.reply, self._memory.now_ms), why)

    def _text(self, match: Match) -> str:
        return operands.text(match, self._phrases, self._memory.language)

    def _worded(self, match: Match) -> Reply:
        """Only stock phrases are translated."""
        language = self._memory.language if match.rule.phrase else ""
        return Reply(text=self._text(match), expression=match.rule.expression, language=language)

    def _set_language(self, choice: Signal, why: Why) -> None:
        if choice.get("by") == "button":  # It is the visit's end that resets the language.
            self._open_visit(why.aside)
        self._memory.language = choice.get("language")
        self._decide("set_language", why)
        if not self._memory.pending:
            self._show(Screen(), why.aside)

    def _remind(self, why: Why) -> None:
        memory, screen, utterance = self._memory, self._memory.screen, self._memory.utterance
        self._decide(
            "remind", why, value=memory.pending, cards=screen.cards, choices=screen.choices
        )
        if utterance and utterance.acts and utterance.stage in ("thinking", "streaming"):
            self.think(utterance, Why.of(utterance))

    def _dictate(self, command: Signal, why: Why) -> None:
        memory, last = self._memory, not command.get("more")
        part = Reply(text=command.get("text"), language=memory.language)
        if not command.get("first"):
            self._say_part(part, last, why)
            return
        # The face stays as the client has set it.
        self._reply(replace(part, expression=memory.expression), memory.screen, why, last=last)
        assert memory.utterance
        memory.utterance.stream = command.get("stream")

    def _reply(self, reply: Reply, screen: Screen, why: Why, *, last: bool = True) -> None:
        memory = self._memory
        self._open_visit(why.aside)
        self.stop(why.aside)
        memory.visit.greeted = True
        memory.visit.identity.doubted |= reply.farewell  # Whoever speaks next starts afresh.
        memory.last_utterance += 1
        utterance = memory.utterance = Utterance(
            number=memory.last_utterance,
            stage="sensing",
            news_ms=memory.now_ms,
            rule=why.rule,
            causes=why.causes,
            hops=why.hops,
            rivals=why.rivals,
            deferred=reply if reply.deferred else None,
            farewell=reply.farewell,
            acts=bool(reply.key),
        )
        if not reply.deferred:
            self._say_part(reply, last, why)
        elif not reply.needs:
            self.think(utterance, why)
        for index, kind in enumerate(utterance.missing):
            self._decide(
                "sense", why.aside if index else why, utterance=utterance.number, value=kind
            )
        self._show(screen, why.aside)

    def _say_part(self, part: Reply, last: bool, why: Why) -> None:
        utterance = self._memory.utterance
        assert utterance
        action: Action = "say_more" if utterance.said else "say"
        utterance.move_to("playing" if last else "streaming", self._memory.now_ms)
        self._decide(action, why, utterance=utterance.number, reply=part, more=not last)
        if part.pending is not None:
            self._memory.pending = part.pending
        if part.expression or action == "say":
            self._express(part.expression or "neutral", why.aside)
        for act in part.acts:  # The gateway times them, and the face must relax afterwards.
            self._memory.expression = act.name if act.kind == "express" else self._memory.expression

    def stop(self, why: Why) -> None:
        memory = self._memory
        if memory.utterance:
            self._decide("stop", why, utterance=memory.utterance.number)
            memory.utterance = None
            memory.spoken.playback.end(memory.now_ms)
            for cue in memory.recent:
                if cue.type == "client.command" and cue.waits and cue.causes != why.causes:
                    cue.waits = {}
                    self.drop(cue, "stale", "stale: what came before it was stopped")

    def _show(self, screen: Screen, why: Why) -> None:
        before, self._memory.screen = self._memory.screen, screen
        if (screen.cards, screen.choices) != (before.cards, before.choices):
            self._decide("show", why, cards=screen.cards, choices=screen.choices)

    def _express(self, expression: str, why: Why) -> None:
        if expression != self._memory.expression:
            self._memory.expression = expression
            self._decide("express", why, value=expression)

    def _look(self, x: float, y: float, why: Why) -> None:
        if (x, y) != self._memory.gaze:
            self._memory.gaze = (x, y)
            self._decide("look", why, x=x, y=y)

    def _open_visit(self, why: Why) -> None:
        if not self._memory.visit.open:
            self._memory.visit.begin(self._memory.now_ms)
            self._decide("begin_visit", why)

    def _end_visit(self, why: Why) -> None:
        memory = self._memory
        for cue in memory.recent:
            if cue.owed:
                self.drop(cue, why.rule, "the visit is over", why.rivals)
        memory.recent.clear()
        memory.spoken.void_revision()
        memory.pending = memory.language = ""
        memory.speakers.forget_visit()
        self.stop(why.aside)
        self._show(Screen(), why.aside)
        self._express("neutral", why.aside)
        self.tell_state(Signal.at(memory.now_ms, ""))
        self._decide("end_visit", why)
        memory.visit.end()

    def _decide(
        self, action: Action, why: Why, channel: Channel = "speech", **details: Any
    ) -> None:
        memory = self._memory
        self._decisions.append(
            Decision(
                rule=why.rule,
                action=action,
                channel=_CHANNEL_OF.get(action, channel),
                visit=memory.visit.current,
                language=memory.language,
                causes=why.causes,
                hops=why.hops,
                rivals=why.rivals,
                turn=why.turn,
                start_ms=memory.now_ms,
                end_ms=memory.now_ms,
                **details,
            )
        )

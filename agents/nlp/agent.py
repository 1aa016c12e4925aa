"""The nlp agent: proposes a reply to each revision of a turn, and thinks only when told to."""

import logging
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime

from msgspec.structs import replace

from agents.nlp.briefing import Surroundings, ToolUse
from agents.nlp.dialogue import Dialogue
from agents.nlp.languages import Languages
from agents.nlp.matching.knowledge import Knowledge
from agents.nlp.responders.base import Responder
from agents.nlp.responders.skills.declaration import Request
from agents.nlp.responders.skills.responder import SkillResponder
from agents.nlp.responders.thought import Thought
from agents.nlp.turns.revisions import Draft, Revisions
from bus.core import Agent, Cancel, Done, Failed, Input, Job, Output, Part, Tick, Timer
from bus.events import (
    Answer,
    Decision,
    Gesture,
    Handoff,
    Introduction,
    Line,
    Missed,
    Playback,
    Presence,
    Progress,
    Reply,
    StartOver,
    ToolCall,
    ToolResult,
    Transcript,
    Turn,
    TypedText,
)

log = logging.getLogger(__name__)

_SPOKEN, _THINK, _WARM_UP = "spoken", "think", "warm up"
_LADDER_DEADLINE_MS = 2000  # A hundred times what it needs. Then the words alone are tried.
_LADDER_VIRTUAL_MS = 5
_THINK_VIRTUAL_MS = 10
_MOST_TYPED = 32
_LOADING_MS = 100  # Between looks at whether a language has been loaded, after a restart.
_REPORT_MS = 300  # A model waits at most this long to learn where it was interrupted.


class NlpAgent(Agent):
    listens = (
        "voice.transcript", "input.text", "input.start_over", "decision", "gateway.playback",
        "gateway.missed", "client.hello", "client.tool_result", "vision.presence", "vision.gesture",
    )  # fmt: skip

    def __init__(self, languages: Languages, clock: Callable[[], datetime] = datetime.now) -> None:
        self.clock = clock  # For the calendar, never for timing.
        self._skills = SkillResponder()
        self.learn(languages)

    @property
    def knowledge(self) -> Knowledge:
        return self.languages.default

    def learn(self, languages: Languages) -> None:
        """Swaps the content. Open sessions use it from their next turn."""
        knowledge = languages.default
        responders: list[Responder] = [self._skills]
        self._prepare: Callable[[], None] = lambda: None
        self.warm_up: Callable[[], None] = lambda: None
        if knowledge.settings.llm and knowledge.settings.mode != "client":
            from agents.nlp.responders.llm.responder import ModelResponder

            model = ModelResponder(knowledge, self._skills)
            responders.append(model)
            self._prepare, self.warm_up = model.prepare, model.warm_up
        self.responders = responders
        self.languages = languages

    def go_live(self) -> None:
        self._skills.may_act = True

    def chores(self) -> Iterator[None]:
        self._prepare()
        yield

    def open(self) -> "NlpCore":
        return NlpCore(self)


class NlpCore:
    def __init__(self, agent: NlpAgent) -> None:
        self._agent = agent
        self._turn = Revisions()
        self._dialogue = Dialogue()
        self._drafts: dict[str, Draft] = {}  # By job, while the model is at work on them.
        self._typed: deque[TypedText] = deque(maxlen=_MOST_TYPED)  # Not yet committed.
        self._thinking: Decision | None = None
        self._postponed: Decision | None = None  # A `think` that cannot begin yet.
        self._surroundings = Surroundings()

    def handle(self, item: Input, now_ms: int) -> Sequence[Output]:
        match item:
            case Transcript():
                draft = self._turn.hear(item)
                return [self._propose(_SPOKEN, draft)] if draft else []
            case TypedText():
                self._typed.append(item)
                return [self._propose_typed(item)]
            case StartOver() | Missed():
                return self._discard(item.end_ms)
            case Decision():
                return self._follow(item, now_ms)
            case Playback():
                self._dialogue.play(item)
                if self._postponed and self._dialogue.unreported is None:
                    return [self._think(self._postponed, now_ms)]
            case Tick() if self._postponed:
                return [self._think(self._postponed, now_ms)]
            case Introduction() | Presence() | Gesture() | ToolResult():
                self._surroundings.note(item)
            case Part(_, ToolUse() as use):
                self._dialogue.use(use)
            case Part(name, value) if name == _THINK and self._thinking:
                if isinstance(value, Answer):
                    languages = self._agent.languages
                    knowledge = languages.of(self._thinking.language)
                    value = replace(value, reply=languages.marked(value.reply, knowledge))
                return [_timed(value, self._thinking, now_ms)]
            case Done(name, proposal) if name not in (_THINK, _WARM_UP):
                self._drafts.pop(name, None)
                return [proposal]
            case Failed(name, error):
                return self._recover(name, error)
        return []

    def _discard(self, until_ms: int) -> list[Output]:
        cancelled: list[Output] = [Cancel(name) for name in self._drafts]
        self._turn.discard(until_ms)
        self._typed.clear()
        self._drafts.clear()
        return cancelled

    def _propose_typed(self, typed: TypedText) -> Job:
        return self._propose(typed.id, Draft(typed.text.strip(), (typed,), typed=True))

    def _propose(self, name: str, draft: Draft, *, use_model: bool = True) -> Job:
        if use_model:
            self._drafts[name] = draft
        agent, context = self._agent, self._dialogue.context(continues=draft.added is not None)
        return Job(
            name,
            lambda: agent.languages.propose(draft, context, agent.clock(), use_model=use_model),
            lane="model" if use_model else None,
            virtual_ms=_LADDER_VIRTUAL_MS,
            deadline_ms=_LADDER_DEADLINE_MS if use_model else None,
        )

    def _recover(self, name: str, error: BaseException) -> list[Output]:
        step = "A deferred reply" if name == _THINK else "The ladder"
        log.warning("%s failed with %s.", step, type(error).__name__)
        if name == _THINK and self._thinking:
            language = self._thinking.language
            text = self._agent.languages.of(language).phrases["unavailable"]
            sorry = Reply(text=text, expression="sorry", language=language)
            return [Answer(utterance=self._thinking.utterance, reply=sorry).because(self._thinking)]
        draft = self._drafts.pop(name, None)
        return [self._propose(name, draft, use_model=False)] if draft else []

    def _follow(self, decision: Decision, now_ms: int) -> list[Output]:
        outputs: list[Output] = []
        if self._dialogue.visit not in (0, decision.visit):  # Its end was lost on the way.
            outputs += self._forget()
        self._dialogue.visit, self._dialogue.language = decision.visit, decision.language
        if decision.turn:
            outputs += self._commit(decision.turn, decision)
        match decision.action, decision.reply:
            case "say" | "say_more", Reply() as reply:
                self._dialogue.say(decision, reply)
                outputs += self._hand_over(decision, reply)
            case "think", Reply(level="llm") if self._dialogue.unreported is not None:
                self._thinking = self._postponed = decision
                outputs.append(Timer(_THINK, now_ms + _REPORT_MS))
            case "think", Reply():
                outputs.append(self._think(decision, now_ms))
            case "begin_visit", _:
                outputs.append(Job(_WARM_UP, self._agent.warm_up))
            case "stop", _ if self._thinking and self._thinking.utterance == decision.utterance:
                outputs.append(self._stop_thinking())
            case "end_visit", _:
                outputs += self._forget()
            case "remind", _:
                self._dialogue.remind(decision)
            case "show", _:
                self._dialogue.show(decision)
        return outputs

    def _forget(self) -> list[Output]:
        """Words that are still open are read again, as a new visitor's."""
        self._dialogue = Dialogue()
        self._surroundings.forget_visit()
        outputs: list[Output] = [self._stop_thinking(), *map(self._propose_typed, self._typed)]
        if rest := self._turn.forget_committed():
            outputs.append(self._propose(_SPOKEN, rest))
        return outputs

    def _commit(self, turn: Turn, decision: Decision) -> list[Output]:
        if decision.action not in ("ignore", "resume"):
            self._dialogue.hear(turn.text, decision.reply, continues=self._turn.extends(turn))
        if turn.typed:
            while self._typed and self._typed[0].end_ms < turn.end_ms:
                self._typed.popleft()
            if self._typed and self._typed[0].text.strip() == turn.text:
                self._typed.popleft()
            return []
        if rest := self._turn.commit(turn):
            return [self._propose(_SPOKEN, rest)]
        self._drafts.pop(_SPOKEN, None)
        return [Cancel(_SPOKEN)]

    def _hand_over(self, decision: Decision, reply: Reply) -> list[Output]:
        history = self._dialogue.history
        return [
            Handoff(question=question, conversation=history).because(decision)
            for question in reply.unanswered
        ]

    def _think(self, decision: Decision, now_ms: int) -> Job | Timer:
        assert decision.reply
        if self._agent.languages.is_loading(decision.language):
            self._thinking = self._postponed = decision
            return Timer(_THINK, now_ms + _LOADING_MS)
        self._postponed = None
        self._thinking = replace(decision, evidence=())
        agent, history = self._agent, self._dialogue.history
        if history and history[-1].who == "visitor":
            history = history[:-1]  # It is the request itself.
        knowledge = agent.languages.of(decision.language)
        evidence = {cue.type: cue for cue in decision.evidence}
        request = Request("", agent.clock(), history, evidence, knowledge.content.language)
        past = self._dialogue.past
        if past and isinstance(past[-1], Line) and past[-1].who == "visitor":
            past = past[:-1]
        briefing = self._surroundings.briefing(decision.session, past, now_ms)
        thought = Thought(
            decision.utterance,
            decision.reply,
            request,
            knowledge,
            agent.responders,
            briefing,
            f"{decision.session}/{decision.id}",
        )
        return Job(_THINK, thought.events, None, _THINK_VIRTUAL_MS)

    def _stop_thinking(self) -> Cancel:
        self._thinking = self._postponed = None
        return Cancel(_THINK)


def _timed(event: Answer | Progress | ToolCall, think: Decision, now_ms: int) -> Output:
    if isinstance(event, Progress) and event.stage == "done":
        event = replace(event, start_ms=min(think.published_ms, now_ms), end_ms=now_ms)
    return event.because(think)

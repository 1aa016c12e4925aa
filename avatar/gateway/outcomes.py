"""Follows each question from the decision that takes it up to the one way in which it ends."""

from dataclasses import dataclass

from bus.events import Decision, Ending, Outcome, Playback, Proposal, Reply

_GOES_ON_MS = 2000  # After a spoken question, by when a continuation of it has begun.
_KEPT_PROPOSALS = 64


@dataclass
class _Question:
    utterance: int
    causes: tuple[str, ...]
    open_until_ms: int  # Until then, the visitor may go on and make it another question.
    ending: Ending | None = None
    reply: Reply | None = None  # Its first part.
    answers: tuple[str, ...] = ()
    unanswered: tuple[str, ...] = ()
    more: bool = True
    started: bool = False

    def hear(self, part: Reply, more: bool) -> None:
        self.reply, self.more = self.reply or part, more
        self.answers += part.answers
        self.unanswered += part.unanswered

    def settle(self) -> None:
        """It ends with its reply, once all of that is known and some has been played."""
        if self.ending is None and self.reply and self.started and not self.more:
            level = self.reply.level
            is_question_back = level in ("intent", "keyword") and not self.answers
            is_question_back |= bool(self.reply.asks) or (
                self.reply.pending is not None and not level
            )
            self.ending = "unclear" if is_question_back else level or "failed"

    def outcome(self) -> Outcome:
        ending = self.ending or "withdrawn"
        if ending in ("failed", "withdrawn"):
            return Outcome(ending=ending)
        return Outcome(ending=ending, answers=self.answers, unanswered=self.unanswered)


class Outcomes:
    def __init__(self) -> None:
        self._ended: list[Outcome] = []
        self._proposals: dict[str, tuple[str, bool]] = {}  # Their labels, and if they continue.
        self._question: _Question | None = None

    @property
    def due_ms(self) -> int | None:
        """When the latest question's ending will be final, unless the visitor speaks."""
        question = self._question
        if question is None or question.ending is None:
            return None
        is_open = question.reply and (question.reply.asks or question.reply.pending)
        return None if is_open else question.open_until_ms

    def take(self) -> list[Outcome]:
        ended, self._ended = self._ended, []
        return ended

    def add(self, ending: Ending) -> None:
        """A question that no decision took up."""
        self._ended.append(Outcome(ending=ending))

    def close(self) -> None:
        if self._question:
            self._ended.append(self._question.outcome())
            self._question = None

    def fail(self) -> bool:
        """Whether a reply was under way, which will now never come."""
        if self._question is None or self._question.ending:
            return False
        self._question.ending = "failed"
        return True

    def hear_proposal(self, proposal: Proposal) -> None:
        self._proposals[proposal.id] = proposal.label, proposal.continues
        if len(self._proposals) > _KEPT_PROPOSALS:
            del self._proposals[next(iter(self._proposals))]

    def hear_playback(self, playback: Playback) -> None:
        if self._question and self._question.utterance == playback.utterance:
            self._question.started |= playback.status == "started"
            self._question.settle()

    def hear_decision(self, decision: Decision) -> None:
        question = self._question
        is_its_own = question is not None and question.utterance == decision.utterance != 0
        if decision.action == "end_visit":
            self.close()
        elif decision.action in ("say", "think", "sense", "refer") and not is_its_own:
            self._take_up(decision)
        elif question and is_its_own and decision.action == "stop" and not question.ending:
            # Only a deadline stops a reply for the very causes that began it.
            is_late = not set(decision.causes).isdisjoint(question.causes)
            question.more = False
            question.settle()
            question.ending = question.ending or ("failed" if is_late else "withdrawn")
        question = self._question
        is_part = decision.action in ("say", "say_more")
        if question and is_part and decision.reply and question.utterance == decision.utterance:
            question.hear(decision.reply, decision.more)
            question.settle()

    def _take_up(self, decision: Decision) -> None:
        turn, reply = decision.turn, decision.reply
        label, continues = self._proposals.get(turn.proposal, ("", False)) if turn else ("", False)
        before = self._question.reply if self._question else None
        fills = bool(before and before.pending and reply and _goes_on_filling(reply))
        ending: Ending | None = None
        if decision.action == "refer":
            if label not in ("", "request"):
                return
            ending = "operator"
        elif turn and not label:  # nlp never read it, so the reply is an apology.
            ending = "failed"
        elif reply and not (reply.level or fills):
            return  # A greeting, a repetition, or the operator's words.
        offered = before.asks if before else ()
        picks = label not in ("request", "") or turn is None
        picks |= bool(reply and reply.answers and set(reply.answers) <= set(offered))
        if (continues and label in ("request", "number")) or (offered and picks) or fills:
            self._question = None  # It is the same question, which ends as this one does.
        self.close()
        open_until_ms = turn.end_ms + _GOES_ON_MS if turn and not turn.typed else 0
        self._question = _Question(decision.utterance, decision.causes, open_until_ms, ending)


def _goes_on_filling(reply: Reply) -> bool:
    """Whether it belongs to the skill's call that is open, and answers nothing else."""
    is_aside = bool(reply.pending and reply.level)
    return (reply.pending is not None or bool(reply.deferred)) and not is_aside

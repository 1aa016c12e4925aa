"""Makes a proposal of a turn. It changes nothing, so it can run on every revision."""

from datetime import datetime
from functools import partial

from msgspec.structs import replace

from agents.nlp.dialogue import Context
from agents.nlp.language.lexicon import content_words, holds, plain, says, starts, without
from agents.nlp.matching.knowledge import Knowledge
from agents.nlp.matching.ladder import Ladder
from agents.nlp.matching.plan import PlanPart
from agents.nlp.responders.sheet import Replies
from agents.nlp.turns.calls import within_call
from agents.nlp.turns.completeness import DOUBTFUL, FINISHED, bare_completeness, completeness
from agents.nlp.turns.hearing import Heard, doubted_alarm, plan_heard
from agents.nlp.turns.labels import bare_label, bare_number, picked_option, without_preamble
from agents.nlp.turns.passing import passed_on
from agents.nlp.turns.revisions import Draft
from bus.events import Label, Proposal, Reply

MAX_CHARS = 2000  # Over two minutes of speech. Of a longer turn, the end is read.
_SLOWER, _SLOWEST = 0.85, 0.7
# A short word is a little like anything, so only a row that is much like it answers it.
_MIN_BARE_SIMILARITY = 0.6
_HEARD_WELL = 0.65
_SURE_ALONE = 0.9
_SURE_OF_URGENCY = 0.6


def propose(
    draft: Draft, context: Context, knowledge: Knowledge, now: datetime, *, use_model: bool = True
) -> Proposal:
    words = sum(len(getattr(cause, "text", "").split()) for cause in draft.causes)
    sure = sum(len(getattr(each, "text", "").split()) * each.confidence for each in draft.causes)
    heard = sure / words if words else 1.0

    def read(text: str) -> Proposal:
        text = text[-MAX_CHARS:]
        if knowledge.settings.mode != "kiosk":
            proposal = passed_on(text, context, knowledge, typed=draft.typed, use_model=use_model)
        else:
            doubt = Heard.of(text, draft.causes, heard) if use_model and not draft.typed else None
            proposal = _Reading(text, context, knowledge, now, use_model).proposal(doubt)
        if context.pending and not proposal.reply.urgent:
            return within_call(proposal, context.pending, knowledge, now.date())
        return proposal

    text = draft.text
    if draft.added is None:
        proposal = read(text)
    elif _is_new_request(draft.added, added := read(draft.added), knowledge):
        text, proposal = draft.added, added
    else:
        proposal = _continued(read(text), plain(draft.added), context, knowledge)
    certainty = proposal.certainty
    is_sure = proposal.sure
    if proposal.question_back and heard < _HEARD_WELL:
        certainty *= heard / _HEARD_WELL
        is_sure &= certainty >= knowledge.settings.threshold
    return replace(
        proposal.because(*draft.causes),
        certainty=round(certainty, 3),
        sure=is_sure,
        text=text,
        typed=draft.typed,
        visit=context.visit,
        completeness=1.0 if draft.typed else round(proposal.completeness, 2),
        confidence=round(heard, 3),
        start_ms=draft.causes[0].start_ms,
        end_ms=max(cause.end_ms for cause in draft.causes),
    )


def _is_new_request(added: str, alone: Proposal, knowledge: Knowledge) -> bool:
    """Whether words that follow closely replace the question, where others go on with it."""
    lexicon = knowledge.lexicon
    words = plain(without_preamble(added, lexicon))
    if alone.label != "request" or starts(f"(?:{lexicon.joiner}|{lexicon.follow_up})", words):
        return False
    is_known = alone.sure and alone.reply.level not in (None, "handoff")
    if holds(lexicon.leaning, words):
        return is_known and alone.certainty >= _SURE_ALONE
    if starts(lexicon.asking, words):
        return bool(content_words(words, lexicon))
    return is_known and starts(lexicon.opener, words)


def _continued(whole: Proposal, added: str, context: Context, knowledge: Knowledge) -> Proposal:
    lexicon = knowledge.lexicon
    label: Label = "backchannel"
    if words := without(lexicon.courtesy, added):
        label = bare_label(words, lexicon, awaits_yes=context.awaits_yes)
    if whole.reply.urgent and not (context.last_reply and context.last_reply.urgent):
        label = "request"
    if label == "deictic":  # "How old is... that one" is a request as a whole, or deictic as one.
        label = whole.label
    is_bare = label not in ("request", "deictic")
    done = bare_completeness(added, knowledge) if is_bare else whole.completeness
    return replace(whole, continues=True, label=label, completeness=done)


class _Reading:
    def __init__(
        self, text: str, context: Context, knowledge: Knowledge, now: datetime, use_model: bool
    ) -> None:
        self._text = text
        self._words = plain(text)
        self._context = context
        self._knowledge = knowledge
        self._lexicon = knowledge.lexicon
        self._new_ladder = partial(Ladder, knowledge, now, use_model=use_model)
        self._ladder = self._new_ladder()
        self._replies = Replies(knowledge, now.date(), context.speed)

    def proposal(self, heard: Heard | None) -> Proposal:
        urgent = self._ladder.urgent(self._text)
        ordinary = self._naming(
            self._repetition() or self._goodbye() or self._bare() or self._request(heard)
        )
        if urgent is None:
            return ordinary
        if heard:
            urgent = doubted_alarm(urgent, heard, self._new_ladder)
        reply = self._replies.of_part(urgent)
        otherwise = ordinary.reply if ordinary.reply.level else self._replies.phrase("declined")
        if not ordinary.sure and ordinary.question_back:
            otherwise = ordinary.question_back
        return Proposal(
            text=self._text,
            completeness=FINISHED,
            reply=reply,
            certainty=round(urgent.confidence, 3),
            sure=urgent.confidence >= _SURE_OF_URGENCY,
            question_back=self._replies.is_it_urgent(reply, otherwise),
            steps=tuple(self._ladder.steps[:1]),
        )

    def _goodbye(self) -> Proposal | None:
        lexicon = self._lexicon
        aside = f"(?:{lexicon.courtesy}|{lexicon.assent}|{lexicon.murmur}|{lexicon.no})"
        goodbye = f"(?:{aside} ){{0,4}}{lexicon.goodbye}(?: (?:{aside}|{lexicon.goodbye})){{0,4}}"
        if not says(goodbye, self._words):
            return None
        reply = self._row_for_bare_words() or self._replies.goodbye()
        return Proposal(
            text=self._text,
            completeness=FINISHED,
            reply=replace(reply, farewell=True),
            steps=("goodbye",),
        )

    def _naming(self, proposal: Proposal) -> Proposal:
        """With the option that the words name. Whether it is still on offer is not known here."""
        option = picked_option(self._words, self._context.options, self._lexicon)
        if option is None or says(self._lexicon.assent, self._words):  # "Right" picks no side.
            return proposal
        steps = (f"option: {option.id}", *proposal.steps)
        return replace(proposal, option=option.id, completeness=FINISHED, steps=steps)

    def _repetition(self) -> Proposal | None:
        last, polite = self._context.last_reply, self._lexicon.courtesy
        slower, again = (
            says(f"(?:{polite} )*{wish}(?: {polite})*", self._words)
            for wish in (self._lexicon.slower, self._lexicon.again)
        )
        if not (slower or again):
            return None
        # With no level, it is not counted or handed over a second time.
        reply = (
            replace(last, level=None, unanswered=(), urgent=False)
            if last
            else self._row_for_bare_words()
        )
        if reply is None:
            reply = self._replies.phrase("slower" if slower else "nothing_said")
        if slower:
            reply = replace(reply, speed=max(_SLOWEST, round(self._context.speed * _SLOWER, 2)))
        done = bare_completeness(self._words, self._knowledge)
        return Proposal(text=self._text, completeness=done, reply=reply, steps=("repeat",))

    def _bare(self) -> Proposal | None:
        label = bare_label(self._words, self._lexicon, awaits_yes=self._context.awaits_yes)
        number = bare_number(self._words, self._lexicon) if label == "request" else None
        if not self._words:
            label = "backchannel"
        if label == "request" and number is None:
            return None
        otherwise = self._replies.plain("")
        if label == "deictic":
            otherwise = self._replies.phrase(
                "which_card" if self._context.options[1:] else "name_it"
            )
        elif number is not None:
            otherwise = self._replies.phrase("fallback")
        done = bare_completeness(self._words, self._knowledge) if number is None else DOUBTFUL
        return Proposal(
            text=self._text,
            label=label if number is None else "number",
            number=number,
            completeness=done,
            reply=self._row_for_bare_words() or otherwise,
            steps=("bare words",),
        )

    def _row_for_bare_words(self) -> Reply | None:
        match = self._ladder.search.by_examples(self._text)
        least = 1 if says(self._lexicon.murmur, self._words) else _MIN_BARE_SIMILARITY
        if match.confidence < self._knowledge.settings.threshold or match.similarity < least:
            return None
        return self._replies.of_plan(
            (PlanPart(self._text, "intent", match.confidence, match.answer),)
        )

    def _request(self, heard: Heard | None) -> Proposal:
        planner = partial(self._ladder.plan, topic=self._context.topic)
        plan = (
            plan_heard(self._text, heard, planner, self._knowledge)
            if heard
            else planner(self._text)
        )
        last, answered = plan[-1], [part for part in plan if part.confidence]
        return Proposal(
            text=self._text,
            completeness=completeness(self._text, last.text, last.confidence, self._knowledge),
            reply=self._replies.of_plan(plan),
            certainty=round(min((part.confidence for part in answered), default=1.0), 3),
            sure=last.is_sure,
            question_back=self._replies.question_back(last) if len(plan) == 1 else None,
            steps=tuple(self._ladder.steps),
        )

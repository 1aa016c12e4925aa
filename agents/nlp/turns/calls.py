"""Reads a turn while a skill's call is being filled: an answer, a correction or something else."""

from datetime import date

from msgspec.structs import replace

from agents.nlp.language.lexicon import ends, holds, plain, starts
from agents.nlp.matching.knowledge import Knowledge
from agents.nlp.responders.skills.filling import CHANGING, CONFIRMING, Call, advance, from_token
from agents.nlp.responders.skills.prompts import cancelled, is_private, next_reply
from agents.nlp.turns.completeness import DOUBTFUL, FINISHED, UNFINISHED
from agents.nlp.turns.labels import without_preamble
from bus.events import Proposal, Reply

_MOST_MISSES = 3  # After so many turns about other things, the visitor has given it up.
_MOST_CANCEL_WORDS = 6
_CLEAR = 0.9  # Any words could be a name, so they must be this clearly another request.


def within_call(ordinary: Proposal, pending: str, knowledge: Knowledge, today: date) -> Proposal:
    """`ordinary` is what the words would get with no call pending."""
    call, lexicon, text = from_token(pending), knowledge.lexicon, ordinary.text
    skill, words = knowledge.skills.get(call.skill), plain(text)
    if skill is None or ordinary.reply.farewell or ordinary.steps[:1] == ("repeat",):
        return ordinary

    def saying(reply: Reply, completeness: float = FINISHED) -> Proposal:
        label = "request" if ordinary.label in ("stop", "deictic") else ordinary.label
        fields = {"label": label, "completeness": completeness, "steps": (f"call: {skill.id}",)}
        return replace(
            ordinary, reply=reply, certainty=1.0, sure=True, question_back=None, **fields
        )

    is_short = len(words.split()) <= _MOST_CANCEL_WORDS
    gives_up = ordinary.label == "no" and call.asking == CHANGING
    if gives_up or (is_short and holds(lexicon.cancel, words)):
        return saying(cancelled(knowledge))
    if ordinary.label in ("stop", "backchannel"):
        return ordinary
    is_other = ordinary.label == "request" and skill.id not in ordinary.reply.answers
    is_known = is_other and ordinary.sure and ordinary.reply.level not in (None, "handoff", "llm")
    is_question = starts(lexicon.asking, plain(without_preamble(text, lexicon)))
    is_question &= len(words.split()) > 2 and (is_known or text.endswith("?"))
    advanced = None
    if ordinary.label not in ("yes", "no") and not (is_question and is_known):
        advanced = advance(call, skill, text, today, lexicon)
    is_text = any(each.is_answer and each.name == call.asking for each in skill.parameters)
    is_doubted = is_text and (
        is_question or not is_other or (is_known and ordinary.certainty >= _CLEAR)
    )
    if advanced and not (is_doubted and ordinary.label == "request"):
        done = UNFINISHED if ends(lexicon.dangling, words) else FINISHED
        return saying(
            next_reply(advanced, knowledge), DOUBTFUL if advanced.doubt or is_text else done
        )
    if call.misses >= _MOST_MISSES:
        return (
            replace(ordinary, reply=replace(ordinary.reply, pending=""))
            if is_known
            else saying(cancelled(knowledge))
        )
    again = next_reply(_missed(call), knowledge)
    if not (is_known or (is_question and is_other)):
        return saying(again)
    reply = ordinary.reply
    if not ordinary.sure or reply.deferred:
        return ordinary  # The call stays pending, and the next value goes on with it.
    unanswered = () if is_private(skill) else reply.unanswered
    said = (
        reply.text.rpartition(". ")[0] + "."
        if reply.question and ". " in reply.text
        else reply.text
    )
    both = replace(again, text=f"{said} {again.text}", answers=reply.answers, level=reply.level)
    both = replace(both, untranslated=reply.untranslated + again.untranslated)
    return replace(
        ordinary, reply=replace(both, cards=reply.cards + again.cards, unanswered=unanswered)
    )


def _missed(call: Call) -> Call:
    return replace(
        call, misses=call.misses + 1, asking=CONFIRMING if call.asking == CHANGING else call.asking
    )

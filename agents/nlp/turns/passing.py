"""Reads a turn that a language model or the client will answer: only its form matters here."""

from agents.nlp.dialogue import Context
from agents.nlp.language.lexicon import ends, plain
from agents.nlp.matching.knowledge import Knowledge
from agents.nlp.matching.plan import PlanPart, to_token
from agents.nlp.matching.search import Search
from agents.nlp.turns.completeness import DOUBTFUL, FINISHED, UNFINISHED
from agents.nlp.turns.labels import bare_label
from bus.events import Proposal, Reply

_UNCLOSED = 0.7  # With no content to compare it with, a sentence is a little less surely whole.


def passed_on(
    text: str, context: Context, knowledge: Knowledge, *, typed: bool, use_model: bool
) -> Proposal:
    words, lexicon = plain(text), knowledge.lexicon
    was_asked = bool(context.last_reply and context.last_reply.text.rstrip().endswith("?"))
    label = bare_label(words, lexicon, awaits_yes=was_asked) if words else "backchannel"
    # Even over the question's last words, a yes is its answer and no sign of listening.
    if (was_asked and label == "yes" and not context.pending) or (typed and label == "backchannel"):
        label = "request"
    reply = Reply()
    if knowledge.settings.mode == "agent":
        found = []
        if knowledge.content.passages:
            vector = Search(knowledge, set(), use_model=use_model).vector(text)
            found = [passage for passage, _ in knowledge.passages.search(text, vector)]
        part = PlanPart(text, "llm", 1.0, passages=tuple(found), tools=tuple(knowledge.skills))
        reply = Reply(level="llm", deferred=to_token((part,)))
    if text.endswith(("...", "…", ",", "-")) or ends(lexicon.dangling, words):
        done = UNFINISHED
    elif ends(lexicon.doubtful, words) and not ends(lexicon.indirect, words):
        done = DOUBTFUL
    else:
        done = FINISHED if text.endswith("?") or label != "request" else _UNCLOSED
    return Proposal(text=text, label=label, completeness=done, reply=reply, steps=("passed on",))

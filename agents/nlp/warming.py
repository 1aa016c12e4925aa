"""Reads a few questions ahead, as models, patterns and readers are slow on their first use."""

from contextlib import suppress
from datetime import datetime

from agents.nlp.dialogue import Context
from agents.nlp.language.quantities.mentions import NotUnderstood
from agents.nlp.matching.knowledge import Knowledge
from agents.nlp.responders.skills.arguments import arguments
from agents.nlp.responders.skills.declaration import Request
from agents.nlp.turns.proposals import propose
from agents.nlp.turns.revisions import Draft
from bus.events import TypedText

_NO_ROWS_QUESTION = "Zebra 12 quartz 10:30?"  # So it goes down every step of the ladder.


def warmed(knowledge: Knowledge) -> Knowledge:
    """No skill is called, and no language model."""
    now = datetime.now()
    draft = Draft(_NO_ROWS_QUESTION, (TypedText(text=_NO_ROWS_QUESTION),))
    propose(draft, Context(), knowledge, now)
    if knowledge.reranker and knowledge.reranker.is_loaded:
        knowledge.reranker.score(_NO_ROWS_QUESTION, _NO_ROWS_QUESTION)
    for skill in knowledge.skills.values():
        for example in skill.examples[:1]:
            with suppress(NotUnderstood):
                arguments(skill, Request(example, now, (), {}), "", knowledge.lexicon)
    return knowledge

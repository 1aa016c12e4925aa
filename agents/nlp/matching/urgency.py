"""Finds a cry for help, in any part of what was said, before anything else is tried."""

import re
from collections.abc import Iterator

from agents.nlp.language.lexicon import content_words, holds, plain
from agents.nlp.matching.knowledge import Knowledge
from agents.nlp.matching.overlap import stems
from agents.nlp.matching.search import Search
from agents.nlp.turns.labels import bare_label

UNSURE = 0.5  # The certainty of a mere sign of an emergency, which is enough to ask.
_MAX_CLAUSES = 4
_MIN_IN_SCOPE = 0.5
_MIN_SIMILARITY = 0.27  # In a small sheet, words like no row may still be nearest to this one.
_MIN_QUESTION_SIMILARITY = 0.8  # "Can I smoke?" shares its topic with a fire, and no more.


def find_urgent(text: str, knowledge: Knowledge, search: Search) -> tuple[str, float] | None:
    """The urgent row that the text may call for, and the chance that it does."""
    match, similarity = search.by_examples, search.similarity
    rows = [row.id for row in knowledge.urgent if row.id not in search.closed]
    if not rows:
        return None
    cut = rf"(?<=[,.;!?])\s+|\s+{knowledge.lexicon.joiner}\s+|\s+(?={knowledge.lexicon.contrast}\b)"
    clauses = [each for each in re.split(cut, text) if plain(each)]
    affirmed = [clause for clause in clauses if not denies_urgency(clause, knowledge)]
    if not affirmed:
        return None
    whole = " ".join(affirmed)

    def findings() -> Iterator[tuple[float, str]]:
        for piece in dict.fromkeys((whole, *affirmed[:_MAX_CLAUSES])):
            if not content_words(plain(piece), knowledge.lexicon):
                continue
            found = match(piece)
            is_reply = bare_label(plain(piece), knowledge.lexicon, awaits_yes=True) != "request"
            is_interjection = is_reply or (piece != whole and " " not in piece)
            # To an embedding, "No!" and "Now," are much like "Help!".
            if is_interjection and found.similarity < 1:
                continue
            is_calm = piece.endswith("?") and found.similarity < _MIN_QUESTION_SIMILARITY
            is_like = found.in_scope >= _MIN_IN_SCOPE and found.similarity >= _MIN_SIMILARITY
            if found.answer in rows and is_like and not is_calm:
                yield found.confidence, found.answer
        if match(whole).similarity < 1:
            for row in knowledge.keywords.named(whole, ()):
                if row in rows:
                    yield UNSURE, row
            if holds(knowledge.lexicon.alarm, plain(whole)):
                yield UNSURE, max(rows, key=lambda row: similarity(row, whole))

    certainty, row = max(findings(), default=(0.0, ""))
    return (row, certainty) if row else None


def denies_urgency(clause: str, knowledge: Knowledge) -> bool:
    """Whether it is like "I don't need a doctor", which negates
    what an urgent row's examples affirm. "He isn't breathing"
    negates nothing that they do."""
    lexicon, words = knowledge.lexicon, plain(clause)
    negation = re.search(rf"\b{lexicon.negation}\b", words)
    if negation is None or words in knowledge.owners or holds(lexicon.grave_negation, words):
        return False
    negated = words[negation.end() :]
    named = set(stems(content_words(negated, lexicon)))
    return holds(lexicon.alarm, negated) or not named.isdisjoint(knowledge.urgent_stems)

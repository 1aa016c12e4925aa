"""What a table may come back with, and how sure each kind is."""

import re
from collections.abc import Iterable, Mapping, Sequence

from agents.nlp.matching.finding import Finding
from agents.nlp.matching.tables.table import BLANK
from agents.nlp.matching.tables.vocabulary import sentence
from bus.events import Option, Reply

# These rank kinds of evidence. They were not fitted to data.
SURE = 0.95  # Every word is accounted for.
LIKELY = 0.85  # The same, but by part of a name, a slip or a sound.
UNLISTED = 0.8  # Below a row that another table has.
IF_NO_BETTER = 0.59  # The table can answer, but a row of the sheet may be written for it.
DOUBTFUL = 0.4
MENTIONED = 0.1  # A row is named, but something else is asked.


def fill(template: str, **values: str) -> str:
    return BLANK.sub(lambda blank: values.get(blank[1], blank[0]), template)


def stretches(text: str, pieces: Iterable[str]) -> tuple[str, ...]:
    """Those that the text holds, in the letter case that they have there."""
    found = (re.search(rf"(?i)(?<!\w){re.escape(each)}(?!\w)", text) for each in pieces if each)
    return tuple(dict.fromkeys(each[0] for each in found if each))


def answer(table: str, reply: Reply, confidence: float) -> Finding:
    return Finding(reply, confidence, table, reply if confidence == IF_NO_BETTER else None)


def told(table: str, text: str, untranslated: tuple[str, ...] = ()) -> Reply:
    return Reply(text=text, answers=(table,), level="table", untranslated=untranslated)


def unlisted(table: str, text: str, question: str, confidence: float) -> Finding:
    reply = Reply(text=text, level="handoff", expression="sorry", unanswered=(question,))
    return answer(table, reply, confidence)


def offer(
    table: str,
    choices: Sequence[tuple[str, Reply]],
    question: str,
    confidence: float,
    phrases: Mapping[str, str],
    untranslated: Sequence[str] = (),
) -> Finding:
    """Asks which of up to three labelled replies was meant."""
    shown = choices[:3]
    labels = [label for label, _ in shown]
    sorry = Reply(text=phrases["handoff"], level="handoff", unanswered=(question,))
    if len(shown) == 1:
        text = fill(phrases["do_you_mean"], first=f"{labels[0]}?")
        options = [Option(id="yes", label=phrases["yes"], reply=shown[0][1])]
    else:
        blanks = dict(zip(("first", "second", "third"), map(sentence, labels), strict=False))
        text = fill(phrases["either" if len(shown) == 2 else "one_of_three"], **blanks)
        options = [
            Option(id=f"{table}:{label}", label=label, number=number, reply=reply)
            for number, (label, reply) in enumerate(shown, 1)
        ]
    refusal = phrases["no" if len(shown) == 1 else "none_of_these"]
    reply = Reply(
        text=f"{phrases['table_several']} {text}" if len(choices) > 3 else text,
        level="table",
        expression="puzzled",
        options=(*options, Option(id="no", label=refusal, reply=sorry)),
        question="yes_no" if len(shown) == 1 else "choice",
        asks=tuple(f"{table}:{label}" for label in labels),
        untranslated=stretches(text, untranslated),
    )
    return Finding(reply, confidence, table, reply)

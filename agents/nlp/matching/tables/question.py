"""A question, less what the visitor took back or ruled out."""

import re
from dataclasses import dataclass

from agents.nlp.language.lexicon import plain, starts
from agents.nlp.matching.tables.vocabulary import Vocabulary

_MAX_WORDS = 60


@dataclass(frozen=True)
class Question:
    text: str
    clauses: tuple[str, ...]  # In plain words.
    capitalised: frozenset[str]  # In mid-sentence.
    earlier: "Question | None" = None  # What it follows up or corrects.

    @property
    def words(self) -> str:
        return " ".join(self.clauses)


def read_question(text: str, earlier: str, words: Vocabulary) -> Question:
    lexicon = words.lexicon
    clauses = [each for each in map(plain, re.split(r"[,;?!]|(?<=\w{5})\. ", text)) if each]
    said = " , ".join(clauses)
    marks = re.finditer(rf"\b{lexicon.correction}\b|, {lexicon.no} ,", said)
    before = read_question(earlier, "", words) if earlier else None
    capitalised = frozenset(plain(" ".join(re.findall(r"(?<=\s)[A-ZÀ-Þ][a-zà-ÿ]+", text))).split())
    for mark in reversed(list(marks)):
        head, tail = _kept(said[: mark.start()], words), _kept(said[mark.end() :], words)
        if head and tail:
            is_whole = starts(lexicon.opener, tail[0])
            before = None if is_whole else Question(" ".join(head), head, capitalised)
            return Question(" ".join(tail), tail, capitalised, before)
    return Question(text, _kept(said, words), capitalised, before)


def _kept(said: str, words: Vocabulary) -> tuple[str, ...]:
    """A negation rules out the rest of its clause."""
    kept = []
    for clause in " ".join(said.split()[:_MAX_WORDS]).split(","):
        if found := re.search(rf"\b{words.lexicon.negation}\b", clause):
            rest = clause[found.end() :].split()
            ends = [at for at, word in enumerate(rest) if words.means("but", word)]
            ends += [0] if rest and words.means("unsure", rest[0]) else []
            rest = rest[min(ends) + 1 :] if ends else []
            clause = " ".join((clause[: found.start()], *rest))
        kept.append(" ".join(clause.split()))
    return tuple(filter(None, kept))

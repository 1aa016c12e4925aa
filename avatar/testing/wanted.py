"""What a `wanted` cell may say, and how a reply measures up to it."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from avatar.errors import InputError
from bus.events import Reply

Verdict = Literal["right", "asked", "refused", "wrong"]
NONE = "none"
SOURCES = (NONE, "documents", "llm")  # What can be wanted besides an id.


@dataclass(frozen=True)
class Wanted:
    """One good outcome. All of its parts must hold."""

    asks: bool
    names: frozenset[str]
    text: str

    def is_met_by(self, reply: Reply) -> bool:
        if self.asks:
            is_question = is_question_back(reply) or reply.question or reply.text.endswith("?")
            fits = bool(is_question) and self.names <= _folded(reply.asks or reply.answers)
        else:
            fits = not self.names or self.names in _readings(reply)
        return fits and _holds(reply.text, self.text)


def parse_wanted(cell: str, place: str) -> tuple[Wanted, ...]:
    outcomes = []
    for written in filter(None, map(str.strip, cell.split("|"))):
        head, tilde, text = written.partition("~")
        names = _folded([name for name in head.removeprefix("?").split("+") if name.strip()])
        outcome = Wanted(head.startswith("?"), names, text.strip())
        if not (outcome.text if tilde else outcome.asks or names):
            raise InputError(f'{place}: "{written}" is unfinished. Write an id, none, ? or ~words.')
        outcomes.append(outcome)
    return tuple(outcomes)


def judge(wanted: Sequence[Wanted], reply: Reply) -> tuple[Verdict, bool]:
    """The verdict, and whether it passes. A question back does if it may lead to the answer."""
    if any(each.is_met_by(reply) for each in wanted):
        return "right", True
    if reply.pending:  # The dialogue is not where the test takes it to be.
        return "asked", False
    if is_question_back(reply):
        offered = _folded(reply.asks) | {*SOURCES}
        may_lead = (not reply.asks or not each.names or each.names & offered for each in wanted)
        return "asked", not all(each.asks for each in wanted) and any(may_lead)
    return "refused" if outcome_of(reply) == NONE else "wrong", False


def is_question_back(reply: Reply) -> bool:
    return bool(
        reply.asks or reply.pending or (reply.expression == "puzzled" and not reply.answers)
    )


def outcome_of(reply: Reply) -> str:
    """As it would be written under `wanted`."""
    if is_question_back(reply):
        return "?" + "+".join(reply.asks or reply.answers)
    if reply.level in SOURCES:
        return str(reply.level)
    if reply.level == "handoff" or not (reply.answers or reply.level):
        return NONE
    return "+".join(reply.answers) or str(reply.level)


def fold(text: str) -> str:
    plain = unicodedata.normalize("NFKC", text).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    return " ".join(plain.casefold().split())


def _readings(reply: Reply) -> list[frozenset[str]]:
    """An id may itself hold a plus sign."""
    if is_question_back(reply):
        return [_folded(reply.answers)] if reply.pending else []
    outcome = outcome_of(reply)
    by_id = [] if outcome == NONE else "+".join(reply.answers).split("+")
    return [_folded(outcome.split("+")), _folded(by_id)]


def _folded(names: Sequence[str]) -> frozenset[str]:
    return frozenset(map(fold, names))


def _holds(said: str, text: str) -> bool:
    """The text "£5" is not in "£50" or "£5.50", nor "no" in "piano"."""
    before = r"(?<!\w)(?<!\d[.,])" if text[:1].isalnum() else ""
    after = r"(?![.,]?\d)" if text[-1:].isdigit() else ""
    return bool(re.search(before + re.escape(fold(text)) + after, fold(said)))

"""Turns plans into replies: words, cards, and the options that may follow."""

import re
from collections.abc import Iterable, Sequence
from datetime import date
from itertools import chain
from typing import TypeVar

from msgspec.structs import replace

from agents.nlp.content import Row
from agents.nlp.matching.knowledge import Knowledge
from agents.nlp.matching.plan import Plan, PlanPart, to_token
from bus.events import Card, Level, Option, Reply

T = TypeVar("T")


class Replies:
    def __init__(self, knowledge: Knowledge, today: date, speed: float) -> None:
        self._knowledge = knowledge
        self._phrases = knowledge.phrases
        self._closed = knowledge.closed(today)
        self._speed = speed

    def plain(self, text: str, level: Level | None = None) -> Reply:
        return Reply(text=text, level=level, speed=self._speed)

    def phrase(self, name: str) -> Reply:
        return self.plain(self._phrases[name])

    def of_plan(self, plan: Plan) -> Reply:
        if any(part.level == "llm" or part.answer in self._knowledge.skills for part in plan):
            return self._deferred(plan)
        return self.joined([self.of_part(part) for part in plan])

    def of_part(self, part: PlanPart) -> Reply:
        """The best that can be said with no skill and no language model."""
        if part.answer in self._knowledge.rows:
            return self._of_row(self._knowledge.rows[part.answer], part)
        if part.reply:
            return replace(part.reply, speed=self._speed)
        sorry = self.plain(self._phrases["handoff"], "handoff")
        return replace(sorry, expression="sorry", unanswered=(part.text,))

    def goodbye(self) -> Reply:
        rows = [answer for answer in self._knowledge.farewells if self._is_open(answer)]
        return (
            self.of_plan((PlanPart("", "intent", 1, rows[0]),)) if rows else self.phrase("goodbye")
        )

    def question_back(self, part: PlanPart) -> Reply | None:
        """Asks which of the answers that fit was meant. A no leads to the staff."""
        if part.question_back or not part.offers:
            return part.question_back and replace(part.question_back, speed=self._speed)
        options = self._numbered(part.offers, part.text)
        labels = [option.label for option in options]
        none = Option(id="no", label=self._phrases["no"], reply=self.of_part(PlanPart(part.text)))
        is_choice = len(options) > 1
        if is_choice:
            labels = [label if label[-1] in ".?!" else f"{label}." for label in labels]
            options += (replace(none, label=self._phrases["none_of_these"]),)
        else:
            skill = self._knowledge.skills.get(part.answer)
            # A skill's example would name other values than the visitor did.
            labels = [f"{(part.text if skill and skill.parameters else labels[0]).rstrip('.?! ')}?"]
            options = (Option(id="yes", label=self._phrases["yes"], reply=options[0].reply), none)
        text = self._phrases[("do_you_mean", "either", "one_of_three")[len(labels) - 1]]
        filled = dict(zip(("{first}", "{second}", "{third}"), labels, strict=False))
        return replace(
            self.plain(re.sub(r"\{\w+\}", lambda blank: filled[blank[0]], text), part.level),
            expression="puzzled",
            options=options,
            question="choice" if is_choice else "yes_no",
            asks=part.offers,
            untranslated=tuple(
                label
                for answer, label in zip(part.offers, labels, strict=False)
                if not (self._knowledge.has_own_label(answer) or label.startswith(part.text[:-1]))
            ),
        )

    def is_it_urgent(self, urgent: Reply, otherwise: Reply) -> Reply:
        options = (
            Option(id="yes", label=self._phrases["yes"], reply=urgent),
            Option(id="no", label=self._phrases["no"], reply=otherwise),
        )
        question = self.plain(self._phrases["is_it_urgent"], "intent")
        return replace(question, asks=urgent.answers, options=options, question="yes_no")

    def joined(self, replies: Sequence[Reply]) -> Reply:
        """One reply, in the order asked. What it cannot answer, it admits once."""
        unanswered = _distinct(reply.unanswered for reply in replies)
        said = [reply for reply in replies if not reply.unanswered]
        if len(replies) == 1 or not said:
            return replace(replies[0], unanswered=unanswered)
        asking = [reply for reply in said if reply.asks or reply.pending]
        said = [reply for reply in said if reply not in asking]
        if unanswered or asking[1:]:
            said.append(self.phrase("partly"))
        said += asking[:1]  # It must come last, to be answered.
        *earlier, last = said
        card_options = ([] if reply.question else reply.options for reply in earlier)
        return replace(
            last,
            text=" ".join(dict.fromkeys([*map(_without_question, earlier), last.text])),
            answers=_distinct(reply.answers for reply in said),
            level="split",
            expression=said[0].expression,
            urgent=any(reply.urgent for reply in said),
            notify=any(reply.notify for reply in said),
            cards=_distinct(reply.cards for reply in said),
            options=_distinct((*card_options, last.options)),
            unanswered=unanswered,
            untranslated=_distinct(reply.untranslated for reply in said),
        )

    def _deferred(self, plan: Plan) -> Reply:
        used = [skill for part in plan if (skill := self._knowledge.skills.get(part.answer))]
        return Reply(
            answers=tuple(part.answer for part in plan if part.answer),
            level="split" if len(plan) > 1 else plan[0].level,
            speed=self._speed,
            deferred=to_token(plan),
            private=any(each.is_private for skill in used for each in skill.parameters),
            needs=_distinct(skill.needs for skill in used),
        )

    def _of_row(self, row: Row, part: PlanPart) -> Reply:
        reply = Reply(
            text=row.answer,
            answers=(row.id,),
            level=part.level,
            expression=row.expression,
            speed=self._speed,
            cards=(row.card,) if row.card else (),
            urgent=row.urgent,
            notify=row.notify,
            farewell=row.id in self._knowledge.farewells,
            untranslated=self._knowledge.untranslated(row.id),
        )
        if shown := [answer for answer in row.cards if self._is_open(answer)]:
            options = tuple(self._option(answer, part.text) for answer in shown)
            reply = replace(reply, cards=tuple(map(self._card, shown)), options=options)
        if row.yes or row.no:
            options = (self._branch("yes", row.yes, part), self._branch("no", row.no, part))
            return replace(reply, options=(*reply.options, *options), question="yes_no")
        if options := self._numbered(row.choices, part.text):
            others = tuple(option for option in reply.options if option.id not in row.choices)
            return replace(reply, options=(*options, *others), question="choice")
        return reply

    def _is_open(self, answer: str) -> bool:
        is_known = answer in self._knowledge.rows or answer in self._knowledge.skills
        return is_known and answer not in self._closed

    def _card(self, answer: str) -> Card:
        row = self._knowledge.rows.get(answer)
        return replace((row and row.card) or Card(id=answer), title=self._knowledge.label(answer))

    def _numbered(self, answers: Sequence[str], asked: str) -> tuple[Option, ...]:
        return tuple(
            replace(self._option(answer, asked), number=number)
            for number, answer in enumerate(answers, 1)
            if self._is_open(answer)
        )

    def _branch(self, word: str, answer: str, part: PlanPart) -> Option:
        leads_on = self._is_open(answer)
        reply = self._option(answer, part.text).reply if leads_on else self.phrase("declined")
        return Option(id=word, label=self._phrases[word], reply=reply)

    def _option(self, answer: str, asked: str) -> Option:
        plan = (PlanPart(asked, "intent", 1.0, answer),)
        row = self._knowledge.rows.get(answer)
        # Rows may lead to each other in a circle, so only one step is prepared.
        reply = self._deferred(plan) if row and row.links else self.of_plan(plan)
        return Option(id=answer, label=self._knowledge.label(answer), reply=reply)


def _without_question(reply: Reply) -> str:
    """Nobody can answer a question that another answer follows."""
    return re.sub(r"(?<=[.!]) [^.!?]+\?$", "", reply.text) if reply.question else reply.text


def _distinct(groups: Iterable[Iterable[T]]) -> tuple[T, ...]:
    return tuple(dict.fromkeys(chain.from_iterable(groups)))

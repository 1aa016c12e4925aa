"""The way from a request to a plan: tables, the sheet, documents, a model, and at last the staff.

No step calls a skill or a language model, and none goes back up.
"""

from dataclasses import dataclass
from datetime import datetime

from msgspec.structs import replace

from agents.nlp.language.lexicon import content_words, plain
from agents.nlp.language.meaning import corrected, without_declined
from agents.nlp.language.quantities import holds_quantity
from agents.nlp.matching.confidence import Ranking
from agents.nlp.matching.finding import Finding
from agents.nlp.matching.knowledge import Knowledge
from agents.nlp.matching.overlap import stems
from agents.nlp.matching.plan import Plan, PlanPart
from agents.nlp.matching.search import Search
from agents.nlp.matching.splitting import split
from agents.nlp.matching.urgency import find_urgent
from agents.nlp.responders.skills.arguments import holds_argument
from agents.nlp.turns.labels import follow_up_fragment, without_preamble
from bus.events import Reply

# Whoever asks one thing that the kiosk knows is likelier to be asking another, and a part that was
# cut out has lost some context.
_PART_ODDS = 30.0
_PASSAGE_LEAD = (
    0.1  # By which a passage must fit better than a row, to be read though that is sure.
)
_MIN_OFFER = 0.4  # The chance that one of the offers is right, below which none is made.
_MIN_OTHER_OFFER = 0.1
# Below the threshold. A quotation or a table names what it speaks of, so a wrong one is seen to be.
_FINDING_ALLOWANCE = 0.1
_MOST_OFFERS = 3
_MIN_CHOICE_SIMILARITY = 0.55  # Below it, rows that are close to each other are likelier all wrong.
_MAX_TOOLS = 3
_MIN_TOOL_SIMILARITY = 0.25


@dataclass(frozen=True)
class Topic:
    """What was last asked, and the row or skill that answered."""

    question: str
    answer: str


class Ladder:
    """One descent. `steps` tells the way that it took."""

    def __init__(self, knowledge: Knowledge, now: datetime, *, use_model: bool = True) -> None:
        self.steps: list[str] = []
        self.search = Search(knowledge, knowledge.closed(now.date()), use_model=use_model)
        self._knowledge = knowledge
        self._now = now
        self._speller = knowledge.speller if use_model else None
        self._threshold = knowledge.settings.threshold

    def urgent(self, text: str) -> PlanPart | None:
        """Urgent rows are found here or not at all, so call this first."""
        if not self._knowledge.urgent:
            return None
        found = find_urgent(self._mended(text), self._knowledge, self.search)
        self.search.close({row.id for row in self._knowledge.urgent})
        if found is None:
            return None
        self.steps.append(f"urgent: {found[0]} {found[1]:.2f}")
        return PlanPart(text, "intent", found[1], found[0])

    def plan(self, asked: str, topic: Topic | None = None) -> Plan:
        search, lexicon = self.search, self._knowledge.lexicon
        if search.example_of(asked):
            return (self._part(asked, asked),)
        asked = without_preamble(asked, lexicon)
        if topic and (fragment := follow_up_fragment(asked, lexicon)):
            part = self._follow_up(fragment, topic)
            self.steps.append(f"follow-up: {part.answer if part else 'none'}")
            if part:
                return (part,)
        meant = without_declined(
            corrected(asked, lexicon), lexicon, lambda each: search.is_declined(self._mended(each))
        )
        if not meant:
            self.steps.append("declined")
            declined = Reply(text=self._knowledge.phrases["declined"])
            return (PlanPart(asked, confidence=1.0, reply=declined),)
        is_whole = search.example_of(meant)
        pieces = [meant] if is_whole else split(meant, self._knowledge, self._match)
        if len(pieces) > 1:
            self.steps.append(f"split: {len(pieces)} parts")
            likely = {each for each in pieces if self._match(each).confidence >= _MIN_OFFER}
            parts = [
                _sure(self._part(each, each, _PART_ODDS if likely - {each} else 1))
                for each in pieces
            ]
            if any(part.level != "handoff" or part.reply for part in parts):
                return tuple({part.answer or part.text: part for part in parts}.values())
        return (self._part(asked, meant),)

    def _mended(self, text: str) -> str:
        return self._speller.mended(text) if self._speller else text

    def _match(self, text: str) -> Ranking:
        return self.search.by_examples(self._mended(text))

    def _part(self, asked: str, meant: str, odds: float = 1.0) -> PlanPart:
        """Values are read from what was `asked`, and the answer is found by what was `meant`."""
        mended = self._mended(meant)
        match = self.search.by_everything(mended, odds)
        self.steps.append(f"{match.level}: {match.answer or 'none'} {match.confidence:.2f}")
        row = PlanPart(asked, match.level, match.confidence, match.answer, offers=_offers(match))
        row = replace(row, is_sure=match.confidence >= self._threshold and bool(match.answer))
        if match.similarity == 1 and match.answer in self._knowledge.rows:
            return row
        vector = self.search.vector(mended)
        listed = self._found(asked, self._knowledge.tables.look_up(asked, vector, self._now))
        if listed.is_sure:
            return listed
        found = self._knowledge.passages.search(meant, vector)
        is_outdone = vector is not None and found and found[0][1] > match.similarity + _PASSAGE_LEAD
        if row.is_sure and not is_outdone:
            return row
        quoted = self._found(asked, self._knowledge.passages.quote(meant, vector))
        if row.is_sure and row.confidence >= quoted.confidence:
            return row
        offers = [part for part in (row, listed) if part.offers or part.question_back]
        settings = self._knowledge.settings
        if settings.llm and (
            found or quoted.is_sure or (settings.llm_without_passages and not offers)
        ):
            self.steps.append("llm: deferred")
            otherwise = quoted.reply if quoted.is_sure else None
            passages, tools = tuple(passage for passage, _ in found), self._tools(mended)
            return PlanPart(
                asked, "llm", self._threshold, reply=otherwise, passages=passages, tools=tools
            )
        if quoted.is_sure:
            return quoted
        return max(offers, key=lambda part: part.confidence, default=PlanPart(asked))

    def _found(self, asked: str, finding: Finding | None) -> PlanPart:
        if finding is None:
            return PlanPart(asked, is_sure=False)
        level, confidence = finding.reply.level or "table", finding.confidence
        self.steps.append(f"{level}: {finding.place} {confidence:.2f}")
        is_sure = round(confidence + _FINDING_ALLOWANCE, 3) >= self._threshold
        part = PlanPart(asked, level, confidence, reply=finding.reply, is_sure=is_sure)
        return replace(part, question_back=finding.question_back)

    def _follow_up(self, fragment: str, topic: Topic) -> PlanPart | None:
        """The answer to "And on Sundays?", if the earlier question gives it one."""
        knowledge, vector = self._knowledge, self.search.vector(fragment)
        found = knowledge.tables.look_up(fragment, vector, self._now, topic.question)
        if (listed := self._found(fragment, found)).is_sure:
            return listed
        same = PlanPart(fragment, "intent", self._threshold, topic.answer, topic.question)
        skill = knowledge.skills.get(topic.answer)
        if skill and holds_argument(fragment, skill, knowledge.lexicon):
            return replace(same, confidence=1.0)
        for text in (f"{topic.question.rstrip('?. ')} {fragment}", fragment):
            match = self.search.by_everything(self._mended(text))
            if match.confidence >= self._threshold and match.answer != topic.answer:
                return PlanPart(fragment, "intent", match.confidence, match.answer, topic.question)
        row = knowledge.rows.get(topic.answer)
        if row is None or row.id in self.search.closed:
            return None
        asked = stems(content_words(plain(fragment), knowledge.lexicon))
        is_covered = not set(asked).isdisjoint(stems(plain(row.answer)))
        return same if is_covered or holds_quantity(fragment, knowledge.lexicon) else None

    def _tools(self, text: str) -> tuple[str, ...]:
        usable = [
            skill.id for skill in self._knowledge.skills.values() if not (skill.needs or skill.acts)
        ]
        scores = {name: self.search.similarity(name, text) for name in usable}
        best = sorted(scores, key=scores.__getitem__, reverse=True)[:_MAX_TOOLS]
        return tuple(name for name in best if scores[name] >= _MIN_TOOL_SIMILARITY)


def _offers(match: Ranking) -> tuple[str, ...]:
    fitting = [(answer, each) for answer, each in match.chances if each >= _MIN_OTHER_OFFER]
    fitting = fitting[: _MOST_OFFERS if match.similarity >= _MIN_CHOICE_SIMILARITY else 1]
    # Several that are alike split their chance, so it is their sum that counts.
    return tuple(dict(fitting)) if sum(each for _, each in fitting) >= _MIN_OFFER else ()


def _sure(part: PlanPart) -> PlanPart:
    """There is no asking back about one part of several."""
    if part.is_sure:
        return part
    if (
        part.question_back and not part.question_back.asks
    ):  # A table's answer, for want of a better.
        return replace(part, reply=part.question_back, is_sure=True)
    return PlanPart(part.text)

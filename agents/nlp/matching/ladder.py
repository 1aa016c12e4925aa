"""The way from a request to a plan: intent, split, keywords, documents, and at last the staff.

No step calls a skill or a language model, and none goes back up.
"""

from dataclasses import dataclass, replace
from datetime import datetime

import msgspec

from agents.nlp.language.lexicon import content_words, plain
from agents.nlp.language.quantities import holds_quantity
from agents.nlp.matching.knowledge import Knowledge
from agents.nlp.matching.overlap import stems
from agents.nlp.matching.plan import Part, Plan
from agents.nlp.matching.rows import Match
from agents.nlp.matching.splitting import split
from agents.nlp.matching.urgency import find_urgent
from agents.nlp.responders.skills.arguments import holds_argument
from agents.nlp.turns.labels import follow_up_fragment, without_preamble
from models.embedding import Vectors

# Of the threshold. A part that was cut out has lost some context, and there is no asking back.
_PART_SHARE = 0.55
_PASSAGE_LEAD = 0.1  # By which a passage must fit better than a row, to be quoted instead.
_MIN_EITHER_SIMILARITY = 0.5  # Below it, two close answers are likelier both wrong.
_MAX_TOOLS = 3
_MIN_TOOL_SIMILARITY = 0.25
_NO_MATCH = Match("", 0.0, 0.0, 0.0)


@dataclass(frozen=True)
class Topic:
    """What was last asked, and the row or skill that answered."""

    question: str
    answer: str


class Ladder:
    """One descent. `steps` tells the way that it took."""

    def __init__(self, knowledge: Knowledge, now: datetime, *, use_model: bool = True) -> None:
        self.steps: list[str] = []
        self._knowledge = knowledge
        self._embedder = knowledge.embedder if use_model else None
        self._threshold = knowledge.settings.threshold
        self._closed = knowledge.closed(now.date())
        self._now = now
        self._vectors: dict[str, Vectors] = {}
        self._matches: dict[str, Match] = {}

    def urgent(self, text: str) -> Part | None:
        """Urgent rows are found here or not at all, so call this first."""
        found = find_urgent(text, self._knowledge, self._closed, self.match, self._similarity)
        urgent = {row.id for row in self._knowledge.urgent}
        self._closed |= urgent
        self._matches = {
            asked: match
            for asked, match in self._matches.items()
            if urgent.isdisjoint((match.answer, match.runner_up))
        }
        if found is None:
            return None
        self.steps.append(f"urgent: {found[0]} {found[1]:.2f}")
        return Part(text, "intent", found[1], found[0])

    def _similarity(self, answer: str, text: str) -> float:
        intents, vector = self._knowledge.intents, self._vector(text)
        if intents is None or vector is None or answer not in self._knowledge.examples:
            return 0.0
        return intents.similarity(answer, vector)

    def plan(self, text: str, topic: Topic | None = None) -> Plan:
        if self.example_of(text):
            return (self._part(text, self._threshold),)
        lexicon = self._knowledge.lexicon
        text = without_preamble(text, lexicon)
        if topic and (fragment := follow_up_fragment(text, lexicon)):
            part = self._follow_up(fragment, topic)
            self.steps.append(f"follow-up: {part.answer if part else 'none'}")
            if part:
                return (part,)
        pieces = [text] if self.example_of(text) else split(text, self._knowledge, self.match)
        if len(pieces) > 1:
            self.steps.append(f"split: {len(pieces)} parts")
            parts = [self._part(piece, _PART_SHARE * self._threshold, False) for piece in pieces]
            if any(part.level != "handoff" or part.reply for part in parts):
                return _without_repeats(parts)
        return (self._part(text, self._threshold),)

    def example_of(self, text: str) -> str:
        """The answer that has these very words as an example. A dated row overrides another."""
        owners = self._knowledge.owners.get(plain(text), ())
        current = [answer for answer in owners if answer not in self._closed]
        current = [answer for answer in current if answer in self._knowledge.dated] or current
        return current[0] if len(current) == 1 else ""

    def match(self, text: str) -> Match:
        if text not in self._matches:
            self._matches[text] = self._match(text)
        return self._matches[text]

    def _match(self, text: str) -> Match:
        if answer := self.example_of(text):
            return Match(answer, 1.0, 1.0, 1.0)
        intents, dated = self._knowledge.intents, self._knowledge.dated
        if intents is None or (vector := self._vector(text)) is None:
            return _NO_MATCH
        match = intents.match(text, vector, self._closed)
        seasonal = [answer for answer in (match.answer, match.runner_up) if answer in dated]
        if match.confidence < self._threshold and len(seasonal) == 1:
            return replace(match, answer=seasonal[0], confidence=match.in_scope)
        return match

    def _vector(self, text: str) -> Vectors | None:
        if self._embedder and text not in self._vectors:
            self._vectors[text] = self._embedder.embed(text)
        return self._vectors.get(text)

    def _part(self, text: str, threshold: float, may_ask: bool = True) -> Part:
        match = self.match(text)
        self.steps.append(f"intent: {match.answer or 'none'} {match.confidence:.2f}")
        is_row_example = match.similarity == 1 and match.answer in self._knowledge.rows
        if not is_row_example and (listed := self._from_tables(text, match.confidence)):
            return listed
        found = [] if is_row_example else self._knowledge.passages.search(text, self._vector(text))
        part = Part(text, passages=tuple(passage for passage, _ in found))
        outdone = self._embedder and found and found[0][1] > match.similarity + _PASSAGE_LEAD
        if not outdone and (answered := self._from_sheet(part, match, threshold, may_ask)):
            return answered
        self.steps.append(f"documents: {found[0][0].source if found else 'none'}")
        settings = self._knowledge.settings
        confidence = min(found[0][1], self._threshold) if found else 0.0
        quote = self._knowledge.passages.quote(text, self._vector(text))
        quote = quote if quote and quote.confidence >= 0.6 else None
        if settings.llm and (found or settings.llm_without_passages):
            self.steps.append("llm: deferred")
            return Part(
                text,
                "llm",
                confidence,
                reply=quote.reply if quote else None,
                passages=part.passages,
                tools=self._tools(text),
            )
        if quote:
            return Part(text, "documents", quote.confidence, reply=quote.reply)
        self.steps.append("handoff")
        return part

    def _from_tables(self, text: str, rival: float, earlier: str = "") -> Part | None:
        found = self._knowledge.tables.look_up(text, self._vector(text), self._now, earlier)
        if found and found.confidence >= 0.6:
            return Part(text, found.reply.level or "table", found.confidence, reply=found.reply)
        if found and found.question_back and found.confidence > rival:
            return Part(text, "table", found.confidence, reply=found.question_back)
        return None

    def _from_sheet(self, part: Part, match: Match, threshold: float, may_ask: bool) -> Part | None:
        update = msgspec.structs.replace
        if match.answer and match.confidence >= threshold:
            return update(part, level="intent", confidence=match.confidence, answer=match.answer)
        keywords = self._knowledge.keywords
        named = keywords.named(part.text, self._closed)
        if not named and not self._embedder:
            named = keywords.resembled(part.text, self._closed)
        named = [answer for answer in named if answer == match.answer] or named
        self.steps.append(f"keyword: {' or '.join(named[:2]) or 'none'}")
        if len(named) == 1 or (named and not may_ask):
            return update(part, level="keyword", confidence=threshold, answer=named[0])
        if named:
            return Part(part.text, "keyword", threshold, either=tuple(named[:2]))
        is_close = match.in_scope >= threshold and match.similarity >= _MIN_EITHER_SIMILARITY
        if may_ask and is_close and match.runner_up:
            self.steps.append(f"close: {match.answer} or {match.runner_up}")
            return Part(part.text, "intent", threshold, either=(match.answer, match.runner_up))
        return None

    def _follow_up(self, fragment: str, topic: Topic) -> Part | None:
        """The answer to "And on Sundays?", if the earlier question gives it one."""
        knowledge = self._knowledge
        if listed := self._from_tables(fragment, 1, topic.question):
            return listed
        same = Part(fragment, "intent", self._threshold, topic.answer, topic.question)
        skill = knowledge.skills.get(topic.answer)
        if skill and holds_argument(fragment, skill, knowledge.lexicon):
            return msgspec.structs.replace(same, confidence=1.0)
        joined = self.match(f"{topic.question.rstrip('?. ')} {fragment}")
        for match in (joined, self.match(fragment)):
            if match.confidence >= self._threshold and match.answer != topic.answer:
                return Part(fragment, "intent", match.confidence, match.answer, topic.question)
        row = knowledge.rows.get(topic.answer)
        if row is None or row.id in self._closed:
            return None
        asked = stems(content_words(plain(fragment), knowledge.lexicon))
        is_covered = not set(asked).isdisjoint(stems(plain(row.answer)))
        return same if is_covered or holds_quantity(fragment, knowledge.lexicon) else None

    def _tools(self, text: str) -> tuple[str, ...]:
        intents, vector = self._knowledge.intents, self._vector(text)
        if intents is None or vector is None:
            return ()
        usable = [skill.id for skill in self._knowledge.skills.values() if not skill.needs]
        scores = {name: intents.similarity(name, vector) for name in usable}
        best = sorted(scores, key=scores.__getitem__, reverse=True)[:_MAX_TOOLS]
        return tuple(name for name in best if scores[name] >= _MIN_TOOL_SIMILARITY)


def _without_repeats(parts: list[Part]) -> Plan:
    return tuple({part.answer or part.text: part for part in parts}.values())

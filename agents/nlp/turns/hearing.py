"""Plans the answer to words that may have been misheard. Typed words never come here."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from agents.nlp.language.lexicon import plain
from agents.nlp.language.quantities import ANY_DAY, NotUnderstood
from agents.nlp.matching.knowledge import Knowledge
from agents.nlp.matching.ladder import Ladder
from agents.nlp.matching.plan import Plan, PlanPart
from agents.nlp.matching.urgency import UNSURE
from agents.nlp.responders.skills.arguments import values_in
from agents.nlp.responders.skills.mishearing import Hearing, hear, listed_parameters
from bus.events import Event, Reply, Transcript

# A request that a skill's values and the words of its examples account for is for that skill.
_EXPLAINED, _LEAST_VALUES = 0.7, 2
_EXPLAINED_CHANCE = 0.9
# Heard or explained less well than this, any word that a skill cannot place matters.
_HEARD_FAIRLY, _EXPLAINED_FAIRLY = 0.55, 0.6
_HEARD_BADLY = 0.6  # Four words in ten are then wrong, and any of them may be a value.
_LEAST_AGREEMENT = 0.7  # Among the readings that mean something.
_CLEAR_MEANING, _CLEAR_HEARING = 0.9, 0.96  # Either rules out a question that sounds alike.
_GUESS_CHANCE = 0.45
_SAME_SOUND = 0.85  # "Prize" for "price", which needs no asking if only one has an answer.
_MOST_RIVALS = 3
_CALM_CHANCE = 0.2  # That it was an ordinary question. From here, an alarm is confirmed first.


@dataclass(frozen=True)
class Heard:
    confidence: float
    rivals: tuple[
        tuple[str, float], ...
    ] = ()  # What else it may have been, and the chance of each.

    @classmethod
    def of(cls, text: str, causes: Sequence[Event], confidence: float) -> "Heard":
        rivals = [
            (text.replace(each.text, other.text), other.confidence)
            for each in causes
            if isinstance(each, Transcript) and each.text in text
            for other in each.alternatives
        ]
        return cls(confidence, tuple(sorted(rivals, key=lambda each: -each[1])[:_MOST_RIVALS]))


def plan_heard(text: str, heard: Heard, plan: Callable[[str], Plan], knowledge: Knowledge) -> Plan:
    """Unsure, with something to ask, if the words could well have meant something else."""
    best = _with_values(text, plan(text), heard, knowledge)
    if len(best) > 1 or best[0].level == "llm":
        return best
    [part] = best
    rivals = [
        (other[0], chance)
        for words, chance in heard.rivals
        if len(other := _with_values(words, plan(words), heard, knowledge)) == 1
        and _is_answer(other[0])
    ]
    if _is_answer(part):
        is_clear = part.confidence >= _CLEAR_MEANING or heard.confidence >= _CLEAR_HEARING
        if part.answer in knowledge.rows and not is_clear:
            rivals += _examples_like(text, knowledge)
        chances = defaultdict[object, float](float)
        own = max(
            1 - sum(chance for _, chance in heard.rivals), *(each for _, each in rivals), 0.01
        )
        for each, chance in ((part, own), *rivals):
            chances[_meaning(each, knowledge)] += chance
        agreement = chances[_meaning(part, knowledge)] / sum(chances.values())
        if part.answer in knowledge.rows and not is_clear and heard.confidence < _HEARD_BADLY:
            agreement = min(agreement, heard.confidence)
        if agreement >= _LEAST_AGREEMENT or not (part.answer or part.question_back):
            return best
        offers = (each.answer for each in (part, *(each for each, _ in rivals)) if each.answer)
        return (_asking(replace(part, confidence=part.confidence * agreement), *offers),)
    if part.question_back or part.answer in knowledge.skills:
        return best
    guesses = [(each, 0.0) for each, _ in rivals]
    for words, alike in knowledge.sound_alikes.of(text):
        if len(other := plan(words)) == 1 and _is_answer(other[0]):
            guesses.append((other[0], alike))
    for guess, alike in sorted(guesses, key=lambda each: -each[1]):
        if alike >= _SAME_SOUND and guess.answer in knowledge.rows:
            return (replace(guess, text=text),)
        if guess.answer or (guess.question_back and not part.offers):
            asked = guess if guess.answer in knowledge.skills else replace(guess, text=text)
            return (_asking(replace(asked, confidence=_GUESS_CHANCE), guess.answer, *part.offers),)
    return best


def doubted_alarm(urgent: PlanPart, heard: Heard, new_ladder: Callable[[], Ladder]) -> PlanPart:
    """Unsure if it may well have been an ordinary question, as "Is smoking allowed?" is."""

    def is_ordinary(words: str) -> bool:
        ladder = new_ladder()
        return ladder.urgent(words) is None and all(map(_is_answer, ladder.plan(words)))

    if sum(chance for words, chance in heard.rivals if is_ordinary(words)) < _CALM_CHANCE:
        return urgent
    return replace(urgent, confidence=min(urgent.confidence, UNSURE))


def _examples_like(text: str, knowledge: Knowledge) -> list[tuple[PlanPart, float]]:
    """A row's very question is asked far more often than an odd one that sounds like it."""
    return [
        (PlanPart(text, "intent", 1, answer), alike)
        for words, alike in knowledge.sound_alikes.of(text)
        for answer in knowledge.owners.get(plain(words), ())
        if answer in knowledge.rows and answer not in knowledge.dated
        if not knowledge.rows[answer].urgent
    ]


def _is_answer(part: PlanPart) -> bool:
    return part.is_sure and bool(part.answer or part.reply)


def _asking(part: PlanPart, *answers: str) -> PlanPart:
    return replace(part, is_sure=False, offers=tuple(dict.fromkeys(filter(None, answers)))[:3])


def _meaning(part: PlanPart, knowledge: Knowledge) -> object:
    if skill := knowledge.skills.get(part.answer):
        try:
            return skill.id, frozenset(
                values_in(part.text, skill, ANY_DAY, knowledge.lexicon).items()
            )
        except NotUnderstood:
            return skill.id
    return part.answer or (part.reply and part.reply.text)


def _with_values(text: str, plan: Plan, heard: Heard, knowledge: Knowledge) -> Plan:
    """With skills' values found by their sound, which also speak for the skill that has them."""
    found = {part.answer or part.level for part in plan if _is_answer(part)}
    fitting = [
        skill.id
        for skill in knowledge.skills.values()
        if listed_parameters(skill) and found <= {skill.id} and not plan[0].earlier
        if (hearing := hear(text, skill, knowledge.lexicon)).explained >= _EXPLAINED
        and hearing.values >= (1 if _is_plainly_for(skill.id, plan, hearing) else _LEAST_VALUES)
    ]
    if len(fitting) == 1:
        chance = max(_EXPLAINED_CHANCE, *(part.confidence for part in plan if part.answer), 0)
        is_sure = chance >= knowledge.settings.threshold
        plan = (
            PlanPart(text, "intent", chance, fitting[0], offers=(fitting[0],), is_sure=is_sure),
        )
    parts = tuple(_checked(part, heard, knowledge) for part in plan)
    if len(parts) == 1:
        return parts
    again = Reply(
        text=knowledge.phrases["fallback"]
    )  # There is no asking back about one part of several.
    return tuple(part if part.is_sure else PlanPart(part.text, reply=again) for part in parts)


def _is_plainly_for(skill: str, plan: Plan, hearing: Hearing) -> bool:
    return hearing.explained == 1 and plan[0].offers == (skill,)


def _checked(part: PlanPart, heard: Heard, knowledge: Knowledge) -> PlanPart:
    skill = knowledge.skills.get(part.answer)
    if not (skill and listed_parameters(skill)):
        return part
    hearing = hear(part.text, skill, knowledge.lexicon)
    part = replace(part, text=hearing.text)
    if hearing.is_broken:
        again = Reply(text=knowledge.phrases["fallback"])
        return replace(part, confidence=_GUESS_CHANCE, is_sure=False, question_back=again)
    # With a parameter of another type, there are other words to be expected.
    has_room = listed_parameters(skill) == skill.parameters and hearing.values < len(
        skill.parameters
    )
    is_poor = heard.confidence < _HEARD_FAIRLY or hearing.explained < _EXPLAINED_FAIRLY
    is_lost = hearing.trails or (hearing.is_strange and is_poor)
    if part.is_sure and (
        hearing.is_guess or (has_room and is_lost) or heard.confidence < _HEARD_BADLY
    ):
        return _asking(replace(part, confidence=_GUESS_CHANCE), skill.id)
    return part

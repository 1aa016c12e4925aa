"""Which of a kiosk's languages to read a sound in: the visit's, unless another is well shown."""

import math
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass

from agents.voice.confidence import believe
from agents.voice.frame import Frame
from bus.events import Decision
from models.recognition import Hypothesis

# Another language's share of the chances of the kiosk's: to be tried on a visit's first words,
_FIRST_SHARE = 0.7
_LATER_SHARE = 0.9  # to be tried later on,
_SURE_SHARE = 0.98  # and to be taken without comparing readings.
# Among all languages. A strong accent or a noise is spread over many that the kiosk lacks.
_LEAST_CHANCE = 0.5
_PER_READING_ODDS = 2.0  # An accent sounds like its own language, but reads well in the one spoken.


@dataclass(frozen=True)
class Visit:
    """An empty language is the kiosk's default."""

    language: str = ""
    is_settled: bool = False  # The visitor has used or chosen that language.
    avatar_speaks: frozenset[str] = frozenset()  # The languages of its last reply.

    def after(self, decision: Decision) -> "Visit":
        speaks = frozenset() if decision.action == "say" else self.avatar_speaks
        if decision.action in ("say", "say_more") and (reply := decision.reply):
            speaks |= {reply.language, ""} if reply.untranslated else {reply.language}
        if decision.action == "end_visit":
            return Visit(avatar_speaks=speaks)
        is_used = decision.turn is not None and decision.action != "ignore"
        is_settled = self.is_settled or is_used or decision.action == "set_language"
        return Visit(decision.language, is_settled, speaks)


@dataclass(frozen=True)
class Choice:
    language: str = ""
    chance: float = 0.0  # Among the kiosk's languages.
    as_echo: str = ""  # As in `Words`.


def choose(
    chances: Mapping[str, float],
    languages: Sequence[str],
    visit: Visit,
    frames: Sequence[Frame],
    read: Callable[[str], Hypothesis],
) -> Generator[None, None, Choice]:
    """`read` gives a reading in a language. What sounds like the visit's needs none."""
    default = languages[0]
    own = visit.language if visit.language in languages else default
    shares = _shares(chances, languages)
    best = max(languages, key=shares.__getitem__)
    if best == own or not chances:
        return Choice(own, shares[own] if chances else 0.0)
    is_avatars = best in {each or default for each in visit.avatar_speaks}
    is_likely = shares[best] >= (_LATER_SHARE if visit.is_settled else _FIRST_SHARE)
    is_likely &= best == default or chances.get(best, 0) >= _LEAST_CHANCE
    if not (is_likely or is_avatars):
        return Choice(own, shares[own])
    other = read(best)
    yield None
    kept = Choice(own, shares[own], other.text if is_avatars else "")
    count = believe(other, frames).count
    if not (is_likely and count) or (is_avatars and any(frame.is_echo for frame in frames)):
        return kept
    if shares[best] >= _SURE_SHARE:
        return Choice(best, shares[best])
    if count == 1 and visit.is_settled:  # "Nine" is no "Nein", and "Oui" no "We".
        return kept
    lead = _PER_READING_ODDS * (other.speech_log_odds - read(own).speech_log_odds)
    yield None
    return Choice(best, shares[best]) if math.log(shares[best] / shares[own]) + lead > 0 else kept


def _shares(chances: Mapping[str, float], languages: Sequence[str]) -> dict[str, float]:
    """Languages that the recogniser left out divide the chance that is left."""
    unnamed = sum(each not in chances for each in languages)
    rest = (1 - sum(chances.values())) / max(unnamed, 1)
    own = {each: max(chances.get(each, rest), 1e-9) for each in languages}
    return {each: chance / sum(own.values()) for each, chance in own.items()}
